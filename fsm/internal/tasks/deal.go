package tasks

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/bookings"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// A task with needs or bidding is negotiated. All that only such a task has is
// in its deal and in tables of their own, so that other tasks pay nothing.
var (
	deals      = store.DomainTable[deal](store.TaskDeals)             // by number
	needCounts = store.DomainTable[store.Count](store.TaskNeedCounts) // by type and digest: the unfinished tasks
)

type deal struct {
	needs   bookings.Needs
	readyAt int64              // since when it could have been claimed, or bid on
	listed  bool               // in a line
	booking []bookings.Booking // one while it is claimed, if it has needs

	window  int64 // zero without bidding
	round   int
	opening int64 // its key among the open ones, while it is bidding
	bids    []bid
	winner  []bid  // at most one
	ousted  string // why the last winner is none any more, until the next award
	due     int64  // when bidding closes, or the winner has to have collected
	graced  bool   // the winner has had more time, since the swarm was away
}

func (d *deal) Fields(c *store.Codec) {
	d.needs.Fields(c)
	store.Int(c, 10, &d.readyAt)
	store.Bool(c, 11, &d.listed)
	store.List(c, 12, &d.booking)
	store.Int(c, 13, &d.window)
	store.Int(c, 14, &d.round)
	store.Int(c, 15, &d.opening)
	store.List(c, 16, &d.bids)
	store.List(c, 17, &d.winner)
	store.String(c, 18, &d.ousted)
	store.Int(c, 19, &d.due)
	store.Bool(c, 20, &d.graced)
}

func (t *task) deal(tx *store.Tx) *deal { return deals.Get(tx, keyOf(t.seq)) }

func (t *task) saveDeal(tx *store.Tx, d *deal) { deals.Put(tx, keyOf(t.seq), d) }

// setDue moves the deal's timer, or with zero removes it. The caller saves d.
func (t *task) setDue(tx *store.Tx, d *deal, due int64) {
	if d.due != 0 {
		t.timer(timers.TaskAuction, d.due).Cancel(tx)
	}
	if d.due = due; due != 0 {
		t.timer(timers.TaskAuction, due).Set(tx)
	}
}

// typeUse is the row of typesClaimed. It is empty, and so need not be decoded,
// for a type that has been claimed and has no unfinished negotiated task.
type typeUse struct {
	unclaimed     bool
	distinctNeeds int
}

func (u *typeUse) Fields(c *store.Codec) {
	store.Bool(c, 1, &u.unclaimed)
	store.Int(c, 2, &u.distinctNeeds)
}

func useOf(tx *store.Tx, kind string) typeUse {
	key := store.K().Tail(kind)
	if size, ok := typesClaimed.Size(tx, key); size == 0 {
		return typeUse{unclaimed: !ok}
	}
	return *typesClaimed.Get(tx, key)
}

func (u typeUse) save(tx *store.Tx, kind string) {
	if u == (typeUse{unclaimed: true}) {
		typesClaimed.Delete(tx, store.K().Tail(kind))
	} else {
		typesClaimed.Put(tx, store.K().Tail(kind), &u)
	}
}

// negotiate gives a new task its deal, if it asks for one.
func (t *task) negotiate(tx *store.Tx, in *contracts.SubmitTask, window int64) error {
	if in.Needs == nil && window == 0 {
		return nil
	}
	if t.builtin {
		return contracts.ErrInvalid.Errorf("the request type %q is moot's own, and runs inside the nodes: leave out needs and bidding", t.kind)
	}
	d := &deal{needs: bookings.NeedsOf(in.Needs), window: window}
	t.negotiated = true
	t.requestSize += d.needs.Size() + auctionSize
	t.saveDeal(tx, d)
	return t.checkDistinctNeeds(tx)
}

func (t *task) needCountKey(d *deal) store.Key { return store.K().Str(t.kind).Tail(d.needs.Digest()) }

// checkDistinctNeeds bounds the lines that a claim may have to look at.
func (t *task) checkDistinctNeeds(tx *store.Tx) error {
	if !t.negotiated || useOf(tx, t.kind).distinctNeeds < contracts.MaxDistinctNeeds || needCounts.Get(tx, t.needCountKey(t.deal(tx))) != nil {
		return nil
	}
	return contracts.ErrOverloaded.Errorf("the unfinished tasks of type %q have %d different needs, which is the limit: round the amounts, so that more are alike, or let some finish",
		t.kind, contracts.MaxDistinctNeeds)
}

// countDeal notes that a negotiated task starts or stops being unfinished.
func (t *task) countDeal(tx *store.Tx, unfinished bool) {
	d, by := t.deal(tx), 1
	if !unfinished {
		by = -1
	} else if d.round > 0 || d.readyAt != 0 { // task.retry starts afresh
		d.bids, d.winner, d.ousted, d.readyAt = nil, nil, "", 0
		t.saveDeal(tx, d)
	}
	n := needCounts.GetOrZero(tx, t.needCountKey(d))
	first := n.N == 0
	if n.N += int64(by); n.N == 0 {
		needCounts.Delete(tx, t.needCountKey(d))
	} else {
		needCounts.Put(tx, t.needCountKey(d), n)
	}
	if first || n.N == 0 {
		use := useOf(tx, t.kind)
		use.distinctNeeds += by
		use.save(tx, t.kind)
	}
}

// offer is enqueue for a negotiated task that is ready. It may move the task on to bidding.
func (t *task) offer(tx *store.Tx) {
	d := t.deal(tx)
	if d.readyAt == 0 {
		d.readyAt = tx.Now
	}
	if d.window != 0 && len(d.winner) == 0 && !t.award(tx, d) {
		t.saveDeal(tx, d)
		t.move(tx, bidding)
		return
	}
	if d.window != 0 {
		d.graced = false
		t.setDue(tx, d, tx.Now+collectWithin)
	}
	t.joinLine(tx, d)
	t.saveDeal(tx, d)
}

// withdraw gives up what a negotiated task has in the state that it is leaving.
// No way out of claimed passes it by, so capacity is always freed.
func (t *task) withdraw(tx *store.Tx, taken bool) {
	d := t.deal(tx)
	t.setDue(tx, d, 0)
	if d.listed {
		t.leaveLine(tx, d, taken)
	}
	if d.opening != 0 {
		openForBids.Delete(tx, t.openKey(d))
		d.opening = 0
	}
	if t.state == claimed {
		for _, b := range d.booking {
			b.Free(tx)
		}
		d.booking, d.readyAt = nil, 0
	}
	t.saveDeal(tx, d)
}
