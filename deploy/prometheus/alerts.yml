# The rules take each job whose name starts with "moot" for one swarm. A figure that
# is the same on all members is read from whoever led in the last minute, so that
# neither an election nor a member that lags starts or ends an alert.
groups:
  - name: moot-swarm
    rules:
      - alert: MootNoQuorum
        expr: max by (job) (moot_has_leader) == 0
        for: 15s
        labels: {severity: critical}
        annotations:
          summary: 'No member of {{ $labels.job }} knows a leader, so nothing can be written.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootnoquorum

      - alert: MootSwarmUnreachable
        expr: max by (job) (up{job=~"moot.*"}) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: 'Prometheus can scrape no member of {{ $labels.job }}.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootswarmunreachable

      - alert: MootNoTargets
        expr: absent(up{job=~"moot.*"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: 'Prometheus has found no member to scrape.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootnotargets

      - alert: MootMemberDown
        expr: up{job=~"moot.*"} == 0 and on (job) max by (job) (up{job=~"moot.*"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} cannot be scraped.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootmemberdown

      - alert: MootMemberNotScraped
        expr: max by (job) (sum without (role) (moot_members)) > count by (job) (up{job=~"moot.*"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.job }} has members that Prometheus does not know of.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootmembernotscraped

      - alert: MootNoFailureTolerated
        expr: |
          max by (job) (moot_failures_tolerated) == 0
          and max by (job) (moot_members{role="voter"}) > 1
          and max by (job) (moot_has_leader) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.job }} stops writing if one more voter fails.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootnofailuretolerated

      - alert: MootFrequentElections
        expr: sum by (job) (increase(moot_elections_won_total[15m])) > 6
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.job }} keeps changing its leader.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootfrequentelections

      - alert: MootMemberBehind
        expr: moot_is_behind + moot_is_cut_off > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} does not keep up with the leader.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootmemberbehind

      - alert: MootStateDiffers
        expr: max by (job) (moot_state_disputes) > 0
        labels: {severity: critical}
        annotations:
          summary: 'Members of {{ $labels.job }} have different states.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootstatediffers

      - alert: MootClockSkew
        expr: max by (job) (moot_clock_skew_seconds) > 2
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'Clocks in {{ $labels.job }} are over 2 s apart.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootclockskew

      - alert: MootDiskLow
        expr: moot_disk_low == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: 'The disk of {{ $labels.instance }} is down to its reserve.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootdisklow

      - alert: MootDiskFilling
        expr: |
          predict_linear(moot_disk_free_bytes[1h], 4 * 3600) < moot_disk_reserve_bytes
          and moot_disk_free_bytes < moot_disk_size_bytes / 4
          and moot_disk_low == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: 'At this rate the disk of {{ $labels.instance }} is down to its reserve within 4 hours.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootdiskfilling

      - alert: MootSlowDisk
        expr: histogram_quantile(0.99, sum by (job, instance, le) (rate(moot_fsync_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} takes over 250 ms to sync its log.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootslowdisk

      - alert: MootCallsFailing
        expr: sum by (job) (rate(moot_call_faults_total[5m])) / sum by (job) (rate(moot_calls_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.job }} fails over 5% of its calls.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootcallsfailing

  - name: moot-work
    rules:
      - alert: MootTasksNotTaken
        expr: max by (job, domain) (moot_oldest_task_age_seconds{state="queued"} and on (job, instance) max_over_time(moot_is_leader[1m]) == 1) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'A task in {{ or $labels.domain "a domain" }} is over 15 minutes old, and waits for a worker.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#moottasksnottaken

      - alert: MootLeasesLost
        expr: sum by (job, domain) (increase(moot_leases_lost_total[15m])) > 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'Agents in {{ or $labels.domain "a domain" }} keep losing their leases.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootleaseslost

      - alert: MootWebhooksFailing
        expr: sum by (job, domain) (increase(moot_webhook_attempts_total{outcome="retried"}[30m])) > 8
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'Webhooks of {{ or $labels.domain "a domain" }} keep failing.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootwebhooksfailing

      - alert: MootWebhookGivenUp
        expr: sum by (job, domain) (increase(moot_webhook_attempts_total{outcome="failed"}[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: 'A webhook of {{ or $labels.domain "a domain" }} was given up.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootwebhookgivenup

      - alert: MootFindingsOpen
        expr: max by (job, domain) (moot_open_findings and on (job, instance) max_over_time(moot_is_leader[1m]) == 1) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'A schedule in {{ or $labels.domain "a domain" }} has an open finding.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootfindingsopen

      - alert: MootApprovalsWaiting
        expr: max by (job, domain) (moot_pending_approvals and on (job, instance) max_over_time(moot_is_leader[1m]) == 1) > 0
        for: 4h
        labels: {severity: info}
        annotations:
          summary: 'Approvals in {{ or $labels.domain "a domain" }} have been pending for 4 hours.'
          runbook_url: https://github.com/moot/moot/blob/main/docs/runbook.md#mootapprovalswaiting
