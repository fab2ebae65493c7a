listen: 0.0.0.0:443
tls: {cert_file: cert.pem, key_file: key.pem}
cors_origins: ["https://App.example.com:443/"]
max_body_size: 1.5MB
max_connections: 7
keep_alive_interval: 15s
shutdown_grace: 1m30s
admin: {listen: "[::1]:9090", token_file: token}
timeouts: {connect: 1s, idle: 2s}
channels:
  - name: main
    provider: anthropic
    base_url: http://127.0.0.1:9/v1
    api_key: provider-key
    headers: {X-Team: search}
    ca_file: cert.pem
    timeouts: {first_byte: 3s, first_token: 4s, idle: 500ms}
    account: org
    models: {big: claude-opus, "claude-*": }
    pools: {opus: ["claude-opus*"]}
    priority: 2
    weight: 0.5
    limits: {rpm: 1, tpm: 2, concurrency: 3}
routes: {big: {degrade_to: claude-haiku, max_tokens: 9}}
classes: {batch: {max_wait: 1m, min_share: 0.1}}
clients:
  - {name: web, key: k, class: batch, weight: 2, models: big, limits: {rpm: 4}, max_tokens: 5,
     resources_channel: main}
queue: {max_calls: 6, max_bytes: 2GiB}
retries: {max_attempts: 2, budget_ratio: 0.2, reserve: 0}
prices: {"claude-*": {input: 3, cached_input: 0.3, output: 15}}
data_dir: state
usage_log: {path: logs/usage.jsonl, max_file_size: 1MB, max_total_size: 2MB}
cluster: {redis: "rediss://127.0.0.1:6379", namespace: eu, ca_file: cert.pem, replicas: 3}
tracing: {otlp_endpoint: "http://127.0.0.1:4318"}
