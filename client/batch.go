package client

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/moot/moot/contracts"
)

// CallAll sends calls in requests of their own, as many as the limits ask for.
func (r *remote) CallAll(ctx context.Context, calls []contracts.Call) ([]contracts.Reply, error) {
	if !r.admit() {
		return nil, ErrClosed
	}
	defer r.busy.Done()
	ctx, done := r.whileOpen(ctx)
	defer done()

	replies := make([]contracts.Reply, len(calls))
	fit := make([]outgoing, 0, len(calls))
	for i, call := range calls {
		if out, err := r.prepare(ctx, call); err != nil {
			replies[i].Error = contracts.AsError(err)
		} else {
			fit = append(fit, out)
		}
	}
	got, err := r.sendInOrder(ctx, fit)
	if err != nil {
		return nil, err
	}
	for i := range replies {
		if replies[i].Error == nil {
			replies[i], got = got[0], got[1:]
		}
	}
	return replies, nil
}

// sendInOrder tries again only the calls at the end of a request, since one in
// the middle would then run after those behind it. It gives an error only if
// no call was answered.
func (r *remote) sendInOrder(ctx context.Context, calls []outgoing) ([]contracts.Reply, error) {
	replies := make([]contracts.Reply, 0, len(calls))
	unsure := make([]bool, len(calls))
	e := effort{remote: r, since: time.Now()}
	for len(replies) < len(calls) {
		rest, doubts := calls[len(replies):], unsure[len(replies):]
		body, count := encodeBatch(rest)
		var wait time.Duration
		e.writes, e.pinned = false, false
		for _, out := range rest[:count] {
			wait += out.wait()
			e.writes, e.pinned = e.writes || out.writes(), e.pinned || out.leaves()
		}
		n, began := e.target(), time.Now()
		got, back := r.post(ctx, n, body, count, wait)
		if e.tries == 0 {
			e.since = e.since.Add(min(wait, time.Since(began))) // waiting is not failing
		}
		settled := len(got)
		for settled > 0 && got[settled-1].Error != nil && classify(n, got[settled-1].Error).kind != refused {
			settled--
			back = classify(n, got[settled].Error)
		}
		for i, reply := range got[:settled] {
			if reply.Error != nil {
				reply.Error = verdict(reply.Error, rest[i].writes(), doubts[i])
			}
			replies = append(replies, reply)
		}
		for i := settled; i < count; i++ {
			doubts[i] = doubts[i] || got == nil && back.unsure || got != nil && errors.Is(got[i].Error, contracts.ErrOutcomeUnknown)
		}
		if settled > 0 {
			e.refresh()
		}
		e.unsure = slices.Contains(doubts[settled:count], true)
		if back == nil || e.again(ctx, back) {
			continue
		}
		if len(replies) == 0 && got == nil {
			return nil, e.failure(ctx)
		}
		return giveUp(ctx, e, calls, unsure, replies), nil
	}
	return replies, nil
}

// giveUp adds a reply for each call that has none.
func giveUp(ctx context.Context, e effort, calls []outgoing, unsure []bool, replies []contracts.Reply) []contracts.Reply {
	for i := len(replies); i < len(calls); i++ {
		e.writes, e.unsure = calls[i].writes(), unsure[i]
		err := e.failure(ctx)
		problem, ok := errors.AsType[*contracts.Error](err)
		if !ok {
			problem = contracts.ErrNoQuorum.Errorf("the batch ended before this call was done (%v): send it again", err)
		}
		replies = append(replies, contracts.Reply{Error: problem})
	}
	return replies
}
