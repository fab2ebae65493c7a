# For `promtool test rules`: each alert fires for the series that is in trouble, and not for the one beside it.
rule_files:
  - ../../../../config/alerts.yml

tests:
  - interval: 1m
    input_series:
      - {series: 'headgate_budget_limit{channel="low",model="m",budget="tokens"}', values: 1000+0x20}
      - {series: 'headgate_budget_remaining{channel="low",model="m",budget="tokens"}', values: 50+0x20}
      - {series: 'headgate_budget_limit{channel="fine",model="m",budget="tokens"}', values: 1000+0x20}
      - {series: 'headgate_budget_remaining{channel="fine",model="m",budget="tokens"}', values: 500+0x20}
      - {series: 'headgate_calls_total{class="batch"}', values: 0+100x20}
      - {series: 'headgate_refusals_total{class="batch",reason="queue_full"}', values: 0+10x20}
      - {series: 'headgate_refusals_total{class="batch",reason="retry_budget_spent"}', values: 0+1x20}
      - {series: 'headgate_calls_total{class="interactive"}', values: 0+100x20}
      - {series: 'headgate_refusals_total{class="interactive",reason="unknown_model"}', values: 0+50x20}
      - {series: 'headgate_provider_attempts_total{channel="low"}', values: 0+100x20}
      - {series: 'headgate_provider_429_total{channel="low"}', values: 0+10x20}
      - {series: 'headgate_provider_attempts_total{channel="fine"}', values: 0+100x20}
      - {series: 'headgate_provider_429_total{channel="fine"}', values: 0+1x20}
      - {series: 'headgate_channel_state{channel="low",state="parked"}', values: 1+0x20}
      - {series: 'headgate_channel_state{channel="broken",state="down"}', values: 1+0x20}
      - {series: 'headgate_channel_state{channel="fine",state="parked"}', values: 0+0x20}
      - {series: 'headgate_channel_state{channel="fine",state="active"}', values: 1+0x20}
      - {series: 'up{job="headgate",instance="a"}', values: 0+0x20}
      - {series: 'up{job="headgate",instance="b"}', values: 1+0x20}
      - {series: 'headgate_config_current{instance="a"}', values: 0+0x20}
      - {series: 'headgate_config_current{instance="b"}', values: 1+0x20}
      - {series: 'headgate_usage_log_dropped_total{instance="a"}', values: 0+5x20}
      - {series: 'headgate_usage_log_dropped_total{instance="b"}', values: 7+0x20}
      - {series: 'headgate_usage_log_blocked_seconds{instance="a"}', values: 0+60x20}
      - {series: 'headgate_usage_log_blocked_seconds{instance="b"}', values: 0.01+0x20}
      - {series: 'headgate_cluster_connected{instance="a"}', values: 0+0x20}
      - {series: 'headgate_cluster_connected{instance="b"}', values: 1+0x20}
    promql_expr_test:
      - expr: count by (alertname, channel, class, instance) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="HeadgateBudgetNearlySpent",channel="low"}', value: 1}
          - {labels: '{alertname="HeadgateShedding",class="batch"}', value: 1}
          - {labels: '{alertname="HeadgateRetryBudgetSpent"}', value: 1}
          - {labels: '{alertname="HeadgateProviderThrottling",channel="low"}', value: 1}
          - {labels: '{alertname="HeadgateChannelParked",channel="low"}', value: 1}
          - {labels: '{alertname="HeadgateChannelDown",channel="broken"}', value: 1}
          - {labels: '{alertname="HeadgateUnreachable",instance="a"}', value: 1}
          - {labels: '{alertname="HeadgateConfigRefused",instance="a"}', value: 1}
          - {labels: '{alertname="HeadgateUsageLogDropping",instance="a"}', value: 1}
          - {labels: '{alertname="HeadgateUsageLogBlocked",instance="a"}', value: 1}
          - {labels: '{alertname="HeadgateRedisUnreachable",instance="a"}', value: 1}
