package tasks

import (
	"cmp"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// byOrigin has the tasks that subscriptions made, by the subscription's id, the
// state of the delivery, and number downwards.
var byOrigin = store.DomainTable[store.Empty](store.TasksByOrigin)

func (t *task) deliveryState(s state) contracts.DeliveryState {
	switch {
	case s == 0:
		return ""
	case s.unfinished():
		return contracts.DeliveryPending
	case s == canceled || t.status == contracts.ResultFailed:
		return contracts.DeliveryFailed
	default:
		return contracts.DeliveryDelivered
	}
}

func originKey(origin string, s contracts.DeliveryState) store.Key {
	return store.K().Str(origin).Str(string(s))
}

// reindex notes that a subscription's task is about to move to a state.
func (t *task) reindex(tx *store.Tx, to state) {
	was, now := t.deliveryState(t.state), t.deliveryState(to)
	if was != now && was != "" {
		byOrigin.Delete(tx, originKey(t.origin, was).Uint(^t.seq))
	}
	if was != now && now != "" {
		byOrigin.Insert(tx, originKey(t.origin, now).Uint(^t.seq), nothing)
	}
}

// Deliveries lists the tasks of the subscription with an id, newest first.
func Deliveries(tx *store.Tx, origin string, in *contracts.ListDeliveries) (*contracts.Page[contracts.Delivery], error) {
	below, _, err := parseCursor(in.After)
	if err != nil {
		return nil, err
	}
	states := []contracts.DeliveryState{contracts.DeliveryPending, contracts.DeliveryDelivered, contracts.DeliveryFailed}
	if in.State != "" {
		states = []contracts.DeliveryState{in.State}
	}
	next := func(s contracts.DeliveryState, below uint64) uint64 {
		for inverted := range numbers(byOrigin.After(tx, originKey(origin, s), store.Parts(keyOf(^below)))) {
			return ^inverted
		}
		return 0
	}
	heads := make([]uint64, len(states))
	for i, s := range states {
		heads[i] = next(s, cmp.Or(below, ^uint64(0)))
	}
	pager := ops.NewPager[contracts.Delivery](in.Limit)
	for seq := slices.Max(heads); seq != 0; seq = slices.Max(heads) {
		t := load(tx, seq)
		// A request is read whole, so its size counts although its payload is not shown.
		item := t.showDelivery(tx)
		if !pager.Add(item, cursor(seq), t.size()+ops.TextSize(item.LastError)) {
			break
		}
		i := slices.Index(heads, seq)
		heads[i] = next(states[i], seq)
	}
	return pager.Page(), nil
}

func (t *task) showDelivery(tx *store.Tx) contracts.Delivery {
	r := requests.Get(tx, keyOf(t.seq))
	out := contracts.Delivery{
		RequestID: t.id, Seq: r.eventSeq, EventType: r.eventType, State: t.deliveryState(t.state),
		Attempts: t.attempt, MaxAttempts: t.maxAttempts, LastError: t.lastFailure,
		CreatedAt: ops.Time(r.submittedAt), FinishedAt: ops.Time(t.finishedAt),
	}
	if t.delayed {
		out.NextAttemptAt = ops.Time(t.notBefore)
	}
	if t.status == contracts.ResultFailed {
		out.LastError = results.Get(tx, keyOf(t.seq)).reason
	}
	return out
}
