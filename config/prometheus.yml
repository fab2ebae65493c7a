# Scrapes one gateway on this machine: prometheus --config.file=config/prometheus.yml
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # /metrics never asks for the admin token. List the admin port of every replica.
  - job_name: headgate
    static_configs:
      - targets: ["127.0.0.1:8081"]
