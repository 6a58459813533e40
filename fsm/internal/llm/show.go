package llm

import (
	"fmt"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/assets"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// usualPrompt is about what is reserved for a question on one small table.
const usualPrompt = 5000

func duration(micros int64) contracts.Duration {
	return contracts.Duration(time.Duration(micros) * time.Microsecond)
}

func (p *policy) show() *contracts.LLMPolicy {
	return &contracts.LLMPolicy{
		URL: p.url, Model: p.model, HasAPIKey: p.sealedKey != "", Egress: p.egress, MonthlyCap: contracts.CostOf(p.monthlyCap),
		InputPrice: contracts.CostOf(p.inputPrice), OutputPrice: contracts.CostOf(p.outputPrice),
		Timeout: duration(p.timeout), MaxTokens: p.maxTokens, Revision: p.revision, UpdatedBy: p.updatedBy, UpdatedAt: ops.Time(p.updatedAt),
	}
}

func (b *budget) show() contracts.LLMSpending {
	var reserved int64
	for _, r := range b.open {
		reserved += r.worstCase()
	}
	return contracts.LLMSpending{
		Month: b.month, Spent: contracts.CostOf(b.spent), Reserved: contracts.CostOf(reserved),
		Calls: b.calls, InputTokens: b.inputTokens, OutputTokens: b.outputTokens,
	}
}

func status(tx *store.Tx) *contracts.LLMStatus {
	p, b := policies.Get(tx, nil), currentBudget(tx)
	out := &contracts.LLMStatus{Spending: b.show(), Warnings: []string{}}
	if p == nil {
		return out
	}
	if out.Policy = p.show(); p.failure != "" {
		out.LastFailure = &contracts.LLMFailure{Time: ops.Time(p.failedAt), Reason: p.failure}
	}
	if tx.Now < p.pausedUntil {
		out.PausedUntil = ops.Time(p.pausedUntil)
	}
	if p.pricesAssumed {
		out.Warnings = append(out.Warnings, fmt.Sprintf(
			"a price was left out, so the cap counts %s for a million tokens in and %s out: give input_price and output_price",
			out.Policy.InputPrice, out.Policy.OutputPrice))
	}
	if p.inputPrice == 0 && p.outputPrice == 0 {
		out.Warnings = append(out.Warnings, "both prices are 0, so the cap is never reached: give the real ones, unless the model is free")
	}
	if !p.affords(b, usualPrompt) {
		out.Warnings = append(out.Warnings, "what is left of the cap this month is less than the worst case of a usual call: raise monthly_cap, or lower max_tokens")
	}
	return out
}

func get(tx *store.Tx, _ *ops.Call, _ *contracts.GetLLMPolicy) (*contracts.LLMStatus, error) {
	return status(tx), nil
}

func showChange[In any](tx *store.Tx, _ *ops.Call, _ *In, r *change) (*contracts.LLMStatus, error) {
	out := status(tx)
	if r.lostKey {
		out.Warnings = append(out.Warnings, "the url has changed, so the old API key was deleted: set the policy again with a key, if the new server needs one")
	}
	return out, nil
}

func open(tx *store.Tx, _ *ops.Call, _ *contracts.Empty) (*contracts.LLMAccess, error) {
	p := policies.Get(tx, nil)
	if p == nil {
		return &contracts.LLMAccess{}, nil
	}
	out := &contracts.LLMAccess{Policy: p.show(), SealedKey: p.sealedKey, Prompts: assets.Prompts(tx), Unavailable: p.obstacle(tx, currentBudget(tx), 1)}
	if tx.Now < p.slowUntil {
		out.SlowerThan = duration(p.slowerThan)
	}
	return out, nil
}

func showReservation(_ *store.Tx, _ *ops.Call, _ *contracts.ReserveLLMCall, id *store.Count) (*contracts.LLMReservation, error) {
	return &contracts.LLMReservation{ID: uint64(id.N)}, nil
}
