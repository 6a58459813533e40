package calls

import (
	"context"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node/internal/forward"
)

// pinNow gives an event.list that is about to wait a seq in place of "now", which
// would move on each time that the call is woken. If that fails, so will the call.
func (b *batch) pinNow(ctx context.Context, p *prepared) {
	in, ok := p.command.Input.(*contracts.ListEvents)
	if !ok || in.After != contracts.AfterNow {
		return
	}
	resp, problem := b.send(ctx, forward.Request{Calls: []forward.Call{{Command: p.encoded}}})
	var page contracts.EventPage
	if problem != nil || resp.Outcomes[0].Failed || contracts.DecodeOutput(resp.Outcomes[0].Body, &page) != nil {
		return
	}
	in.After = contracts.AfterSeq(page.Position)
	if encoded, err := p.command.Encode(); err == nil {
		p.encoded = encoded
	}
}
