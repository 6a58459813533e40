package tasks

import (
	"fmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// A task's record holds its latest setbacks, so they are few and short.
const (
	setbacksKept = 10
	setbackRunes = 200
)

// setback is an attempt that ended without a result.
type setback struct {
	attempt                int
	holder, worker, reason string
	at                     int64
}

func (s *setback) Fields(c *store.Codec) {
	store.Int(c, 1, &s.attempt)
	store.String(c, 2, &s.holder)
	store.String(c, 3, &s.worker)
	store.String(c, 4, &s.reason)
	store.Int(c, 5, &s.at)
}

// noteSetback is for a task that still has its holder, and is yet to be saved.
func (t *task) noteSetback(tx *store.Tx, reason string) {
	t.lastFailure = reason
	t.setbacks = append(t.setbacks, setback{t.attempt, t.holder, t.worker, fmt.Sprintf("%.*s", setbackRunes, reason), tx.Now})
	t.setbacks = t.setbacks[max(0, len(t.setbacks)-setbacksKept):]
}

func (t *task) showSetbacks() (out []contracts.FailedAttempt) {
	for _, s := range t.setbacks {
		out = append(out, contracts.FailedAttempt{Attempt: s.attempt, Holder: s.holder, Worker: s.worker, Reason: s.reason, EndedAt: ops.Time(s.at)})
	}
	return out
}
