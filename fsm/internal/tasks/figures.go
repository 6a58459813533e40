package tasks

import (
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
)

// maxHeads bounds the seeks of Oldest in one index.
const maxHeads = 256

// noteMove tells metrics that the task is about to move to a state.
func (t *task) noteMove(tx *store.Tx, to state) {
	if t.state == 0 {
		tx.Note(store.TaskSubmitted)
	}
	switch {
	case to == canceled:
		tx.Note(store.TaskCanceled)
	case to == waiting && t.kind == contracts.RequestExecuteQuery:
		tx.Note(store.QuestionNeedsUser)
	case to == done:
		t.noteStatus(tx, store.TaskOK, store.TaskPartial, store.TaskFailed)
		switch t.kind {
		case contracts.RequestExecuteQuery:
			if t.status == contracts.ResultPartial && results.Get(tx, keyOf(t.seq)).reason == contracts.ReasonDeclined {
				tx.Note(store.QuestionDeclined)
				return
			}
			t.noteStatus(tx, store.QuestionOK, store.QuestionPartial, store.QuestionFailed)
		case contracts.RequestDeliverWebhook:
			t.noteStatus(tx, store.WebhookDelivered, store.WebhookFailed, store.WebhookFailed)
		}
	}
}

func (t *task) noteStatus(tx *store.Tx, ok, partial, failed store.Happening) {
	switch t.status {
	case contracts.ResultOK:
		tx.Note(ok)
	case contracts.ResultPartial:
		tx.Note(partial)
	default:
		tx.Note(failed)
	}
}

// Since is when the oldest task of each unfinished state was submitted, or was
// due if that was later, in Unix microseconds. It is zero where there is none.
// Queued leaves out the tasks that wait for a time or for other tasks.
type Since struct{ Queued, Bidding, Claimed, Waiting int64 }

// Oldest looks at the head of each queue of the domain, however long they are.
func Oldest(tx *store.Tx) (since Since) {
	n := tallies.GetOrZero(tx, nil)
	if n.in[queued] > 0 {
		since.Queued = earliest(tx, append(heads(tx, queue, nil), heads(tx, lines, nil)...))
	}
	in := func(s state) int64 {
		if n.in[s] == 0 {
			return 0
		}
		return earliest(tx, heads(tx, byState, store.K().Byte(byte(s))))
	}
	since.Bidding, since.Claimed, since.Waiting = in(bidding), in(claimed), in(waiting)
	return since
}

// heads gives the first task of each run of keys that differ only in the task's number.
func heads(tx *store.Tx, index store.Table[store.Empty, *store.Empty], prefix store.Key) (seqs []uint64) {
	var after store.Parts
	for found := true; found && len(seqs) < maxHeads; {
		found = false
		for key := range index.After(tx, prefix, after) {
			run := len(key) - keySize
			seqs, after, found = append(seqs, seqOf(key[run:])), key[:run]+store.Parts(keyOf(^uint64(0))), true
			break
		}
	}
	return seqs
}

func earliest(tx *store.Tx, seqs []uint64) (since int64) {
	slices.Sort(seqs)
	for _, seq := range seqs {
		due := load(tx, seq).notBefore
		if since != 0 && due >= since {
			continue
		}
		submitted := requests.Get(tx, keyOf(seq)).submittedAt
		if at := max(due, submitted); since == 0 || at < since {
			since = at
		}
		if submitted >= since {
			break // the others came later still
		}
	}
	return since
}
