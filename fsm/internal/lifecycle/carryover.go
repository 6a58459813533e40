package lifecycle

import (
	"fmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/knowledge"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

var (
	choices  = store.DomainTable[choice](store.CarryoverChoice)    // one row, once an admin has chosen
	outcomes = store.DomainTable[outcome](store.CarryoverOutcomes) // of the chosen source's items, by key
)

type choice struct {
	source   uint64 // zero for none
	by       string
	matched  bool
	restored int64
}

func (ch *choice) Fields(c *store.Codec) {
	store.Uint(c, 1, &ch.source)
	store.String(c, 2, &ch.by)
	store.Bool(c, 3, &ch.matched)
	store.Int(c, 4, &ch.restored)
}

type outcome struct {
	status contracts.CarryoverStatus
	reason string
}

func (o *outcome) Fields(c *store.Codec) {
	store.String(c, 1, &o.status)
	store.Remark(c, 2, &o.reason)
}

func outcomeOf(tx *store.Tx, key string) *outcome {
	if o := outcomes.Get(tx, store.K().Tail(key)); o != nil {
		return o
	}
	return &outcome{status: contracts.CarryoverWaiting}
}

func matchWaitKey(tx *store.Tx) store.WaitKey { return tx.Domain().WaitKey(store.CarryoverChoice, "") }

func choose(tx *store.Tx, c *ops.Call, in *contracts.ChooseCarryover) (*store.Empty, error) {
	ch, err := &choice{by: c.Caller.Account, matched: true}, unlimited(&c.Caller)
	if err == nil && in.Source != contracts.NoCarryover {
		ch.matched = false
		ch.source, err = findSource(tx, in.Source)
	}
	if err != nil {
		return nil, err
	}
	name := sourceName(ch.source)
	choices.Put(tx, nil, ch)
	outcomes.Drop(tx, nil)
	tx.WakeAll(matchWaitKey(tx))
	ledger.Append(tx, contracts.LedgerCarryoverChosen, ch.by, name, nil)
	if !ch.matched {
		tx.Emit(store.Event{Type: contracts.EventCarryoverReady.Name(), Subject: name, Principal: ch.by, TraceID: c.Trace.TraceID()})
	}
	return &store.Empty{}, nil
}

func awaitMatch(tx *store.Tx, _ *store.Empty) []store.WaitKey {
	if ch := choices.Get(tx, nil); ch != nil && !ch.matched {
		return []store.WaitKey{matchWaitKey(tx), resetWaitKey(tx)}
	}
	return nil
}

func showChosen(tx *store.Tx, c *ops.Call, _ *contracts.ChooseCarryover, _ *store.Empty) (*contracts.CarryoverSources, error) {
	return listSources(tx, c, nil)
}

func listPending(tx *store.Tx, c *ops.Call, in *contracts.ListPendingCarryover) (*contracts.Page[contracts.CarriedItem], error) {
	pager, ch := ops.NewPager[contracts.CarriedItem](in.Limit), choices.GetOrZero(tx, nil)
	if ch.source == 0 || !c.Caller.Learns() || ch.restored == sources.GetOrZero(tx, store.K().Uint(ch.source)).items {
		return pager.Page(), nil
	}
	for key, it := range carried.After(tx, carriedKey(ch.source, ""), store.Parts(in.After)) {
		// Only a built-in agent sees the cursor, which may name a hidden item.
		if o := outcomeOf(tx, key.Tail()); o.status != contracts.CarryoverWaiting || !c.Caller.Sees(it.label) {
			if !pager.Skip(key.Tail()) {
				break
			}
		} else if out, size := it.show(ch.source, key.Tail(), o); !pager.Add(out, out.Key, size) {
			break
		}
	}
	return pager.Page(), nil
}

// settle takes the value from the source and the tier from the admin's choice, so
// the agent decides only whether an item fits.
func settle(tx *store.Tx, c *ops.Call, in *contracts.SettleCarryover) (*store.Empty, error) {
	ch := choices.GetOrZero(tx, nil)
	if ch.source == 0 || sourceName(ch.source) != in.Source {
		return &store.Empty{}, nil
	}
	if in.Key == "" {
		ch.matched = true
		choices.Put(tx, nil, ch)
		tx.WakeAll(matchWaitKey(tx))
		return &store.Empty{}, nil
	}
	it, o := carried.Get(tx, carriedKey(ch.source, in.Key)), outcomeOf(tx, in.Key)
	switch {
	case it == nil || !c.Caller.Learns() || !c.Caller.Sees(in.DataTypes.With(it.label)):
		return nil, contracts.ErrDenied.Errorf("%q is no item that this task may bring back: give one from carryover.pending", in.Key)
	case o.status != contracts.CarryoverWaiting:
		return &store.Empty{}, nil
	}
	if o.reason = in.Misfit; in.Misfit == "" {
		if err := ch.bringBack(tx, c, knowledge.Standing{Key: in.Key, Value: it.value, Label: in.DataTypes.With(it.label)}, o); err != nil {
			return nil, err
		}
	}
	outcomes.Put(tx, store.K().Tail(in.Key), o)
	return &store.Empty{}, nil
}

func (ch *choice) bringBack(tx *store.Tx, c *ops.Call, item knowledge.Standing, o *outcome) error {
	back, err := knowledge.BringBack(tx, c, item, ch.by, fmt.Sprintf("carried over from %s", sourceName(ch.source)))
	if !back {
		*o = outcome{contracts.CarryoverSuperseded, "people have judged this key since the reset, and that holds"}
		return err
	}
	o.status = contracts.CarryoverRestored
	ch.restored++
	choices.Put(tx, nil, ch)
	return nil
}
