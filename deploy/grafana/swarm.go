package main

import "fmt"

func each(metric string) line { return line{"{{instance}}", metric + `{job="$job"}`} }

func quantile(q float64, by, histogram string) string {
	return fmt.Sprintf(`histogram_quantile(%v, sum by (%s) (rate(%s_bucket{job="$job"}[$__rate_interval])))`, q, by, histogram)
}

func swarm() *board {
	b := newBoard("moot-swarm", "moot: the swarm", "Whether the members agree, keep up and have room.")
	b.figure("Leaders", "Writes need one.", "none", wantedSome, `sum(moot_is_leader{job="$job"})`)
	b.figure("Members scraped", "Those that answer Prometheus.", "none", wantedSome, `sum(up{job="$job"})`)
	b.figure("Failures tolerated", "How many more voters may fail before writes stop.", "none", colors{"orange", 1, "green"}, `max(moot_failures_tolerated{job="$job"})`)
	b.figure("State disputes", "Members whose state hash differs from another's.", "none", colors{"green", 1, "red"}, `max(moot_state_disputes{job="$job"})`)
	b.figure("Disks low", "Members whose disk is down to its reserve.", "none", colors{"green", 1, "red"}, `sum(moot_disk_low{job="$job"})`)
	b.figure("Releases", "More than one during an upgrade.", "none", colors{"green", 2, "orange"}, `count(count by (version) (moot_build_info{job="$job"}))`)

	b.row("Consensus")
	b.graph("Leadership", "1 for the member that leads.", "none", each("moot_is_leader"))
	b.graph("Term", "It rises with each election.", "none", each("moot_term"))
	b.graph("Elections", "Changes of leader in the 15 minutes before.", "none", line{"won", `round(sum(increase(moot_elections_won_total{job="$job"}[15m])))`})
	b.graph("Commit latency", "From an entry's proposal until a majority has it and the leader has applied it.", "s",
		line{"median", quantile(.5, "le", "moot_commit_duration_seconds")}, line{"99%", quantile(.99, "le", "moot_commit_duration_seconds")})
	b.graph("Fsync latency, 99%", "One durable append to the log.", "s", line{"{{instance}}", quantile(.99, "instance, le", "moot_fsync_duration_seconds")})
	b.graph("Lag", "Committed entries that a member has yet to apply.", "short", each("moot_lag_entries"))

	b.row("Calls")
	b.graph("Busiest operations", "Each call counts at the member that took it.", "ops",
		line{"{{op}}", `topk(8, sum by (op) (rate(moot_calls_total{job="$job"}[$__rate_interval])) > 0)`})
	b.graph("Calls by code", "Most codes are refusals that callers expect.", "ops", line{"{{code}}", `sum by (code) (rate(moot_calls_total{job="$job"}[$__rate_interval]))`})
	b.graph("Faults", "Calls that failed through no mistake of their caller.", "ops", line{"{{code}}", `sum by (code) (rate(moot_call_faults_total{job="$job"}[$__rate_interval]))`})
	b.graph("Slowest operations, 99%", "Calls that did not ask to wait.", "s", line{"{{op}}", "topk(8, " + quantile(.99, "op, le", "moot_call_duration_seconds") + " > 0)"})
	b.graph("Requests under way", "Calls and batches, waiting ones included.", "short", each("moot_requests_in_flight"))
	b.graph("Waiting", "Calls that are parked at the leader, and event streams.", "short",
		line{"parked calls", `sum(moot_parked_calls{job="$job"})`}, line{"event streams", `sum(moot_event_listeners{job="$job"})`})

	b.row("Machines")
	b.graph("Members alive", "As each member's gossip has it. Lines that differ show a partition.", "none", line{"{{instance}}", `moot_gossip_members{job="$job", state="alive"}`})
	b.graph("Clock skew", "The widest gap to another member's clock.", "s", each("moot_clock_skew_seconds"))
	b.graph("Free disk", "At the reserve, nothing new is stored.", "bytes", each("moot_disk_free_bytes"), line{"reserve", `max(moot_disk_reserve_bytes{job="$job"})`})
	b.graph("Log size", "A snapshot cuts it back.", "bytes", each("moot_log_size_bytes"))
	b.graph("Memory", "Resident.", "bytes", each("process_resident_memory_bytes"))
	b.graph("CPU", "Cores in use.", "short", line{"{{instance}}", `rate(process_cpu_seconds_total{job="$job"}[$__rate_interval])`})
	return b
}
