package leader

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/moot/moot/consensus"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/forward"
)

// checkBudget is the time within which the checks of one request must begin. It
// is well below the time for which the node that took the calls waits.
const checkBudget = 4 * time.Second

// proposeChecked proposes calls in order, each with the verdict that its
// contract asks for. Those behind a contract.put are checked once that has been
// applied, and those that another request's contract overtook are checked again.
func (d *Desk) proposeChecked(now *reign, calls []forward.Call) (done []fsm.Result, index uint64, err error) {
	var deadline time.Time
	for again := 0; len(done) < len(calls); {
		part := d.check(now.ctx, calls[len(done):], &deadline)
		var results []fsm.Result
		if results, index, err = d.proposePart(now, part); err != nil {
			if len(done) > 0 {
				err = consensus.ErrOutcomeUnknown // of the request as a whole
			}
			return nil, 0, err
		}
		// Only the last calls may go again, or they would run behind later ones.
		// The others keep a refusal that tells their caller to send them again.
		kept := len(results)
		for kept > 0 && results[kept-1].Unchecked && again < len(calls) {
			kept--
		}
		if kept < len(results) {
			again++
		}
		if done == nil {
			done = results[:kept]
		} else {
			done = append(done, results[:kept]...)
		}
	}
	return done, index, nil
}

// part is calls that can be proposed together.
type part struct {
	calls []forward.Call
	// refused is the answer to all of them, if they cannot be checked.
	refused *contracts.Error
}

func (d *Desk) proposePart(now *reign, p part) ([]fsm.Result, uint64, error) {
	if p.refused != nil {
		return slices.Repeat([]fsm.Result{{Err: p.refused}}, len(p.calls)), 0, nil //nolint:nilerr // it is each call's answer
	}
	return d.propose(now, p.calls)
}

// check gives the first calls, with their verdicts. It sets the deadline when it
// first has something to check.
func (d *Desk) check(ctx context.Context, calls []forward.Call, deadline *time.Time) part {
	shared := true
	for i, call := range calls {
		asks, declares := d.State.MayAsk(call.Command)
		if !asks {
			continue
		}
		if shared {
			if deadline.IsZero() {
				*deadline = time.Now().Add(checkBudget)
			}
			var stop context.CancelFunc
			ctx, stop = context.WithDeadline(ctx, *deadline)
			defer stop()
			calls, shared = slices.Clone(calls), false
		}
		command, err := d.withVerdict(ctx, call.Command)
		switch {
		case err != nil && d.repeats(call):
		case err != nil && i > 0:
			return part{calls: calls[:i]}
		case err != nil:
			return part{calls: calls[:1], refused: uncheckable(err)}
		default:
			calls[i].Command = command
		}
		if declares {
			return part{calls: calls[:i+1]}
		}
	}
	return part{calls: calls}
}

func (d *Desk) withVerdict(ctx context.Context, encoded []byte) ([]byte, error) {
	command, err := fsm.DecodeCommand(encoded)
	if err != nil {
		return nil, err
	}
	question := d.State.Ask(command, d.Clock().UnixMicro())
	if question == nil {
		return encoded, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if command.Verdict, err = d.Judge.Answer(ctx, command.Domain, question); err != nil {
		return nil, err
	}
	return command.Encode()
}

func uncheckable(err error) *contracts.Error {
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return contracts.ErrOverloaded.Errorf("the leader had no time left to check this call against its contract, and nothing was done: try again shortly, or in a smaller batch")
	}
	return contracts.ErrInternal.Errorf("the leader cannot check this call against its contract (%v): see that every node runs the same release, or report this", err)
}
