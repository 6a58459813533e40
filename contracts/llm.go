package contracts

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// The operations on a domain's language model. A new domain has none, and the
// built-in agents need none.
var (
	LLMSetPolicy = declare[SetLLMPolicy, LLMStatus]("llm.set_policy", write, MaySetModelPolicy,
		"Name a language model, what it may cost in a month, and what may be sent to it.")
	LLMGetPolicy = declare[GetLLMPolicy, LLMStatus]("llm.get_policy", read, MaySetModelPolicy,
		"Read the model's policy, this month's spending and the last failure.")
	LLMClearPolicy = declare[Empty, LLMStatus]("llm.clear_policy", write|shrinks, MaySetModelPolicy,
		"Stop using the model, and delete its API key.")
)

// What a change of the policy leaves on record.
var (
	LedgerLLMPolicySet = ledgerKind("llm_policy_set",
		"The model's policy was set. The detail has its host, model, egress, cap, prices and limits, and whether api_key is new, kept or none.")
	LedgerLLMPolicyCleared = ledgerKind("llm_policy_cleared", "The model's policy was removed.")
)

// Defaults and limits of a model's policy. The prices are those of a dear model,
// so that a cap without prices is reached early.
const (
	DefaultLLMInputPrice  Cost = "10"
	DefaultLLMOutputPrice Cost = "50"
	DefaultLLMTimeout          = 15 * time.Second
	DefaultLLMMaxTokens        = 2048

	maxLLMCap     = 1_000_000_000
	maxLLMPrice   = 1_000_000
	maxLLMTokens  = 1 << 17
	maxAPIKeySize = 8192
)

// Egress says what may be sent to a model.
type Egress string

// The choices. Each allows what those before it do.
const (
	EgressNothing     Egress = "nothing"      // no request is made
	EgressColumnNames Egress = "column_names" // questions as typed, and the names and types of tables and columns
	EgressValues      Egress = "values"       // also a sample of each column's cells, and results
)

// LLMPolicy names a model, and bounds its use.
type LLMPolicy struct {
	URL         string    `json:"url" help:"The base URL of its API."`
	Model       string    `json:"model" help:"The model's name there."`
	HasAPIKey   bool      `json:"has_api_key" help:"Whether a key is sent. No operation shows it."`
	Egress      Egress    `json:"egress" help:"What may be sent: nothing, column_names or values."`
	MonthlyCap  Cost      `json:"monthly_cap" help:"The most that is spent in a calendar month, in UTC."`
	InputPrice  Cost      `json:"input_price" help:"The price of a million tokens that are sent."`
	OutputPrice Cost      `json:"output_price" help:"The price of a million tokens that the model writes."`
	Timeout     Duration  `json:"timeout" help:"How long one call may take."`
	MaxTokens   int       `json:"max_tokens" help:"The most tokens that the model may write in one call."`
	Revision    uint64    `json:"revision" help:"Rises with each change."`
	UpdatedBy   string    `json:"updated_by" help:"The admin who last changed it."`
	UpdatedAt   time.Time `json:"updated_at" help:"When that was."`
}

// SetLLMPolicy is the input of llm.set_policy. It gives the whole policy, but
// for a key that is stored already.
type SetLLMPolicy struct {
	URL         string   `json:"url" help:"The base URL of an OpenAI-compatible API, such as https://api.example.com/v1."`
	Model       string   `json:"model" help:"The model's name there."`
	APIKey      string   `json:"api_key,omitzero" help:"The key. If it is left out, the stored one is kept as long as the url stays the same."`
	DropAPIKey  bool     `json:"drop_api_key,omitzero" help:"Delete the stored key."`
	Egress      Egress   `json:"egress" help:"What may be sent: nothing, column_names (and the question's text) or values."`
	MonthlyCap  Cost     `json:"monthly_cap" help:"The most to spend in a calendar month, in the currency of the prices."`
	InputPrice  Cost     `json:"input_price,omitzero" help:"The price of a million tokens that are sent (10)."`
	OutputPrice Cost     `json:"output_price,omitzero" help:"The price of a million tokens that the model writes (50)."`
	Timeout     Duration `json:"timeout,omitzero" nonzero:"the model time to answer" help:"How long one call may take (15s, at most 5m)."`
	MaxTokens   int      `json:"max_tokens,omitzero" nonzero:"room for a plan, such as 2048" help:"The most tokens that the model may write in one call (2048)."`
}

