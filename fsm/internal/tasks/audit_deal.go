package tasks

import (
	"errors"
	"fmt"

	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// deal checks a task's rows of negotiation. need counts a row that should be there.
func (a *audit) deal(t *task, need func(name string, wanted, present bool)) error {
	tx, d := a.tx, t.deal(a.tx)
	if need("deal", t.negotiated, d != nil); d == nil {
		return nil
	}
	ready, auctioned := t.state == queued && t.blockers == 0 && !t.delayed, d.window != 0
	first, _ := lines.First(tx, store.Key(t.line(d)))
	head := lineHeads.Get(tx, d.taker().key(t.kind).Tail(t.rank()))
	need("line", ready, d.listed && lines.Get(tx, store.Key(t.line(d)+t.rank())) != nil)
	need("line head", string(first) == t.rank(), head != nil && head.line == t.line(d) && head.readyAt == d.readyAt)
	need("open", t.state == bidding, openForBids.GetOrZero(tx, t.openKey(d)).seq == t.seq)
	need("booking", t.state == claimed && !d.needs.None(), len(d.booking) == 1)
	need("auction timer", d.due != 0, t.timer(timers.TaskAuction, d.due).IsSet(tx))
	if t.state.unfinished() {
		a.needs[string(t.needCountKey(d))]++
	}
	switch {
	case auctioned && (ready || t.state == claimed) && len(d.winner) != 1, t.state == bidding && len(d.winner) > 0:
		return errors.New("its winner does not go with its state")
	case auctioned && t.state == claimed && t.holder != d.taker().account:
		return errors.New("its holder is not its winner")
	case d.due == 0 && (auctioned && ready || t.state == bidding && len(d.bids) > 0):
		return errors.New("no timer moves its auction on")
	}
	return nil
}

func (a *audit) needCounts() error {
	distinct := map[string]int{}
	for key, n := range needCounts.Scan(a.tx, nil) {
		if n.N != a.needs[string(key)] {
			return fmt.Errorf("%d tasks are counted for the needs %q, not %d", n.N, key, a.needs[string(key)])
		}
		distinct[key.Str()]++
	}
	a.rows["needs"] = len(a.needs)
	flagged := 0
	for kind, use := range typesClaimed.Scan(a.tx, nil) {
		if flagged += use.distinctNeeds; use.distinctNeeds != distinct[kind.Tail()] {
			return fmt.Errorf("type %q counts %d different needs, not %d", kind, use.distinctNeeds, distinct[kind.Tail()])
		}
	}
	if flagged != len(a.needs) {
		return errors.New("a type has negotiated tasks, and its claims would not look for them")
	}
	return nil
}
