package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"runtime/debug"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// call is one use of a tool.
type call struct {
	*session
	ctx    context.Context
	tool   *tool
	args   arguments
	logger *slog.Logger
	// nextStep is what the tool has to say beside its output.
	nextStep string
}

// run records the call first: between a grant and its delivery nothing may take time.
func (c *call) run(input json.RawMessage, graph *observer) (_ contracts.Output, err error) {
	defer func() {
		// The SDK runs a tool in a goroutine of its own, where a panic would end the node.
		if fault := recover(); fault != nil {
			c.logger.Error("a tool panicked", "tool", toolName(c.tool.op), "panic", fault, "stack", string(debug.Stack()))
			err = contracts.ErrOutcomeUnknown.Errorf("moot has a fault in this tool: its log has the details, for a bug report")
		} else if _, named := errors.AsType[*contracts.Error](err); err != nil && !named && c.ctx.Err() != nil {
			err = contracts.ErrOutcomeUnknown.Errorf("the call was interrupted")
		}
	}()
	if c.args, err = parseArguments(c.tool, input); err != nil {
		return nil, err
	}
	mode := contracts.ModeWrite
	if !c.tool.op.Writes() || c.tool.reads != nil && c.tool.reads(c.args) {
		mode = contracts.ModeRead
	}
	graph.observe(c.ctx, c.User, toolName(c.tool.op), mode)
	return c.tool.run(c)
}

// do runs an operation on arguments as they came.
func do[In, Out any](c *call, op contracts.Op[In, Out], args arguments, opts ...client.Option) (*Out, error) {
	input, err := encode(args)
	if err != nil {
		return nil, err
	}
	output, err := c.client.Call(c.ctx, op.Name(), input, opts...)
	if err != nil {
		return nil, err
	}
	out := new(Out)
	if err := contracts.DecodeOutput(output, out); err != nil {
		return nil, contracts.ErrOutcomeUnknown.Errorf("the answer cannot be read (%v): this server and the swarm must be of the same release", err)
	}
	return out, nil
}

// guard takes the fence under which a write is to happen out of the arguments.
func (c *call) guard() (client.Option, error) {
	fence, err := c.args.fence()
	delete(c.args, "fence")
	return client.WithFence(fence), err
}

// refused is a [contracts.Error] without the fields that are HTTP's.
type refused struct {
	Code       contracts.Code `json:"code" help:"The stable name of the problem."`
	Detail     string         `json:"detail" help:"The cause."`
	Holder     string         `json:"holder,omitzero" help:"With lock_held: an account that holds the lock."`
	Fence      uint64         `json:"fence,omitzero" help:"With lock_held: the holder's fence, if that is you."`
	ApprovalID string         `json:"approval_id,omitzero" help:"With approval_pending: the approval that people have to decide."`
}

// remarks are the fields that any result may have beside its operation's output.
// They are in the structured content too, as some clients show a model nothing else.
type remarks struct {
	Error      *refused    `json:"error,omitzero" help:"Why the call failed. There is then no output."`
	LeasesLost []heldLease `json:"leases_lost,omitzero" help:"Tasks and locks that are no longer yours: stop working on them. Each is told once."`
	LeasesHeld []heldLease `json:"leases_held,omitzero" help:"The first 20 tasks and locks that are being renewed for you."`
	NextStep   string      `json:"next_step,omitzero" help:"What to do now."`
}

func (c *call) result(out contracts.Output, err error) *sdk.CallToolResult {
	r, body := remarks{NextStep: c.nextStep}, []byte("{}")
	if err == nil {
		body, err = encode(out)
	}
	if c.ctx.Err() == nil { // else nobody reads it, and a loss would go untold
		r.LeasesHeld, r.LeasesLost = c.keeper.report()
	}
	if p := contracts.AsError(err); p != nil {
		if p.Code == contracts.ErrInternal {
			c.logger.Error("a call met a fault", "tool", toolName(c.tool.op), "detail", p.Detail)
		}
		r.Error = &refused{p.Code, forModel(p.Detail), p.Holder, p.Fence, p.ApprovalID}
		r.NextStep, body = cmp.Or(c.nextStep, wayOut(c.tool.op, p)), []byte("{}")
	}
	added, _ := json.Marshal(r) // strings and numbers always encode
	body = joinObjects(added, body)
	return &sdk.CallToolResult{
		IsError: err != nil, StructuredContent: json.RawMessage(body), Content: []sdk.Content{&sdk.TextContent{Text: string(body)}},
	}
}

// joinObjects gives one object with the members of two that are compact. Those
// of the first survive when a client cuts a long result short.
func joinObjects(first, second []byte) []byte {
	switch {
	case len(first) == len("{}"):
		return second
	case len(second) == len("{}"):
		return first
	}
	return slices.Concat(first[:len(first)-1], []byte(","), second[1:])
}
