package calls

import (
	"context"
	"encoding/json"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/forward"
	"github.com/moot/moot/node/internal/leader"
)

// awaitNext waits for the next of a task.complete that found no task. The
// completion has happened, so if the wait fails the answer stays as it is.
func (b *batch) awaitNext(ctx context.Context, p *prepared) {
	complete, _ := p.command.Input.(*contracts.CompleteTask)
	encoded, err := fsm.Command{
		Op: contracts.TaskClaim.Name(), Domain: p.command.Domain, Token: b.hash, Input: complete.Next, Seed: newSeed(),
		// No caller's key has a control character.
		Key: p.command.Key + "\x00next", KeyMadeUp: p.command.KeyMadeUp,
	}.Encode()
	if err != nil {
		return
	}
	resp, problem := b.send(ctx, forward.Request{Write: true, Wait: p.wait, Calls: []forward.Call{{Command: encoded, Blocks: true}}})
	if problem != nil || resp.Outcomes[0].Failed {
		return
	}
	if resp.Outcomes[0].Granted {
		b.granted = append(b.granted, encoded)
	}
	var out struct {
		Task json.RawMessage `json:"task"`
		Next json.RawMessage `json:"next"`
	}
	if json.Unmarshal(p.reply.Output, &out) == nil {
		out.Next = resp.Outcomes[0].Body
		*p.reply = toReply(leader.Render(fsm.Result{Output: &out}))
	}
}
