package main

import "fmt"

const chosen = `job="$job", domain=~"$domain"`

// held takes a figure that all members have from the leader alone. The inner max
// is for the moment in which Prometheus still has the last leader too.
func held(aggregate, metric, filter string) string {
	return fmt.Sprintf(`%s (max without (instance) (%s{%s%s} and on (job, instance) moot_is_leader == 1))`, aggregate, metric, chosen, filter)
}

// happened adds up a counter that each member keeps while it leads.
func happened(by, metric string) string {
	return fmt.Sprintf(`sum by (%s) (rate(%s{%s}[$__rate_interval]))`, by, metric, chosen)
}

func work() *board {
	const unfinished = `, state!~"done|canceled"`
	b := newBoard("moot-work", "moot: the agents' work", "What agents have to do, how it goes, and what waits for people.")
	// All is a pattern, since it must also match the series that name no domain.
	b.WithVariable(variable("domain", "Domain", `label_values(moot_tasks{job="$job"}, domain)`).Multi(true).IncludeAll(true).AllValue(".*"))
	b.figure("Queued tasks", "They wait for a worker, a time or other tasks.", "short", plain, held("sum", "moot_tasks", `, state="queued"`))
	b.figure("Oldest queued task", "Of those that wait only for a worker.", "s", colors{"green", 900, "orange"}, held("max", "moot_oldest_task_age_seconds", `, state="queued"`))
	b.figure("Pending approvals", "They wait for people.", "short", wantedNone, held("sum", "moot_pending_approvals", ""))
	b.figure("Open findings", "Schedules that missed, failed or fired without a gate.", "short", wantedNone, held("sum", "moot_open_findings", ""))
	b.figure("Open proposals", "They wait for votes.", "short", plain, held("sum", "moot_open_proposals", ""))
	b.figure("Open conflicts", "Knowledge that agents disagree on.", "short", wantedNone, held("sum", "moot_open_conflicts", ""))

	b.row("Tasks")
	b.graph("Unfinished tasks", "By state.", "short", line{"{{state}}", held("sum by (state)", "moot_tasks", unfinished)})
	b.graph("Age of the oldest task", "Since it was submitted or due.", "s", line{"{{state}}", held("max by (state)", "moot_oldest_task_age_seconds", "")})
	b.graph("Unfinished tasks by domain", "Domains are named only if Prometheus has a token.", "short", line{"{{domain}}", held("sum by (domain)", "moot_tasks", unfinished)})
	b.graph("Submitted and finished", "The backlog grows while the first is higher.", "ops",
		line{"submitted", happened("job", "moot_tasks_submitted_total")}, line{"finished", happened("job", "moot_tasks_finished_total")})
	b.graph("Outcomes", "Of finished tasks.", "ops", line{"{{outcome}}", happened("outcome", "moot_tasks_finished_total")})
	b.graph("Lost leases", "Their holders died or stalled.", "ops", line{"{{kind}}", happened("kind", "moot_leases_lost_total")})

	b.row("Decisions")
	b.graph("Waiting for people", "Approvals and findings.", "short",
		line{"approvals", held("sum", "moot_pending_approvals", "")}, line{"findings", held("sum", "moot_open_findings", "")})
	b.graph("Unsettled", "Proposals and conflicts.", "short",
		line{"proposals", held("sum", "moot_open_proposals", "")}, line{"conflicts", held("sum", "moot_open_conflicts", "")})
	b.graph("Proposals closed", "By outcome.", "ops", line{"{{outcome}}", happened("outcome", "moot_proposals_closed_total")})

	b.row("Webhooks and questions")
	b.graph("Webhook attempts", "A failed one is not tried again.", "ops", line{"{{outcome}}", happened("outcome", "moot_webhook_attempts_total")})
	b.graph("Questions", "By the status of the reply.", "ops", line{"{{outcome}}", happened("outcome", "moot_questions_total")})
	return b
}
