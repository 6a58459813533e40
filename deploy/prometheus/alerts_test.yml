# promtool test rules alerts_test.yml
# Each check counts all alerts that fire, so it also shows that no other does.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a lost quorum raises one alert, and an election none
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x300}
      - {series: 'moot_has_leader{job="moot",instance="a"}', values: 1 0 1 0x5}
      - {series: 'moot_has_leader{job="moot",instance="b"}', values: 1 0 1 0x5}
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1m
        exp_samples: []
      - {expr: *firing, eval_time: 2m, exp_samples: []}
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="MootNoQuorum"}', value: 1}

  - name: all members down is one alert
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1 0x10}
      - {series: 'up{job="moot",instance="b"}', values: 1 0x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 1m, exp_samples: []}
      - expr: *firing
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="MootSwarmUnreachable"}', value: 1}

  - name: no targets
    interval: 1m
    input_series:
      - {series: 'up{job="other"}', values: 1x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 1m, exp_samples: []}
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="MootNoTargets"}', value: 1}

  - name: a member that stays down
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x20}
      - {series: 'up{job="moot",instance="b"}', values: 1 0 0 1 0x10}
      - {series: 'moot_failures_tolerated{job="moot",instance="a"}', values: 1 0 0 1 0x10}
      - {series: 'moot_members{job="moot",instance="a",role="voter"}', values: 3x20}
      - {series: 'moot_has_leader{job="moot",instance="a"}', values: 1x20}
      - {series: 'up{job="moot",instance="c"}', values: 1x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 2m, exp_samples: []}
      - {expr: *firing, eval_time: 7m, exp_samples: []}
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="MootMemberDown"}', value: 1}
          - {labels: '{alertname="MootNoFailureTolerated"}', value: 1}

  - name: a swarm of one tolerates no failure by design
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x300}
      - {series: 'moot_failures_tolerated{job="moot",instance="a"}', values: 0x20}
      - {series: 'moot_members{job="moot",instance="a",role="voter"}', values: 1x20}
      - {series: 'moot_has_leader{job="moot",instance="a"}', values: 1x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: []}

  - name: a member that discovery leaves out
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x30}
      - {series: 'up{job="moot",instance="b"}', values: 1x30}
      - {series: 'moot_members{job="moot",instance="a",role="voter"}', values: 1x30}
      - {series: 'moot_members{job="moot",instance="b",role="voter"}', values: 1x30}
      - {series: 'moot_members{job="moot",instance="a",role="replica"}', values: 1x14 2x15}
      - {series: 'moot_members{job="moot",instance="b",role="replica"}', values: 1x14 2x15}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 26m
        exp_samples:
          - {labels: '{alertname="MootMemberNotScraped"}', value: 1}

  - name: a rolling restart sets counters back, and raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x300}
      - {series: 'moot_elections_won_total{job="moot",instance="a"}', values: 40 40 0 0 0 1x20}
      - {series: 'moot_elections_won_total{job="moot",instance="b"}', values: 30 30 31 0 0x20}
      - {series: 'moot_elections_won_total{job="moot",instance="c"}', values: 9 9 9 10 0x20}
      - {series: 'moot_leases_lost_total{job="moot",instance="a",domain="ops"}', values: 500 500 0x20}
      - {series: 'moot_webhook_attempts_total{job="moot",instance="a",domain="ops",outcome="failed"}', values: 7 7 0x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: []}
      - {expr: *firing, eval_time: 12m, exp_samples: []}

  - name: elections add up over members
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x300}
      - {series: 'moot_elections_won_total{job="moot",instance="a"}', values: 0+1x4 4x10}
      - {series: 'moot_elections_won_total{job="moot",instance="b"}', values: 0+1x4 4x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 2m, exp_samples: []}
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="MootFrequentElections"}', value: 1}

  - name: behind, and then cut off
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x300}
      - {series: 'moot_is_behind{job="moot",instance="a"}', values: 1 1 0 1 1 1 0x10}
      - {series: 'moot_is_cut_off{job="moot",instance="a"}', values: 0x5 1x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 6m, exp_samples: []}
      - expr: *firing
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="MootMemberBehind"}', value: 1}

  - name: states that differ
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x300}
      - {series: 'moot_state_disputes{job="moot",instance="a"}', values: 0 1}
      - {series: 'moot_state_disputes{job="moot",instance="b"}', values: 0 1}
    promql_expr_test:
      - {expr: *firing, eval_time: 0m, exp_samples: []}
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="MootStateDiffers"}', value: 1}

  - name: clocks
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x300}
      - {series: 'moot_clock_skew_seconds{job="moot",instance="a"}', values: 0.4x9 3x10}
      - {series: 'moot_clock_skew_seconds{job="moot",instance="b"}', values: 0.4x9 3x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 9m, exp_samples: []}
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="MootClockSkew"}', value: 1}

  - name: a disk fills
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x300}
      - {series: 'moot_disk_free_bytes{job="moot",instance="a"}', values: 1000-10x95}
      - {series: 'moot_disk_size_bytes{job="moot",instance="a"}', values: 3000x95}
      - {series: 'moot_disk_reserve_bytes{job="moot",instance="a"}', values: 100x95}
      - {series: 'moot_disk_low{job="moot",instance="a"}', values: 0x90 1x5}
    promql_expr_test:
      - {expr: *firing, eval_time: 40m, exp_samples: []}
      - expr: *firing
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="MootDiskFilling"}', value: 1}
      - expr: *firing
        eval_time: 94m
        exp_samples:
          - {labels: '{alertname="MootDiskLow"}', value: 1}

  - name: a slow disk
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x300}
      - {series: 'moot_fsync_duration_seconds_bucket{job="moot",instance="a",le="0.25"}', values: 0+100x15 1500x20}
      - {series: 'moot_fsync_duration_seconds_bucket{job="moot",instance="a",le="1"}', values: 0+100x35}
      - {series: 'moot_fsync_duration_seconds_bucket{job="moot",instance="a",le="+Inf"}', values: 0+100x35}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: []}
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="MootSlowDisk"}', value: 1}

  - name: calls fail for good, and not for a moment
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x300}
      - {series: 'moot_calls_total{job="moot",instance="a"}', values: 0+100x40}
      - {series: 'moot_call_faults_total{job="moot",instance="a"}', values: 0 90x14 90+20x25}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="MootCallsFailing"}', value: 1}

  - name: the oldest task is the leader's
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x300}
      - {series: 'moot_is_leader{job="moot",instance="a"}', values: 1x2 0x300}
      - {series: 'moot_is_leader{job="moot",instance="b"}', values: 0x2 1x300}
      - {series: 'moot_oldest_task_age_seconds{job="moot",instance="b",domain="ops",state="queued"}', values: 0+60x30}
      - {series: 'moot_oldest_task_age_seconds{job="moot",instance="c",domain="ops",state="queued"}', values: 9000x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: []}
      - expr: *firing
        eval_time: 22m
        exp_samples:
          - {labels: '{alertname="MootTasksNotTaken"}', value: 1}

  - name: lost leases
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x300}
      - {series: 'moot_leases_lost_total{job="moot",instance="a",domain="ops"}', values: 0 5x19 5+3x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: []}
      - expr: *firing
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="MootLeasesLost"}', value: 1}

  - name: webhooks fail, and one is given up
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x300}
      - {series: 'moot_webhook_attempts_total{job="moot",instance="a",domain="ops",outcome="retried"}', values: 0+5x20}
      - {series: 'moot_webhook_attempts_total{job="moot",instance="a",domain="ops",outcome="failed"}', values: 0x5 1x15}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: []}
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - {labels: '{alertname="MootWebhookGivenUp"}', value: 1}
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="MootWebhookGivenUp"}', value: 1}
          - {labels: '{alertname="MootWebhooksFailing"}', value: 1}

  - name: a finding is one alert, through an election
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x300}
      - {series: 'moot_is_leader{job="moot",instance="a"}', values: 1x2 0x300}
      - {series: 'moot_is_leader{job="moot",instance="b"}', values: 0x2 1x300}
      - {series: 'moot_open_findings{job="moot",instance="a",domain="ops"}', values: 1x10}
      - {series: 'moot_open_findings{job="moot",instance="b",domain="ops"}', values: 1x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="MootFindingsOpen"}', value: 1}

  - name: approvals
    interval: 1m
    input_series:
      - {series: 'up{job="moot",instance="a"}', values: 1x300}
      - {series: 'moot_is_leader{job="moot",instance="a"}', values: 1x2 0x300}
      - {series: 'moot_is_leader{job="moot",instance="b"}', values: 0x2 1x300}
      - {series: 'moot_pending_approvals{job="moot",instance="a",domain="ops"}', values: 2x300}
      - {series: 'moot_pending_approvals{job="moot",instance="b",domain="ops"}', values: 2x300}
    promql_expr_test:
      - {expr: *firing, eval_time: 3h, exp_samples: []}
      - expr: *firing
        eval_time: 4h
        exp_samples:
          - {labels: '{alertname="MootApprovalsWaiting"}', value: 1}
