// Package approvals keeps each domain's gate, and the approvals that were asked
// for under it. An approval is bound to one plan hash, is spent no more often
// than its approvers allowed, and never leaves a final status.
//
// A higher area governs plans of its own through what seam.go exports.
//
// The package makes no compatibility promise.
package approvals

import (
	"iter"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

var (
	approvals = store.DomainTable[approval](store.Approvals)            // by seq
	byStatus  = store.DomainTable[store.Empty](store.ApprovalsByStatus) // by status and seq
	byPlan    = store.DomainTable[store.Empty](store.ApprovalsByPlan)   // the open ones, by hash, stage and seq
	byEnd     = store.DomainTable[store.Empty](store.ApprovalsByEnd)    // the others, by time and seq
	tallies   = store.DomainTable[tally](store.ApprovalTally)           // one row
	pending   = store.DomainTable[store.Count](store.ApprovalsPending)  // by requester
)

// approval is also the receipt of a write, since what people wrote is kept apart.
type approval struct {
	seq                    uint64
	id                     string
	status                 contracts.GateStatus
	action, hash           string
	requester              string
	subject                string // in the ledger, if not the id
	gate                   terms
	interested             []string // whom an independent gate keeps out
	decisions              []decision
	uses                   int // zero for no limit
	used                   int64
	requestedAt, expiresAt int64 // zero for never
	endedAt                int64
	endedBy                string
	voidedBy               cause
	task, traceID          string // of the task that asked
}

func (a *approval) Fields(c *store.Codec) {
	store.Uint(c, 1, &a.seq)
	store.String(c, 2, &a.id)
	store.String(c, 3, &a.status)
	store.String(c, 4, &a.action)
	store.String(c, 5, &a.hash)
	store.String(c, 6, &a.requester)
	store.String(c, 7, &a.subject)
	a.gate.fields(c, 8)
	store.Strings(c, 16, &a.interested)
	store.List(c, 17, &a.decisions)
	store.Int(c, 18, &a.uses)
	store.Int(c, 19, &a.used)
	store.Int(c, 20, &a.requestedAt)
	store.Int(c, 21, &a.expiresAt)
	store.Int(c, 22, &a.endedAt)
	store.String(c, 23, &a.endedBy)
	store.String(c, 24, &a.voidedBy)
	store.String(c, 25, &a.task)
	store.String(c, 26, &a.traceID)
}

type tally struct {
	last    uint64
	open    int64
	pending int64 // of the open ones
}

func (y *tally) Fields(c *store.Codec) {
	store.Uint(c, 1, &y.last)
	store.Int(c, 2, &y.open)
	store.Int(c, 3, &y.pending)
}

// CountPending counts the domain's requests that wait for a decision.
func CountPending(tx *store.Tx) int64 { return tallies.GetOrZero(tx, nil).pending }

func keyOf(seq uint64) store.Key { return store.K().Uint(seq) }

func lookUp(tx *store.Tx, id string) *approval {
	if seq, err := ops.NumberIn(id); err == nil {
		if a := approvals.Get(tx, keyOf(seq)); a != nil && a.id == id {
			return a
		}
	}
	return nil
}

func find(tx *store.Tx, id string) (*approval, error) {
	if a := lookUp(tx, id); a != nil {
		return a, nil
	}
	return nil, contracts.ErrNotFound.Errorf("this domain has no approval %q: check the id against approval.list; ended ones go when their retention ends", id)
}

// indexed yields the approvals of index rows whose keys end in a seq.
func indexed(tx *store.Tx, rows iter.Seq2[store.Parts, *store.Empty]) iter.Seq[*approval] {
	return func(yield func(*approval) bool) {
		for key := range rows {
			if !yield(approvals.Get(tx, store.Key(key[len(key)-8:]))) {
				return
			}
		}
	}
}

func (a *approval) open() bool {
	return a.status == contracts.GatePending || a.status == contracts.GateApproved
}

// overdue reports that an approval has expired, and its timer has yet to fire.
func (a *approval) overdue(tx *store.Tx) bool {
	return a.open() && a.expiresAt != 0 && a.expiresAt <= tx.Now
}

// stage tells the open approvals of one plan apart.
type stage byte

const (
	undecided stage = iota + 1
	single
	standing
)

func (a *approval) planKey() store.Key {
	at := standing
	if a.status == contracts.GatePending {
		at = undecided
	} else if a.uses == 1 {
		at = single
	}
	return store.K().Str(a.hash).Byte(byte(at)).Uint(a.seq)
}

func (a *approval) statusKey() store.Key { return store.K().Str(string(a.status)).Uint(a.seq) }
func (a *approval) endKey() store.Key    { return store.K().Int(a.endedAt).Uint(a.seq) }

func (a *approval) expiry() timers.Timer {
	return timers.Timer{Due: a.expiresAt, Kind: timers.ApprovalExpiry, ID: a.id}
}

func (a *approval) save(tx *store.Tx) { approvals.Put(tx, keyOf(a.seq), a) }

// enter saves an approval that has a new status, with all that goes with that.
func (a *approval) enter(tx *store.Tx) {
	a.save(tx)
	byStatus.Put(tx, a.statusKey(), &store.Empty{})
	tx.WakeAll(waitKey(tx, a.id))
	tx.WakeAll(waitKey(tx, string(a.status)))
	if !a.open() {
		a.retain(tx)
		return
	}
	byPlan.Put(tx, a.planKey(), &store.Empty{})
	if a.count(tx, 1); a.expiresAt != 0 {
		a.expiry().Set(tx)
	}
}

// leave undoes enter for an open approval, before its status changes.
func (a *approval) leave(tx *store.Tx) {
	byStatus.Delete(tx, a.statusKey())
	byPlan.Delete(tx, a.planKey())
	if a.count(tx, -1); a.expiresAt != 0 {
		a.expiry().Cancel(tx)
	}
}

func (a *approval) count(tx *store.Tx, by int64) {
	y := tallies.Get(tx, nil)
	if y.open += by; a.status == contracts.GatePending {
		y.pending += by
	}
	tallies.Put(tx, nil, y)
	if a.status != contracts.GatePending {
		return
	}
	key := store.K().Tail(a.requester)
	if n := pending.GetOrZero(tx, key).N + by; n == 0 {
		pending.Delete(tx, key)
	} else {
		pending.Put(tx, key, &store.Count{N: n})
	}
}

// end gives an open approval its final status.
func (a *approval) end(tx *store.Tx, status contracts.GateStatus, by string) {
	a.leave(tx)
	a.status, a.endedAt, a.endedBy = status, tx.Now, by
	a.enter(tx)
}

// waitKey is for an approval's id, for a status, or with "" for any new approval.
func waitKey(tx *store.Tx, name string) store.WaitKey {
	return tx.Domain().WaitKey(store.Approvals, name)
}
