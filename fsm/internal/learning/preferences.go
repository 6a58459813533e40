package learning

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
)

var preferences = store.DomainTable[preference](store.Preferences) // by account and id

type preference struct {
	words, question, option string
	at                      int64
	label                   contracts.DataTypes // since an account may be limited later
}

func (p *preference) Fields(c *store.Codec) {
	store.String(c, 1, &p.words)
	store.String(c, 2, &p.question)
	store.String(c, 3, &p.option)
	store.Int(c, 4, &p.at)
	store.Strings(c, 5, (*[]string)(&p.label))
}

func of(account string) store.Key { return store.K().Str(account) }

func remember(tx *store.Tx, q *tasks.Asked, p contracts.Preference) {
	preferences.Put(tx, of(q.Requester).Tail(p.ID), &preference{p.Words, p.Question, p.Option, tx.Now, q.Label})
	oldest, at, held := "", tx.Now, 0
	for id, other := range preferences.Scan(tx, of(q.Requester)) {
		if held++; id.Tail() != p.ID && (oldest == "" || other.at < at) {
			oldest, at = id.Tail(), other.at
		}
	}
	if held > contracts.MaxPreferences {
		preferences.Delete(tx, of(q.Requester).Tail(oldest))
	}
}

func listPreferences(tx *store.Tx, c *ops.Call, in *contracts.ListPreferences) (*contracts.Page[contracts.Preference], error) {
	account, pager := c.Caller.Account, ops.NewPager[contracts.Preference](in.Limit)
	if c.Caller.Under != nil {
		account = tasks.Held(tx, c).Requester
	}
	for id, p := range preferences.After(tx, of(account), store.Parts(in.After)) {
		item := contracts.Preference{ID: id.Tail(), Words: p.words, Question: p.question, Option: p.option, ChosenAt: ops.Time(p.at)}
		if c.Caller.Sees(p.label) && !pager.Add(item, item.ID, 256+ops.TextSize(p.words, p.question, p.option)) {
			break
		}
	}
	return pager.Page(), nil
}

func forget(tx *store.Tx, c *ops.Call, in *contracts.ForgetPreference) (*store.Count, error) {
	forgotten := &store.Count{}
	for id := range preferences.Scan(tx, of(c.Caller.Account)) {
		if in.Every || id.Tail() == in.ID {
			preferences.Delete(tx, of(c.Caller.Account).Tail(id.Tail()))
			forgotten.N++
		}
	}
	return forgotten, nil
}

func showForgotten(_ *store.Tx, _ *ops.Call, _ *contracts.ForgetPreference, n *store.Count) (*contracts.ForgottenChoices, error) {
	return &contracts.ForgottenChoices{Forgotten: int(n.N)}, nil
}
