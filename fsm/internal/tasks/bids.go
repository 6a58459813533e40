package tasks

import (
	"slices"
	"strconv"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/bookings"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/reputation"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/terms"
)

// openForBids has the tasks that are bidding, by type and opening. Openings rise within
// a domain, so a worker that remembers the last one misses none.
var openForBids = store.DomainTable[number](store.TasksOpenForBids)

type bidder struct{ account, worker, member string }

type bid struct {
	bidder
	cost contracts.Cost
}

func (b *bid) Fields(c *store.Codec) {
	store.String(c, 1, &b.account)
	store.String(c, 2, &b.worker)
	store.String(c, 3, &b.member)
	store.String(c, 4, &b.cost)
}

func (t *task) openKey(d *deal) store.Key { return store.K().Str(t.kind).Int(d.opening) }

func openWaitKey(tx *store.Tx, kind string) store.WaitKey {
	return tx.Domain().WaitKey(store.TasksOpenForBids, kind)
}

func (t *task) openBidding(tx *store.Tx) {
	d, y := t.deal(tx), tallies.GetOrZero(tx, nil)
	// The time keeps openings rising through a restore.
	y.lastOpening = max(y.lastOpening+1, tx.Now)
	tallies.Put(tx, nil, y)
	d.round, d.opening = d.round+1, y.lastOpening
	openForBids.Insert(tx, t.openKey(d), &number{t.seq})
	t.setDue(tx, d, tx.Now+d.window)
	t.saveDeal(tx, d)
	t.emit(tx, contracts.EventTaskBidding.Name(), "")
	tx.WakeAllOnce(openWaitKey(tx, t.kind))
}

func placeBid(tx *store.Tx, c *ops.Call, in *contracts.PlaceBid) (*store.Count, error) {
	t, err := find(tx, c, "request_id", in.RequestID)
	if err != nil {
		return nil, err
	}
	if err := reputation.Admit(tx, c.Caller.Account); err != nil {
		return nil, err
	}
	if err := terms.Request(t.kind).Receive(tx, c); err != nil {
		return nil, err
	}
	if t.state != bidding {
		return nil, contracts.ErrConflict.Errorf("task %q is %s, and not open for bids: task.biddable gives those that are", t.id, stateNames[t.state])
	}
	d, b := t.deal(tx), bid{bidder{c.Caller.Account, in.Worker, in.Member}, in.Cost}
	if err := d.checkMember(tx, t.id, in.Member); err != nil {
		return nil, err
	}
	d.bids = append(slices.DeleteFunc(d.bids, func(other bid) bool { return other.bidder == b.bidder }), b)
	if len(d.bids) > contracts.MaxBids {
		if sortBids(tx, d.bids); d.bids[contracts.MaxBids] == b {
			return nil, contracts.ErrConflict.Errorf("task %q has %d better bids, and keeps no more: bid less, or leave it", t.id, contracts.MaxBids)
		}
		d.bids = d.bids[:contracts.MaxBids]
	}
	if d.due == 0 {
		t.setDue(tx, d, tx.Now+d.window)
	}
	t.saveDeal(tx, d)
	return &store.Count{N: d.due}, nil
}

// checkMember refuses a bid that its bidder could never collect. One that names
// no member is collected on any that meets the needs.
func (d *deal) checkMember(tx *store.Tx, id, member string) error {
	if d.needs.None() || member == "" {
		return nil
	}
	m, err := bookings.Find(tx, member)
	if err == nil && !m.Suits(&d.needs) {
		return contracts.ErrConflict.Errorf("task %q cannot run there, since %s: leave it to another member", id, m.Lacks(&d.needs))
	}
	return err
}

func showBid(_ *store.Tx, _ *ops.Call, in *contracts.PlaceBid, due *store.Count) (*contracts.BidPlaced, error) {
	return &contracts.BidPlaced{RequestID: in.RequestID, ClosesAt: ops.Time(due.N)}, nil
}

func biddable(tx *store.Tx, c *ops.Call, in *contracts.ListBiddable) (*contracts.Biddable, error) {
	start, _, err := parseCursor(in.After)
	if err != nil {
		return nil, err
	}
	if err := mayReceive(tx, c, &contracts.ClaimTasks{Types: in.Types}); err != nil {
		return nil, err
	}
	out, after, size := &contracts.Biddable{Items: []contracts.Task{}}, int64(start), 0
	for range in.Limit {
		t, opening := nextOpen(tx, in.Types, after)
		if t == nil {
			break
		}
		if size += t.size(); size > contracts.MaxPageBytes && len(out.Items) > 0 {
			break
		}
		after = opening
		d := t.deal(tx)
		if in.Member == "" && !d.needs.None() { // a worker on no member could not claim it
			continue
		}
		if refused := contracts.AsError(d.checkMember(tx, t.id, in.Member)); refused == nil {
			task, _ := t.show(tx, c)
			out.Items = append(out.Items, task)
		} else if refused.Code == contracts.ErrNotFound {
			return nil, refused
		}
	}
	out.Position = strconv.FormatInt(after, 10)
	if more, _ := nextOpen(tx, in.Types, after); more != nil {
		out.Next = out.Position
	} else if len(out.Items) == 0 {
		for _, kind := range in.Types {
			c.WaitOn = append(c.WaitOn, openWaitKey(tx, kind))
		}
	}
	return out, nil
}

// nextOpen gives the task of these types that opened next, or nil.
func nextOpen(tx *store.Tx, kinds []string, after int64) (t *task, opening int64) {
	var seq uint64
	for _, kind := range kinds {
		for key, n := range openForBids.After(tx, store.K().Str(kind), store.Parts(store.K().Int(after))) {
			if at := key.Int(); seq == 0 || at < opening {
				seq, opening = n.seq, at
			}
			break
		}
	}
	return load(tx, seq), opening
}
