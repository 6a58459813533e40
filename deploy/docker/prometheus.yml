# For compose.yaml, whose nodes have fixed names and no TLS.
global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: moot
    authorization:
      credentials_file: moot.token
    static_configs:
      - targets: ["moot1:7400", "moot2:7400", "moot3:7400"]
    relabel_configs:
      # The dashboards show the member's name.
      - source_labels: [__address__]
        regex: "(.*):7400"
        target_label: instance
