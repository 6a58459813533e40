package tasks

import (
	"crypto/sha256"
	"fmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/events"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/roster"
	"github.com/moot/moot/fsm/internal/store"
)

// gather holds a new task back for the triggers that come with it. A schedule's
// fire and a request so meet in one run, however short that is.
func (t *task) gather(tx *store.Tx) {
	if wait := t.receiver.Profile().Gathers; wait > 0 {
		t.lane, t.notBefore = "runs:", max(t.notBefore, tx.Now+wait.Microseconds())
	}
}

// changeKey gives the dedup_key under which a burst of changes becomes one task
// for an agent that gathers, or "". A task that has started may have read what was
// there before, so it gives the key up and the change gets a task of its own.
func changeKey(tx *store.Tx, e events.Recorded, to contracts.BuiltinAgent, r *request) string {
	if to.Profile().Gathers == 0 || e.Type != contracts.EventKnowledgeChanged.Name() && e.Type != contracts.EventDataUpdated.Name() {
		return ""
	}
	who := store.K().Str(string(to)).Str(string(r.role)).Str(contracts.TableIn(e.Payload()))
	if r.learn {
		who = who.Byte(1)
	}
	for _, kind := range r.allowedTypes {
		who = who.Str(kind)
	}
	sum := sha256.Sum256(who)
	key := fmt.Sprintf("%x", sum[:12])
	if n := dedupKeys.Get(tx, dedupRow(e.Type, key)); n != nil {
		if t := load(tx, n.seq); t.state != queued {
			dedupKeys.Delete(tx, dedupRow(e.Type, key))
			t.dedupKey = ""
			t.save(tx)
		}
	}
	return key
}

// Origin is how a task came about.
type Origin struct {
	ID, Type, Requester, Schedule string
	Duplicates                    int
	SubmittedAt                   int64
}

// OriginOf describes a task that is kept.
func OriginOf(tx *store.Tx, id string) Origin {
	t := lookUp(tx, id)
	return Origin{t.id, t.kind, t.requester, t.schedule, t.duplicates, requests.Get(tx, keyOf(t.seq)).submittedAt}
}

// UntilResult gives what to wait on for a built-in task's result, or nothing if
// it has one or no node would give it one.
func UntilResult(tx *store.Tx, id string) []store.WaitKey {
	if t := lookUp(tx, id); t != nil && !roster.Agentless(tx) {
		return untilResult(tx, &number{t.seq})
	}
	return nil
}

// ResultOf gives a task's result as an errand does, or nil if the task is gone.
func ResultOf(tx *store.Tx, c *ops.Call, id string) *contracts.Result {
	if t := lookUp(tx, id); t != nil {
		if out, err := showResult(tx, c, &number{t.seq}); err == nil {
			return &out.Result
		}
	}
	return nil
}
