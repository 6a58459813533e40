package client

import (
	"context"
	"encoding/json"
	"time"

	"github.com/moot/moot/contracts"
)

// Call sends a call merged with others, and without its wait. Only if it would
// have waited does it go again, alone and under the same key.
func (r *remote) Call(ctx context.Context, call contracts.Call) (json.RawMessage, error) {
	out, err := r.prepare(ctx, call)
	if err != nil {
		return nil, err
	}
	if !r.admit() {
		return nil, ErrClosed
	}
	defer r.busy.Done()

	began := time.Now()
	e := effort{remote: r, writes: out.writes(), pinned: out.leaves(), since: began}
	alone, parked := out.mayBeSlow(), false
	var completed json.RawMessage
	for ctx.Err() == nil {
		var got answer
		if alone {
			got = r.sendAlone(ctx, e.target(), out, 0)
		} else {
			got = r.sendMerged(ctx, &out)
		}
		if got.spoiled {
			alone = true
			continue
		}
		if got.wouldWait && !out.NoWait {
			// A wait that a failure broke off goes on for what is left of it.
			var cut time.Duration
			if parked {
				cut = out.wait() - time.Since(began)
			}
			if !parked || cut > 0 {
				if out.op == contracts.TaskComplete.Operation {
					completed = got.output
				}
				parked, e.unsure = true, e.unsure || out.op != nil && out.op.Lingers() // which has been done
				at := time.Now()
				got = r.sendAlone(ctx, got.node, out, cut)
				if time.Since(at) > time.Second { // waiting is not failing
					e.refresh()
				}
			}
			if got.cut {
				e.unsure = true
				continue
			}
		}
		if got.back == nil {
			return got.output, nil
		}
		if !e.again(ctx, got.back) {
			break
		}
	}
	if parked && e.unsure && (ctx.Err() != nil || r.open.Err() != nil) {
		r.recall(out)
	}
	if completed != nil {
		return completed, nil // only the wait for a next task failed
	}
	return nil, e.failure(ctx)
}

// answer is what one try of one call gave: an output, or else a setback.
type answer struct {
	node      *node
	output    json.RawMessage
	back      *setback
	wouldWait bool
	spoiled   bool // the request was refused whole, perhaps for another call's sake
	cut       bool // the client ended the wait
}

func answerOf(n *node, reply contracts.Reply) answer {
	got := answer{node: n, output: reply.Output, wouldWait: reply.WouldWait}
	if reply.Error != nil {
		got.back = classify(n, reply.Error)
	}
	return got
}

// sendAlone gives a call a request of its own, and hangs up after cut if that
// is not zero.
func (r *remote) sendAlone(ctx context.Context, n *node, out outgoing, cut time.Duration) answer {
	ctx, done := r.whileOpen(ctx)
	defer done()
	limited := ctx
	if cut > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, cut)
		defer cancel()
	}
	body, _ := encodeBatch([]outgoing{out})
	replies, back := r.post(limited, n, body, 1, out.wait())
	if back != nil {
		return answer{back: back, cut: limited.Err() != nil && ctx.Err() == nil}
	}
	return answerOf(n, replies[0])
}
