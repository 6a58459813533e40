package contracts

import (
	"context"
	"encoding/json"
)

// Caller runs operations as one account. A node implements it in process, and
// the client over HTTP. It is safe for concurrent use.
type Caller interface {
	// Call runs one operation and returns its output as JSON. A refusal is an
	// [*Error].
	Call(ctx context.Context, call Call) (json.RawMessage, error)

	// CallAll runs calls in order. They fail one by one; the error is for the
	// batch as a whole, such as a token that is not known.
	CallAll(ctx context.Context, calls []Call) ([]Reply, error)
}

// Call is one use of an operation.
type Call struct {
	Domain string          `json:"domain,omitzero" help:"The domain. Operations on the swarm as a whole ignore it."`
	Op     string          `json:"op" help:"The operation's name."`
	Input  json.RawMessage `json:"input,omitzero" help:"The operation's input."`
	Key    string          `json:"key,omitzero" help:"An idempotency key: a repeat of the write gets the first answer."`
	Fence  uint64          `json:"fence,omitzero" help:"The write happens only if this lease is still the caller's."`
	NoWait bool            `json:"no_wait,omitzero" help:"Answer at once, whatever wait the input asks for."`

	TraceParent string `json:"traceparent,omitzero" help:"A W3C traceparent: the parent of the call's span. One that is not valid is ignored."`
}

// Reply is the outcome of one call of a batch: an output or an error.
type Reply struct {
	Output    json.RawMessage `json:"output,omitzero" help:"The operation's output."`
	Error     *Error          `json:"error,omitzero" help:"Why the call failed."`
	WouldWait bool            `json:"would_wait,omitzero" help:"Only no_wait kept the call from waiting. To wait, send it again without, under the same key."`

	TraceParent TraceParent `json:"traceparent,omitzero" help:"The span of the call, if it came with a traceparent or the node exports spans."`
}

// Batch is the body of POST /v1/batch.
type Batch struct {
	Calls []Call `json:"calls" help:"The calls. They run in order and fail one by one."`
}

// BatchReplies is the answer to a [Batch].
type BatchReplies struct {
	Results []Reply `json:"results" help:"One for each call, in order."`
}

// Page is one part of a list. It holds at most [MaxPageBytes], but always one
// item if there is any.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitzero" help:"Pass it as after to get the next page. Absent on the last one."`
}

// Empty is the input or output of an operation that needs none.
type Empty struct{}

func (*Empty) prepare() error { return nil }
