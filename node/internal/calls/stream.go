package calls

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/leader"
)

// Stream implements [contracts.Streamer]. The leader authorizes the call, since
// this node may not have heard yet that its token was revoked.
func (c *Caller) Stream(ctx context.Context, call contracts.Call) (_ contracts.Stream, err error) {
	if c.door.Open.Err() != nil {
		// A listener in this process has no other node, and must know that this is for good.
		return contracts.Stream{}, fmt.Errorf("%w (%w)", contracts.ErrNoQuorum.Errorf("this node is stopping: call another"), net.ErrClosed)
	}
	if err := c.authenticate(ctx); err != nil {
		return contracts.Stream{}, err
	}
	p, err := c.prepare(call)
	defer func() { p.span.End(codeOf(err)) }()
	if err != nil {
		return contracts.Stream{}, err
	}
	if !p.op.Streams() {
		return contracts.Stream{}, contracts.ErrInvalid.Errorf("%s gives no stream: call it in the ordinary way", p.op.Name())
	}
	defer func(began time.Time) { c.door.Metrics.Call(p.op, codeOf(err), time.Since(began)) }(time.Now())
	verdict, err := c.door.outputOf(ctx, p.command, false)
	if err != nil {
		return contracts.Stream{}, err
	}
	if p.op == contracts.EventStream.Operation {
		var at leader.Authorized
		if err := json.Unmarshal(verdict, &at); err != nil {
			return contracts.Stream{}, err
		}
		events, err := c.door.Listeners.Listen(ctx, p.command, at.Index)
		return contracts.Stream{ReadCloser: events}, err
	}
	out, err := c.door.Handlers[p.op](context.WithValue(ctx, behalfKey{}, behalf{c, call.Domain}), p.command.Input)
	if err != nil {
		return contracts.Stream{}, err
	}
	stream, _ := out.(*contracts.Stream) // as declared
	return contracts.Stream{ReadCloser: &guarded{stream.ReadCloser, ctx, c.door, p.command}}, nil
}

func codeOf(err error) contracts.Code {
	if err == nil {
		return ""
	}
	return contracts.AsError(err).Code
}

// guarded ends a stream with its caller, its token or its node. A handler must
// have brought the node's state up to the leader's, where the token is known.
type guarded struct {
	io.ReadCloser
	ctx     context.Context
	door    *Door
	command fsm.Command
}

func (g *guarded) Read(into []byte) (int, error) {
	if err := g.ctx.Err(); err != nil {
		return 0, err
	}
	if g.door.Open.Err() != nil {
		return 0, contracts.ErrNoQuorum.Errorf("this node is stopping: call another")
	}
	if _, refused := g.door.State.Authorize(g.command, g.door.now()); refused != nil {
		return 0, refused
	}
	return g.ReadCloser.Read(into)
}
