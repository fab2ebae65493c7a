groups:
  - name: headgate-capacity
    rules:
      # Batch work is meant to run a budget down, so this is a warning and shedding is the page.
      - alert: HeadgateBudgetNearlySpent
        expr: |
          max by (channel, model, budget) (
            avg_over_time(headgate_budget_remaining[2m]) / (headgate_budget_limit > 0)
          ) < 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Under 10% of the {{ $labels.budget }} budget for {{ $labels.model }} is left on {{ $labels.channel }}."
          description: Calls are waiting for it, or soon will be. `headgate status` has advice.

      - alert: HeadgateShedding
        expr: |
          sum by (class) (rate(headgate_refusals_total{reason=~"queue_full|predicted_wait|wait_timeout|no_channel"}[5m]))
            / sum by (class) (rate(headgate_calls_total[5m])) > 0.01
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.class }} calls are refused for want of capacity."
          description: Add a channel, raise a limit, or move work to a lower class.

      - alert: HeadgateRetryBudgetSpent
        expr: sum(increase(headgate_refusals_total{reason="retry_budget_spent"}[5m])) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Failed calls are not being retried, because the retry budget is spent.
          description: A provider is failing widely. headgate_provider_attempts_total shows which, and how.

      - alert: HeadgateProviderThrottling
        expr: |
          sum by (channel) (rate(headgate_provider_429_total[5m]))
            / sum by (channel) (rate(headgate_provider_attempts_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }} answers {{ $value | humanizePercentage }} of attempts with 429."
          description: Something else may be using its key. If it sends no rate-limit headers, set its limits.

  - name: headgate-health
    rules:
      - alert: HeadgateChannelParked
        expr: max by (channel) (headgate_channel_state{state="parked"}) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.channel }} is parked."
          description: Its account is out of money or its key was refused. `headgate status` says which.

      - alert: HeadgateChannelDown
        expr: max by (channel) (headgate_channel_state{state="down"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }} keeps failing, so its circuit is open."

      - alert: HeadgateUnreachable
        expr: up{job="headgate"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."

      - alert: HeadgateConfigRefused
        expr: headgate_config_current == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused its config file, so the last good one is in force."
          description: "The gateway's log says why."

      - alert: HeadgateUsageLogDropping
        expr: increase(headgate_usage_log_dropped_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is losing usage records."
          description: Its disk is full, or the log's reader has stalled.

      - alert: HeadgateUsageLogBlocked
        expr: headgate_usage_log_blocked_seconds > 60
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot write its usage log."
          description: The log's reader or disk has stalled. Records wait in memory, and are lost at a stop.

      - alert: HeadgateRedisUnreachable
        expr: headgate_cluster_connected == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reach Redis, and runs on its fallback share."
