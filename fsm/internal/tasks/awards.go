package tasks

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/bookings"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/reputation"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/terms"
)

const collectWithin = int64(contracts.CollectWithin / time.Microsecond)

// Why a winner lost its award, as the ledger has it.
const (
	notCollected = "not_collected"
	leaseExpired = "lease_expired"
	released     = "released"
	failed       = "failed"
)

func scoreOf(tx *store.Tx, b bid) int64 { return reputation.Score(tx, reputation.Account(b.account)) }

// sortBids puts the best first. The order of arrival plays no part.
func sortBids(tx *store.Tx, bids []bid) {
	slices.SortFunc(bids, func(a, b bid) int {
		if order := a.cost.Compare(b.cost); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(scoreOf(tx, b), scoreOf(tx, a)),
			strings.Compare(a.account, b.account), strings.Compare(a.member, b.member), strings.Compare(a.worker, b.worker))
	})
}

// stillGood reports whether the bid would be accepted now.
func (t *task) stillGood(tx *store.Tx, d *deal, b bid) bool {
	p, err := access.ActAs(tx, b.account)
	return err == nil && p.May(contracts.MayCoordinate) && terms.Request(t.kind).Reaches(tx, &p) &&
		reputation.Admit(tx, b.account) == nil && d.checkMember(tx, t.id, b.member) == nil
}

// award makes the best bid the winner, if one is left. The caller saves d.
func (t *task) award(tx *store.Tx, d *deal) bool {
	var void []bid
	d.bids = slices.DeleteFunc(d.bids, func(b bid) bool {
		good := t.stillGood(tx, d, b)
		if !good {
			void = append(void, b)
		}
		return !good
	})
	if len(d.bids) == 0 {
		return false
	}
	sortBids(tx, d.bids)
	d.winner, d.bids = d.bids[:1], d.bids[1:]
	detail := ops.Object{}.Text("request_type", t.kind).Number("round", int64(d.round)).TextIfAny("previous_winner", d.ousted).
		JSON("winner", recordBid(tx, d.winner[0])).JSON("losing_bids", recordBids(tx, d.bids))
	if len(void) > 0 {
		detail = detail.JSON("void_bids", recordBids(tx, void))
	}
	ledger.Append(tx, contracts.LedgerAward, "", t.id, detail)
	d.ousted = ""
	t.emit(tx, contracts.EventTaskAwarded.Name(), d.winner[0].account)
	return true
}

func recordBid(tx *store.Tx, b bid) string {
	return ops.Object{}.Text("account", b.account).TextIfAny("worker", b.worker).TextIfAny("member", b.member).
		JSON("cost", string(b.cost)).Number("reputation", scoreOf(tx, b)).String()
}

func recordBids(tx *store.Tx, bids []bid) string {
	var texts []string
	for _, b := range bids {
		texts = append(texts, recordBid(tx, b))
	}
	return "[" + strings.Join(texts, ",") + "]"
}

// oust takes the award from the winner of a task that is in no line, so that the
// next bidder gets it when it is ready again.
func (t *task) oust(tx *store.Tx, why string) {
	if !t.negotiated {
		return
	}
	if d := t.deal(tx); len(d.winner) > 0 {
		d.winner, d.ousted = nil, why
		t.saveDeal(tx, d)
	}
}

// AuctionDue is the callback of timers.TaskAuction. Without a bid the task stays
// open with no timer, so an idle swarm writes nothing.
func AuctionDue(tx *store.Tx, id string) {
	t := load(tx, seqOf(id))
	if t == nil || !t.negotiated {
		return
	}
	d := t.deal(tx)
	if d.due == 0 || d.due > tx.Now {
		return
	}
	t.setDue(tx, d, 0)
	switch back := min(tx.Since, tx.Now); {
	case t.state == bidding:
		awarded := t.award(tx, d)
		if t.saveDeal(tx, d); awarded {
			t.move(tx, queued)
		}
	case !d.graced && back+collectWithin > tx.Now:
		d.graced = true
		t.setDue(tx, d, back+collectWithin)
		t.saveDeal(tx, d)
	case t.awaitsRoom(tx, d):
		t.setDue(tx, d, tx.Now+collectWithin)
		t.saveDeal(tx, d)
	default:
		t.leaveLine(tx, d, false)
		t.saveDeal(tx, d)
		t.oust(tx, notCollected)
		t.offer(tx)
	}
}

// awaitsRoom reports that the winner is asking for the task, and its member is
// being cleared for it, while no other bidder could start it now.
func (t *task) awaitsRoom(tx *store.Tx, d *deal) (waits bool) {
	for _, m := range bookings.Members(tx) {
		if m.Name == d.taker().member || d.taker().member == "" && m.Earmarked(tx, t.line(d)) {
			waits = m.Earmarked(tx, t.line(d))
		} else if m.Suits(&d.needs) && m.HasRoom(tx, &d.needs, "") && slices.ContainsFunc(d.bids, func(b bid) bool { return b.member == m.Name || b.member == "" }) {
			return false
		}
	}
	return waits
}
