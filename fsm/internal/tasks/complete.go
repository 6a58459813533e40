package tasks

import (
	"cmp"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

const (
	firstBackOff = timers.Second
	maxBackOff   = 5 * 60 * timers.Second
	// completionsKept is for how many of a task's attempts a repeat is known as
	// one. An older fence is just stale.
	completionsKept = 8
)

var completions = store.DomainTable[completion](store.TaskCompletions) // by fence

type completion struct {
	seq     uint64
	holder  string
	content uint64
}

func (r *completion) Fields(c *store.Codec) {
	store.Uint(c, 1, &r.seq)
	store.String(c, 2, &r.holder)
	store.Uint(c, 3, &r.content)
}

func complete(tx *store.Tx, c *ops.Call, in *contracts.CompleteTask) (*handout, error) {
	if err := mayClaim(&c.Caller, in.Next); err != nil {
		return nil, err
	}
	r, content := newResult(in)
	l := leases.Get(tx, in.Fence)
	var t *task
	switch {
	case l == nil:
		first := completions.Get(tx, keyOf(in.Fence))
		if first == nil || first.holder != c.Caller.Account {
			return nil, leases.Stale(in.Fence)
		}
		if t = load(tx, first.seq); first.content != content {
			return nil, contracts.ErrConflict.Errorf("task %q was completed under fence %d with another result, which stands: task.get gives it", t.id, in.Fence)
		}
	case l.Holder != c.Caller.Account:
		return nil, leases.Stale(in.Fence)
	case l.Kind != leases.OfTask:
		return nil, contracts.ErrInvalid.Errorf("fence %d is not that of a task: give it up with lease.release", in.Fence)
	default:
		t = load(tx, seqOf(l.ID))
	}
	if in.RequestID != "" && in.RequestID != t.id {
		return nil, contracts.ErrInvalid.Errorf("request_id is %q, but fence %d is that of task %q: leave it out", in.RequestID, in.Fence, t.id)
	}
	if in.TraceID != "" && in.TraceID != t.traceID {
		return nil, contracts.ErrInvalid.Errorf("trace_id is %q, but the task's is %q: leave it out", in.TraceID, t.traceID)
	}
	if l != nil {
		if err := c.Settle(t.askResult(tx, c, in)); err != nil {
			return nil, err
		}
		l.End(tx)
		t.noteCompletion(tx, content)
		t.tellSchedule(tx, RunSeen, t.holder)
		if err := t.accept(tx, in, r); err != nil {
			return nil, err
		}
	}
	h := &handout{completed: t.seq}
	if in.Next != nil {
		if refused := contracts.AsError(mayReceive(tx, c, in.Next)); refused != nil {
			return nil, refused.Code.Errorf("in next, %s; the task is not completed until the call is sent without that", refused.Detail)
		}
		// An unknown member is left for the next claim to hear of: the result must not be lost over it.
		h.fences, _ = take(tx, c, in.Next, t.size()+r.size())
	}
	return h, nil
}

func newResult(in *contracts.CompleteTask) (r *result, content uint64) {
	r = &result{payload: string(in.ResultPayload), notes: in.UserNotesList, failedUnits: in.FailedUnitsList, reason: in.Reason}
	for _, evidence := range in.EvidenceList {
		r.evidence = append(r.evidence, string(evidence))
	}
	d := newDigest()
	d.texts(string(in.ResultStatus), r.payload, r.reason)
	d.texts(r.evidence...)
	d.texts(r.notes...)
	d.texts(r.failedUnits...)
	if in.Retry {
		d.numbers(1)
	}
	return r, d.Sum64()
}

func (t *task) noteCompletion(tx *store.Tx, content uint64) {
	completions.Put(tx, keyOf(t.fence), &completion{t.seq, t.holder, content})
	if t.completions = append(t.completions, t.fence); len(t.completions) > completionsKept {
		completions.Delete(tx, keyOf(t.completions[0]))
		t.completions = t.completions[1:]
	}
}

func (t *task) accept(tx *store.Tx, in *contracts.CompleteTask, r *result) error {
	switch {
	case in.ResultStatus == contracts.ResultNeedsUser:
		return t.ask(tx, r)
	case in.Retry && t.attempt < t.maxAttempts:
		t.noteSetback(tx, cmp.Or(r.reason, "failed"))
		t.notBefore = tx.Now + cmp.Or(ops.Micros(in.RetryAfter), min(firstBackOff<<min(t.attempt-1, 20), maxBackOff))
		if t.kind == contracts.RequestDeliverWebhook {
			tx.Note(store.WebhookRetried)
		}
		t.oust(tx, failed)
		t.move(tx, queued)
	default:
		t.end(tx, t.holder, in.ResultStatus, r)
	}
	return nil
}

func showCompleted(tx *store.Tx, c *ops.Call, in *contracts.CompleteTask, h *handout) (*contracts.Completed, error) {
	t, err := stillKept(tx, h.completed)
	if err != nil {
		return nil, err
	}
	out := &contracts.Completed{Task: t.showAfterWrite(tx, c, in.Fence)}
	if in.Next != nil {
		out.Next, err = showClaimed(tx, c, in.Next, h)
	}
	return out, err
}
