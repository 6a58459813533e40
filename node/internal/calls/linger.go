package calls

import (
	"context"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node/internal/forward"
)

// linger waits for what a write has begun, by parking its repeat. The write has
// happened, so from here on no failure may say that nothing was done.
func (b *batch) linger(ctx context.Context, p *prepared) {
	resp, problem := b.send(ctx, forward.Request{Write: true, Wait: p.wait, Calls: []forward.Call{{Command: p.encoded, Blocks: true}}})
	if problem != nil {
		*p.reply = contracts.Reply{Error: contracts.ErrOutcomeUnknown.Errorf(
			"%s was done, but this node stopped or lost the swarm while it waited for the outcome: repeat it with the same Idempotency-Key", p.op.Name())}
		return
	}
	// With no room to wait, the caller gets what there is so far.
	if reply := toReply(resp.Outcomes[0]); reply.Error == nil || reply.Error.Code != contracts.ErrOverloaded {
		*p.reply = reply
	}
	if p.reply.Error == nil && p.op.Signed() {
		b.reveal(p)
	}
}
