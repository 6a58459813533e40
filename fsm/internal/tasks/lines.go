package tasks

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/bookings"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/roster"
	"github.com/moot/moot/fsm/internal/store"
)

// Negotiated tasks that are ready stand in lines: one for each type, taker and
// needs. The taker is the winner of the bidding, or anybody. A claim looks only at
// the first of each line, since it can take either all of a line or none.
var (
	lines     = store.DomainTable[store.Empty](store.TaskLines)  // by type, taker, digest of the needs, and rank
	lineHeads = store.DomainTable[lineHead](store.TaskLineHeads) // by type, taker and rank
)

type lineHead struct {
	needs   bookings.Needs
	line    string
	readyAt int64
}

func (h *lineHead) Fields(c *store.Codec) {
	h.needs.Fields(c)
	store.String(c, 10, &h.line)
	store.Int(c, 11, &h.readyAt)
}

func (b bidder) key(kind string) store.Key {
	return store.K().Str(kind).Str(b.account).Str(b.worker).Str(b.member)
}

func (d *deal) taker() (b bidder) {
	if len(d.winner) > 0 {
		b = d.winner[0].bidder
	}
	return b
}

func (t *task) line(d *deal) string { return string(d.taker().key(t.kind).Tail(d.needs.Digest())) }

// rank orders tasks as the plain queue does: by priority downwards, and number.
func (t *task) rank() string { return string(store.K().Int(-int64(t.priority)).Uint(t.seq)) }

func (t *task) joinLine(tx *store.Tx, d *deal) {
	line := t.line(d)
	first, _ := lines.First(tx, store.Key(line))
	lines.Insert(tx, store.Key(line+t.rank()), nothing)
	if d.listed = true; first == "" || t.rank() < string(first) {
		if first != "" {
			lineHeads.Delete(tx, d.taker().key(t.kind).Tail(string(first)))
		}
		lineHeads.Insert(tx, d.taker().key(t.kind).Tail(t.rank()), &lineHead{d.needs, line, d.readyAt})
	}
	t.callClaims(tx, d)
}

func (t *task) leaveLine(tx *store.Tx, d *deal, taken bool) {
	line := t.line(d)
	lines.Delete(tx, store.Key(line+t.rank()))
	d.listed = false
	next, _ := lines.First(tx, store.Key(line))
	if taken || next == "" {
		bookings.Unmark(tx, line)
	}
	if next == "" || t.rank() < string(next) {
		lineHeads.Delete(tx, d.taker().key(t.kind).Tail(t.rank()))
		if next != "" {
			readyAt := deals.Get(tx, store.Key(next[keySize:])).readyAt
			lineHeads.Insert(tx, d.taker().key(t.kind).Tail(string(next)), &lineHead{d.needs, line, readyAt})
		}
	}
	if taken && d.window == 0 {
		t.callClaims(tx, d)
	}
}

// callClaims wakes the claims that may take from the task's line. Which members
// have one waiting is known only to the leader, so that gets them in order.
func (t *task) callClaims(tx *store.Tx, d *deal) {
	if d.window != 0 {
		WakeClaims(tx, t.kind)
		return
	}
	if _, head := lineHeads.First(tx, bidder{}.key(t.kind)); head != nil {
		var keys []store.WaitKey
		for _, member := range bookings.LeastBooked(tx, &d.needs) {
			keys = append(keys, memberWaitKey(tx, t.kind, member))
		}
		tx.WakeInTurn(tx.Domain().WaitKey(store.TaskLines, t.kind), keys)
	}
}

func memberWaitKey(tx *store.Tx, kind, member string) store.WaitKey {
	return tx.Domain().WaitKey(store.TaskLineHeads, kind+"\x00"+member)
}

// waitKeys gives what a claim that got nothing waits for.
func waitKeys(tx *store.Tx, in *contracts.ClaimTasks) []store.WaitKey {
	keys := make([]store.WaitKey, 0, 2*len(in.Types)+2)
	for _, kind := range in.Types {
		if keys = append(keys, queueWaitKey(tx, kind)); in.Member != "" {
			keys = append(keys, memberWaitKey(tx, kind, in.Member))
		}
	}
	if in.Member != "" {
		keys = append(keys, roster.WaitKey(in.Member))
	}
	return keys
}

// Bookings gives those of the domain's claimed tasks. It is for audits.
func Bookings(tx *store.Tx) (held []bookings.Booking) {
	for l := range leases.All(tx) {
		if l.Kind == leases.OfTask {
			held = append(held, deals.GetOrZero(tx, store.Key(l.ID)).booking...)
		}
	}
	return held
}
