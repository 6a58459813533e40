// Package llm keeps a domain's policy for a language model, and its spending.
//
// What is spent in a month never passes the cap that held when each call began.
// The API key is here only as the node that took it sealed it.
//
// The package makes no compatibility promise.
package llm

import (
	"cmp"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

var policies = store.DomainTable[policy](store.LLMPolicies) // one row, or none

// Register adds the area's operations.
func Register(r *ops.Registry) {
	ops.Write(r, contracts.LLMSetPolicy, set, showChange[contracts.SetLLMPolicy])
	ops.Write(r, contracts.LLMClearPolicy, remove, showChange[contracts.Empty])
	ops.Read(r, contracts.LLMGetPolicy, get)
	ops.Read(r, contracts.LLMOpen, open)
	ops.Write(r, contracts.LLMReserve, reserve, showReservation)
	ops.Write(r, contracts.LLMSettle, settle, ops.NoAnswer)
}

// terms are what an admin chooses. Money is in millionths.
type terms struct {
	url, model, sealedKey   string
	egress                  contracts.Egress
	monthlyCap              int64
	inputPrice, outputPrice int64 // of a million tokens
	pricesAssumed           bool
	timeout                 int64
	maxTokens               int
}

type policy struct {
	terms
	revision  uint64
	updatedBy string
	updatedAt int64

	failures              int // in a row
	failedAt, pausedUntil int64
	failure               string
	slowerThan, slowUntil int64
}

func (p *policy) Fields(c *store.Codec) {
	store.String(c, 1, &p.url)
	store.String(c, 2, &p.model)
	store.String(c, 3, &p.sealedKey)
	store.String(c, 4, &p.egress)
	store.Int(c, 5, &p.monthlyCap)
	store.Int(c, 6, &p.inputPrice)
	store.Int(c, 7, &p.outputPrice)
	store.Bool(c, 8, &p.pricesAssumed)
	store.Int(c, 9, &p.timeout)
	store.Int(c, 10, &p.maxTokens)
	store.Uint(c, 11, &p.revision)
	store.String(c, 12, &p.updatedBy)
	store.Int(c, 13, &p.updatedAt)
	store.Int(c, 14, &p.failures)
	store.Int(c, 15, &p.failedAt)
	store.Int(c, 16, &p.pausedUntil)
	store.String(c, 17, &p.failure)
	store.Int(c, 18, &p.slowerThan)
	store.Int(c, 19, &p.slowUntil)
}

// change is the receipt of a change.
type change struct{ lostKey bool }

func (r *change) Fields(c *store.Codec) { store.Bool(c, 1, &r.lostKey) }

func termsOf(in *contracts.SetLLMPolicy) terms {
	money := func(amount contracts.Cost) int64 {
		n, _ := amount.Millionths() // checked on its way in
		return n
	}
	return terms{
		url: in.URL, model: in.Model, sealedKey: in.APIKey, egress: in.Egress, monthlyCap: money(in.MonthlyCap),
		inputPrice:    money(cmp.Or(in.InputPrice, contracts.DefaultLLMInputPrice)),
		outputPrice:   money(cmp.Or(in.OutputPrice, contracts.DefaultLLMOutputPrice)),
		pricesAssumed: in.InputPrice == "" || in.OutputPrice == "",
		timeout:       ops.Micros(in.Timeout), maxTokens: in.MaxTokens,
	}
}

// set also ends a pause, so that an admin who has mended the model need not wait.
func set(tx *store.Tx, c *ops.Call, in *contracts.SetLLMPolicy) (*change, error) {
	old, to, key := policies.GetOrZero(tx, nil), termsOf(in), "new"
	if to.sealedKey == "" && !in.DropAPIKey && to.url == old.url {
		to.sealedKey = old.sealedKey
	}
	if to == old.terms {
		old.failures, old.pausedUntil, old.slowUntil = 0, 0, 0
		policies.Put(tx, nil, old)
		return &change{}, nil
	}
	switch to.sealedKey {
	case "":
		key = "none"
	case old.sealedKey:
		key = "kept"
	}
	b := currentBudget(tx)
	b.revisions++
	budgets.Put(tx, nil, b)
	policies.Put(tx, nil, &policy{terms: to, revision: b.revisions, updatedBy: c.Caller.Account, updatedAt: tx.Now})
	ledger.Append(tx, contracts.LedgerLLMPolicySet, c.Caller.Account, access.Settings(tx).Name, to.detail().Text("api_key", key))
	return &change{lostKey: old.sealedKey != "" && to.sealedKey == "" && !in.DropAPIKey}, nil
}

func remove(tx *store.Tx, c *ops.Call, _ *contracts.Empty) (*change, error) {
	if policies.Get(tx, nil) != nil {
		policies.Delete(tx, nil)
		ledger.Append(tx, contracts.LedgerLLMPolicyCleared, c.Caller.Account, access.Settings(tx).Name, nil)
	}
	return &change{}, nil
}

// detail is for the ledger, which every role reads.
func (t *terms) detail() ops.Object {
	return ops.Object{}.Text("host", ops.HostOf(t.url)).Text("model", t.model).Text("egress", string(t.egress)).
		JSON("monthly_cap", string(contracts.CostOf(t.monthlyCap))).
		JSON("input_price", string(contracts.CostOf(t.inputPrice))).JSON("output_price", string(contracts.CostOf(t.outputPrice))).
		Text("timeout", duration(t.timeout).String()).Number("max_tokens", int64(t.maxTokens))
}
