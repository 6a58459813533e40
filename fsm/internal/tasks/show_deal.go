package tasks

import (
	"fmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/bookings"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// auctionSize bounds a task's auction and its why_unclaimed as JSON.
const auctionSize = 8000

func (t *task) showDeal(tx *store.Tx, out *contracts.Task) {
	d := t.deal(tx)
	out.Needs = d.needs.Show()
	for _, b := range d.booking {
		out.Units = b.Numbers()
	}
	if t.state == queued || t.state == bidding {
		out.WhyUnclaimed = t.whyUnclaimed(tx, d)
	}
	if d.window == 0 {
		return
	}
	out.Auction = &contracts.Auction{Round: d.round, Bids: len(d.bids)}
	if t.state == bidding {
		out.Auction.ClosesAt = ops.Time(d.due)
	}
	for _, b := range d.winner {
		out.Auction.Award = &contracts.Award{Account: b.account, Worker: b.worker, Member: b.member, Cost: ops.JSON(string(b.cost)), CollectBy: ops.Time(d.due)}
	}
}

func (t *task) whyUnclaimed(tx *store.Tx, d *deal) string {
	why, never := d.hindrance(tx)
	switch {
	case never:
		return why
	case t.state == bidding && d.due == 0:
		return `nobody has bid: start a worker with "moot work --bid", or call task.bid`
	case !d.listed:
		return ""
	case d.window != 0:
		return fmt.Sprintf("it is awarded to %q, who has yet to collect it with task.claim", d.taker().account)
	}
	return why
}

func (d *deal) hindrance(tx *store.Tx) (why string, never bool) {
	if d.needs.None() {
		return "", false
	}
	return bookings.Hindrance(tx, &d.needs)
}

// dealWarnings tells a submitter that its task can never run as the swarm is now.
func (t *task) dealWarnings(tx *store.Tx) []string {
	if t.negotiated && t.state.unfinished() && t.state != claimed {
		if why, never := t.deal(tx).hindrance(tx); never {
			return []string{why}
		}
	}
	return nil
}
