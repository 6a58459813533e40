package consensus

import (
	"context"
	"fmt"
	"slices"
)

// proposal is one call of Propose. Until done is closed, the proposer's mu guards it.
type proposal[R any] struct {
	// unsent are the commands not yet in an entry, out of total.
	unsent   [][]byte
	total    int
	results  []R
	index    uint64
	err      error
	finished bool
	done     chan struct{}
}

// Propose commits commands in order, and returns a result for each and the index
// of the last. They are next to each other in one entry if they fit one.
//
// After an error that is ErrOutcomeUnknown, some or all of the commands may take
// effect. After any other, none will. An error that comes of ctx matches ctx.Err too.
func (l *Log[R]) Propose(ctx context.Context, commands [][]byte) (results []R, index uint64, err error) {
	for _, command := range commands {
		if len(command) > MaxCommandBytes {
			return nil, 0, fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, len(command), MaxCommandBytes)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, 0, err
	}
	p := l.leading.Load()
	if p == nil || l.life.stopped() {
		return nil, 0, l.notLeading()
	}
	if len(commands) == 0 {
		return nil, l.state.applied.Load(), nil
	}
	call := &proposal[R]{unsent: commands, total: len(commands), done: make(chan struct{})}
	if err := p.enqueue(call); err != nil {
		return nil, 0, err
	}
	select {
	case <-call.done:
	case <-ctx.Done():
		p.withdraw(call, ctx.Err())
	}
	if call.err != nil {
		return nil, 0, call.err
	}
	return call.results, call.index, nil
}

// InFlight counts the commands that were proposed here and are not yet applied.
func (l *Log[R]) InFlight() int {
	p := l.leading.Load()
	if p == nil {
		return 0
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	count := p.queuedCommands
	for _, f := range p.flights {
		count += f.commands
	}
	return count
}

func encodedSize(commands [][]byte) (size int) {
	for _, command := range commands {
		size += len(command) + commandOverhead
	}
	return size
}

func (p *proposer[R]) enqueue(call *proposal[R]) error {
	size := encodedSize(call.unsent)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended != nil {
		return p.ended
	}
	// An empty queue takes any proposal, or a large one would be refused for ever.
	if len(p.queue) > 0 && (p.queuedBytes+size > p.cfg.QueueBytes || p.queuedCommands+call.total > p.cfg.QueueCommands) {
		return ErrOverloaded
	}
	p.queue = append(p.queue, call)
	p.queuedBytes += size
	p.queuedCommands += call.total
	if len(p.flights) < p.cfg.EntriesInFlight {
		poke(p.wake)
	}
	return nil
}

func (p *proposer[R]) withdraw(call *proposal[R], cause error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if call.finished {
		return
	}
	if i := slices.Index(p.queue, call); i >= 0 {
		p.queue = slices.Delete(p.queue, i, i+1)
		p.queuedBytes -= encodedSize(call.unsent)
		p.queuedCommands -= len(call.unsent)
	}
	if len(call.unsent) < call.total {
		cause = fmt.Errorf("%w: %w", ErrOutcomeUnknown, cause)
	}
	call.finish(cause)
}

func (call *proposal[R]) finish(err error) {
	if !call.finished {
		call.finished, call.err = true, err
		close(call.done)
	}
}
