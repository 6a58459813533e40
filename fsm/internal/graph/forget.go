package graph

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

type removal struct {
	count int
	next  string
}

func (r *removal) Fields(c *store.Codec) {
	store.Int(c, 1, &r.count)
	store.String(c, 2, &r.next)
}

func (a *Area) forget(tx *store.Tx, c *ops.Call, in *contracts.ForgetRelations) (*removal, error) {
	p, err := placeOf(tx, in.After, in.Before)
	if err != nil {
		return nil, err
	}
	done, looks := new(removal), 0
	for e, r := range scan(tx, in.From, p.behind) {
		if looks++; looks > a.Limits.Looks || looks > 1 && tx.Busy() {
			done.next = p.String()
			break
		}
		if p.behind = e; among(in.Kinds, e) && (in.To == "" || in.To == e.to) && (in.Before.IsZero() || r.total().last <= p.moment) {
			relations.Delete(tx, e.key())
			done.count++
		}
	}
	if done.count > 0 {
		sizes.Put(tx, nil, &size{relations: sizes.Get(tx, nil).relations - int64(done.count)})
		ledger.Append(tx, contracts.LedgerGraphForgotten, c.Caller.Account, in.From,
			ops.Object{}.TextIfAny("to", in.To).Texts("kinds", in.Kinds).Time("before", p.moment).Number("forgotten", int64(done.count)))
	}
	return done, nil
}

func showForgotten(_ *store.Tx, _ *ops.Call, _ *contracts.ForgetRelations, done *removal) (*contracts.Forgotten, error) {
	return &contracts.Forgotten{Forgotten: done.count, Next: done.next}, nil
}
