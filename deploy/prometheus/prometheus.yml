# Scrapes one swarm. Put two files beside this one:
#
#   moot ca > moot-ca.pem
#   (umask 077; moot token create --only metrics.read > moot.token)
#
# For another swarm, add a job whose name also starts with "moot".
global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: moot
    authorization: &token
      type: Bearer # service discovery in Prometheus 2 has no default
      credentials_file: moot.token
    tls_config: &tls
      ca_file: moot-ca.pem
    # Any member lists them all. Add a second, so that Prometheus also finds
    # them if it starts while the first is down.
    http_sd_configs:
      - url: https://localhost:7400/discovery
        refresh_interval: 30s
        authorization: *token
        tls_config: *tls
    relabel_configs:
      # A member keeps its name when its address changes.
      - source_labels: [__meta_moot_name]
        target_label: instance
