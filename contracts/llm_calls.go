package contracts

import "cmp"

// The operations by which built-in agents keep to a model's policy on every node.
// A call is paid for before it is made, at its worst case, and settled afterwards.
var (
	LLMOpen = grant(declare[Empty, LLMAccess]("llm.open", read, MayBeBuiltin,
		"Read how to reach the model, and whether it may be called now."), AgentDialogue)
	LLMReserve = grant(declare[ReserveLLMCall, LLMReservation]("llm.reserve", write, MayBeBuiltin,
		"Count the worst case of one call as spent, if the cap allows it."), AgentDialogue)
	LLMSettle = grant(declare[SettleLLMCall, Empty]("llm.settle", write|shrinks, MayBeBuiltin,
		"Give back what a call did not cost, and record a failure."), AgentDialogue)
)

// LLMAccess is the output of llm.open.
type LLMAccess struct {
	Policy      *LLMPolicy `json:"policy,omitzero" help:"The policy, if the domain has one."`
	SealedKey   string     `json:"sealed_key,omitzero" help:"The API key, which only a member can unseal, and only for this domain and URL."`
	Prompts     []Asset    `json:"prompts,omitzero" help:"The prompts that the swarm has adopted."`
	Unavailable string     `json:"unavailable,omitzero" help:"Why no call may be made now."`
	SlowerThan  Duration   `json:"slower_than,omitzero" help:"What a call has lately waited in vain. One with no more time is not worth making."`
}

// ReserveLLMCall is the input of llm.reserve.
type ReserveLLMCall struct {
	Revision    uint64 `json:"revision" help:"The policy under which the prompt was written."`
	InputTokens int    `json:"input_tokens" help:"The most tokens that the prompt can have."`
}

func (in *ReserveLLMCall) prepare() error {
	return checkCount("input_tokens", &in.InputTokens, 0, maxLLMTokens)
}

// LLMReservation is the output of llm.reserve.
type LLMReservation struct {
	ID uint64 `json:"id" help:"Names the call in llm.settle."`
}

// SettleLLMCall is the input of llm.settle. If the tokens are missing, or are
// more than was reserved, the whole reservation stays spent.
type SettleLLMCall struct {
	ID           uint64   `json:"id" help:"The reservation."`
	InputTokens  int      `json:"input_tokens,omitzero" help:"The tokens sent, as the server reported them."`
	OutputTokens int      `json:"output_tokens,omitzero" help:"The tokens written, likewise."`
	Free         bool     `json:"free,omitzero" help:"The server was not reached, or turned the call away."`
	Failure      string   `json:"failure,omitzero" help:"Why the call gave no answer."`
	RetryAfter   Duration `json:"retry_after,omitzero" help:"The pause that the server asked for."`
	GaveUpAfter  Duration `json:"gave_up_after,omitzero" help:"For a call that had less time than the policy's timeout, and ran out of it: how long it had."`
}

func (in *SettleLLMCall) prepare() error {
	return cmp.Or(checkText("failure", in.Failure), checkWait("retry_after", in.RetryAfter), checkWait("gave_up_after", in.GaveUpAfter))
}
