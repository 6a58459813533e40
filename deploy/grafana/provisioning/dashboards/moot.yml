apiVersion: 1
providers:
  - name: moot
    folder: moot
    type: file
    options:
      path: /var/lib/grafana/dashboards
