apiVersion: 1
providers:
  - name: hopline
    type: file
    options:
      path: /etc/grafana/dashboards
