package fsm

import (
	"cmp"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/approvals"
	"github.com/moot/moot/fsm/internal/knowledge"
	"github.com/moot/moot/fsm/internal/proposals"
	"github.com/moot/moot/fsm/internal/schedules"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
)

// DomainCounts is what one domain holds, and what has happened in it.
type DomainCounts struct {
	Domain string
	// Tasks counts those of all types.
	Tasks  contracts.TaskCounts
	Oldest tasks.Since

	PendingApprovals, OpenFindings, OpenProposals, OpenConflicts int64

	Happened Happened
}

// Happened counts only in entries that this machine was asked to answer, which
// are those that its node proposed. So the members' counts add up to the swarm's,
// and a log that is applied again after a restart counts nothing twice.
type Happened struct {
	TasksSubmitted, TasksOK, TasksPartial, TasksFailed, TasksCanceled int64
	TaskLeasesLost, LockLeasesLost                                    int64
	WebhooksDelivered, WebhooksRetried, WebhooksFailed                int64
	QuestionsOK, QuestionsPartial, QuestionsNeedsUser                 int64
	QuestionsDeclined, QuestionsFailed                                int64
	ProposalsAccepted, ProposalsRejected, ProposalsTimedOut           int64
}

// happenings is guarded by the store's lock.
type happenings map[store.Domain]*[store.Happenings]int64

func (h happenings) add(notes []store.Note) {
	for _, note := range notes {
		n := h[note.Domain]
		if n == nil {
			n = new([store.Happenings]int64)
			h[note.Domain] = n
		}
		n[note.Happening]++
	}
}

func (h happenings) in(domain store.Domain) Happened {
	n := h[domain]
	if n == nil {
		return Happened{}
	}
	return Happened{
		TasksSubmitted: n[store.TaskSubmitted], TasksOK: n[store.TaskOK], TasksPartial: n[store.TaskPartial],
		TasksFailed: n[store.TaskFailed], TasksCanceled: n[store.TaskCanceled],
		TaskLeasesLost: n[store.TaskLeaseLost], LockLeasesLost: n[store.LockLeaseLost],
		WebhooksDelivered: n[store.WebhookDelivered], WebhooksRetried: n[store.WebhookRetried], WebhooksFailed: n[store.WebhookFailed],
		QuestionsOK: n[store.QuestionOK], QuestionsPartial: n[store.QuestionPartial],
		QuestionsNeedsUser: n[store.QuestionNeedsUser], QuestionsDeclined: n[store.QuestionDeclined], QuestionsFailed: n[store.QuestionFailed],
		ProposalsAccepted: n[store.ProposalAccepted], ProposalsRejected: n[store.ProposalRejected], ProposalsTimedOut: n[store.ProposalTimedOut],
	}
}

// Counts returns the figures for metrics, with the oldest domain first. Apply
// waits for one domain's at a time.
func (m *Machine) Counts() ([]DomainCounts, error) {
	type place struct {
		name   string
		number store.Domain
	}
	var places []place
	err := m.store.View(func(tx *store.Tx) error {
		for name := range access.EachDomain(tx) {
			places = append(places, place{name, tx.Domain()})
		}
		return nil
	})
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.number, b.number) })
	all := make([]DomainCounts, 0, len(places))
	for _, p := range places {
		err = cmp.Or(err, m.store.View(func(tx *store.Tx) error {
			tx.Bind(p.number)
			all = append(all, DomainCounts{
				Domain: p.name, Tasks: tasks.Totals(tx), Oldest: tasks.Oldest(tx), Happened: m.happened.in(p.number),
				PendingApprovals: approvals.CountPending(tx), OpenFindings: schedules.CountOpenFindings(tx),
				OpenProposals: proposals.CountOpen(tx), OpenConflicts: knowledge.CountOpenConflicts(tx),
			})
			return nil
		}))
	}
	return all, err
}