// prepare repeats neither the key nor the URL, into which one may have been pasted.
func (in *SetLLMPolicy) prepare() error {
	in.URL = strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(in.URL), "/"), "/chat/completions")
	in.APIKey, in.Timeout = strings.TrimSpace(in.APIKey), cmp.Or(in.Timeout, Duration(DefaultLLMTimeout))
	switch {
	case len(in.APIKey) > maxAPIKeySize || strings.ContainsFunc(in.APIKey, func(r rune) bool { return r <= ' ' || r > '~' }):
		return ErrInvalid.Errorf("api_key has a space, a line break or a character outside ASCII, or is over %d bytes: give the key alone", maxAPIKeySize)
	case in.APIKey != "" && in.DropAPIKey:
		return ErrInvalid.Errorf("api_key and drop_api_key contradict each other: give one")
	case in.Timeout < Duration(time.Millisecond) || in.Timeout > Duration(MaxWait):
		return ErrInvalid.Errorf("timeout is %v: give 1ms to 5m", in.Timeout)
	}
	return cmp.Or(
		checkModelURL(in.URL),
		CheckName("model", in.Model),
		checkChoice("egress", in.Egress, EgressNothing, EgressColumnNames, EgressValues),
		checkMoney("monthly_cap", in.MonthlyCap, maxLLMCap),
		checkMoney("input_price", cmp.Or(in.InputPrice, DefaultLLMInputPrice), maxLLMPrice),
		checkMoney("output_price", cmp.Or(in.OutputPrice, DefaultLLMOutputPrice), maxLLMPrice),
		checkCount("max_tokens", &in.MaxTokens, DefaultLLMMaxTokens, maxLLMTokens),
	)
}

func checkModelURL(text string) error {
	u, err := url.Parse(text)
	if err != nil || len(text) > maxURLBytes || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.Contains(text, " ") {
		return ErrInvalid.Errorf("url is missing, or is not an http or https URL of at most %d bytes: write it as https://api.example.com/v1", maxURLBytes)
	}
	if u.User != nil || strings.ContainsAny(text, "?#") {
		return ErrInvalid.Errorf("url has a user, a query or a fragment: give the base URL alone, and any key as api_key")
	}
	if port, err := strconv.ParseUint(cmp.Or(u.Port(), "443"), 10, 16); err != nil || port == 0 {
		return ErrInvalid.Errorf("the port in url is out of range: give 1 to 65535")
	}
	return nil
}

// GetLLMPolicy is the input of llm.get_policy.
type GetLLMPolicy struct {
	Stale bool `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (*GetLLMPolicy) prepare() error { return nil }

// LLMStatus is the output of the operations on a model's policy.
type LLMStatus struct {
	Policy      *LLMPolicy  `json:"policy,omitzero" help:"The policy. It is left out if the domain has none."`
	Spending    LLMSpending `json:"spending" help:"This month's figures. They outlast a change of the policy."`
	LastFailure *LLMFailure `json:"last_failure,omitzero" help:"The latest call that failed under this policy."`
	PausedUntil time.Time   `json:"paused_until,omitzero" help:"After a failure: when the model is tried again."`
	Warnings    []string    `json:"warnings" help:"What looks like a mistake, such as a cap that can never be reached."`
}

// LLMSpending is what a domain's model has cost in one month.
type LLMSpending struct {
	Month        string `json:"month" help:"Such as 2030-01, in UTC."`
	Spent        Cost   `json:"spent" help:"What counts towards the cap, with what is reserved."`
	Reserved     Cost   `json:"reserved" help:"The worst case of the calls that are under way."`
	Calls        int64  `json:"calls" help:"The calls that were begun."`
	InputTokens  int64  `json:"input_tokens" help:"The tokens sent, as the model's server reported them."`
	OutputTokens int64  `json:"output_tokens" help:"The tokens written, likewise."`
}

// LLMFailure is a call that gave no answer.
type LLMFailure struct {
	Time   time.Time `json:"time" help:"When it ended."`
	Reason string    `json:"reason" help:"The cause. It never has the server's own words."`
}
