apiVersion: 1
providers:
  - name: headgate
    type: file
    options:
      path: /etc/grafana/dashboards
