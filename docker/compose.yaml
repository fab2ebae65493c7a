# Headgate with Prometheus and Grafana, published on this machine's loopback only. See docs/deploy.md.
name: headgate

services:
  headgate:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      OPENAI_API_KEY: ${OPENAI_API_KEY:?set it to the provider key}
      HEADGATE_CLIENT_KEY: ${HEADGATE_CLIENT_KEY:?set it to the key that callers will send}
      HEADGATE_ADMIN_TOKEN: ${HEADGATE_ADMIN_TOKEN:?set it to a long random text}
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:8081:8081
    volumes:
      # The folder and not the file: a mounted file stops changing once an editor renames a new one over it.
      - ./headgate:/etc/headgate:ro
      - headgate-data:/var/lib/headgate
    read_only: true
    # Netty and zstd unpack their native code here.
    tmpfs: /tmp:exec
    cap_drop: [ALL]
    mem_limit: 1g
    # Longer than shutdown_grace.
    stop_grace_period: 45s
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../config/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus-data:/prometheus
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/headgate.json
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ./grafana/datasources.yaml:/etc/grafana/provisioning/datasources/headgate.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/headgate.yaml:ro
      - ../config/grafana-dashboard.json:/etc/grafana/dashboards/headgate.json:ro
    depends_on: [prometheus]
    restart: unless-stopped

volumes:
  headgate-data:
  prometheus-data:
