package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/moot/moot/fsm"
)

// maxDomains is how many are named. They are the oldest, so that no domain's
// counts ever move from one series to another.
const maxDomains = 100

const oldestTaskAge = "moot_oldest_task_age_seconds"

// domain is one domain's counts at a time.
type domain struct {
	*fsm.DomainCounts
	now time.Time
}

func (d domain) age(since int64) float64 {
	if since == 0 {
		return 0
	}
	return max(d.now.Sub(time.UnixMicro(since)).Seconds(), 0)
}

// stateFamilies come from the replicated state.
var stateFamilies = []family[domain]{
	labelled("moot_tasks", gauge, "state", []string{"queued", "bidding", "claimed", "waiting", "done", "canceled"},
		"Tasks, those of built-in agents included. Finished ones count until the retention is over.",
		func(d domain) []float64 {
			t := d.Tasks
			return numbers(t.Queued, t.Bidding, t.Claimed, t.Waiting, t.Done, t.Canceled)
		}),
	labelled(oldestTaskAge, gauge, "state", []string{"queued", "bidding", "claimed", "waiting"},
		"The time since the oldest task was submitted or, if later, was due; 0 without one. A queued task counts once it waits only for a worker.",
		func(d domain) []float64 {
			return []float64{d.age(d.Oldest.Queued), d.age(d.Oldest.Bidding), d.age(d.Oldest.Claimed), d.age(d.Oldest.Waiting)}
		}),
	single("moot_pending_approvals", gauge, "Requests that wait for people to decide.", func(d domain) float64 { return float64(d.PendingApprovals) }),
	single("moot_open_findings", gauge, "Findings about schedules that are not resolved.", func(d domain) float64 { return float64(d.OpenFindings) }),
	single("moot_open_proposals", gauge, "Proposals that wait for votes.", func(d domain) float64 { return float64(d.OpenProposals) }),
	single("moot_open_conflicts", gauge, "Conflicts of knowledge that no rule, vote or admin has resolved.", func(d domain) float64 { return float64(d.OpenConflicts) }),
}

// workFamilies count what this member did as leader.
var workFamilies = []family[domain]{
	single("moot_tasks_submitted_total", counter, "Tasks that were submitted.", func(d domain) float64 { return float64(d.Happened.TasksSubmitted) }),
	labelled("moot_tasks_finished_total", counter, "outcome", []string{"ok", "partial", "failed", "canceled"}, "Tasks that got their result, or were canceled.",
		func(d domain) []float64 {
			h := d.Happened
			return numbers(h.TasksOK, h.TasksPartial, h.TasksFailed, h.TasksCanceled)
		}),
	labelled("moot_leases_lost_total", counter, "kind", []string{"task", "lock"}, "Leases that ran out because their holder did not renew them.",
		func(d domain) []float64 { return numbers(d.Happened.TaskLeasesLost, d.Happened.LockLeasesLost) }),
	labelled("moot_proposals_closed_total", counter, "outcome", []string{"accepted", "rejected", "timed_out"}, "Proposals that were closed.",
		func(d domain) []float64 {
			h := d.Happened
			return numbers(h.ProposalsAccepted, h.ProposalsRejected, h.ProposalsTimedOut)
		}),
	labelled("moot_webhook_attempts_total", counter, "outcome", []string{"delivered", "retried", "failed"},
		"Attempts to deliver a webhook. One that is retried went wrong and will be repeated; one that failed was the last.",
		func(d domain) []float64 {
			h := d.Happened
			return numbers(h.WebhooksDelivered, h.WebhooksRetried, h.WebhooksFailed)
		}),
	labelled("moot_questions_total", counter, "outcome", []string{"ok", "partial", "needs_user", "declined", "failed"},
		"Replies to questions about tables, by result_status, with the declined apart from the partial. A question that needed its user counts again when it ends.",
		func(d domain) []float64 {
			h := d.Happened
			return numbers(h.QuestionsOK, h.QuestionsPartial, h.QuestionsNeedsUser, h.QuestionsDeclined, h.QuestionsFailed)
		}),
}

// collectDomains names so many domains, and gives the rest as one. A sum over
// the series is therefore the same, whoever asks.
func collectDomains(from Sources, named int) prometheus.Collector {
	return unchecked(func(to chan<- prometheus.Metric) {
		all, now := from.Domains(), from.Clock()
		shown := min(named, len(all))
		for _, families := range [...][]family[domain]{stateFamilies, workFamilies} {
			for _, f := range families {
				desc := f.describe("domain")
				for i := range shown {
					f.send(to, desc, f.read(domain{&all[i], now}), all[i].Domain)
				}
				if shown == 0 || shown < len(all) {
					f.send(to, f.describe(), together(f, all[shown:], now))
				}
			}
		}
	})
}

func together(f family[domain], all []fsm.DomainCounts, now time.Time) []float64 {
	total := f.read(domain{new(fsm.DomainCounts), now})
	for i := range all {
		for k, number := range f.read(domain{&all[i], now}) {
			if f.name == oldestTaskAge {
				total[k] = max(total[k], number)
			} else {
				total[k] += number
			}
		}
	}
	return total
}
