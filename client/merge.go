package client

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/moot/moot/contracts"
)

const (
	// A few callers get a lane each. Many are best split in two halves: each
	// request costs the swarm three syncs, and with only one it idles in between.
	laneCount = 4
	// A batch of this size is not worth splitting.
	smallBatch = 16
	// Larger buffers are left to the collector.
	maxPooledBytes = 16 << 10
)

// lanes merges calls, and sets no timer to do so: a call leaves at once if few
// others are under way, and otherwise no later than when a lane comes free. The
// queue has one entry for each goroutine that is blocked in a call.
type lanes struct {
	mu      sync.Mutex
	queue   []*rider
	running int
	sent    int  // calls in the running lanes
	opening bool // a lane is about to take from the queue
}

// openLane starts another lane if the queue is worth one. It needs l.mu.
func (r *remote) openLane(l *lanes) {
	if l.opening || len(l.queue) == 0 || l.running == laneCount || l.sent > max(2*len(l.queue), l.running) {
		return
	}
	l.running++
	l.opening = true
	r.busy.Go(func() { r.drive(l) })
}

// rider is a call on its way through the lanes.
type rider struct {
	encoded []byte
	writes  bool
	done    chan answer
	// What it takes to release a grant that nobody will collect.
	op          *contracts.Operation
	domain      string
	forgettable bool

	stage stage // under lanes.mu
}

type stage uint8

const (
	queued stage = iota
	sent
	answered
	abandoned
)

var riders = sync.Pool{New: func() any { return &rider{done: make(chan answer, 1)} }}

func (r *remote) sendMerged(ctx context.Context, out *outgoing) answer {
	l := &r.ordinary
	if out.stale() {
		l = &r.stale
	}
	p := riders.Get().(*rider)
	p.encoded = out.appendTo(p.encoded[:0], out.op.Waits())
	p.writes, p.op, p.domain, p.forgettable, p.stage = out.writes(), out.op, out.Domain, out.forgettable(), queued

	l.mu.Lock()
	l.queue = append(l.queue, p)
	r.openLane(l)
	l.mu.Unlock()

	var got answer
	select {
	case got = <-p.done:
	case <-ctx.Done():
		return l.abandon(p)
	case <-r.open.Done():
		return l.abandon(p)
	}
	if cap(p.encoded) <= maxPooledBytes {
		riders.Put(p)
	}
	return got
}

// abandon takes a call out of the queue. A request that has left goes on, for
// the sake of the others in it.
func (l *lanes) abandon(p *rider) answer {
	l.mu.Lock()
	was := p.stage
	p.stage = abandoned
	if was == queued {
		at := slices.Index(l.queue, p)
		l.queue = slices.Delete(l.queue, at, at+1)
	}
	l.mu.Unlock()
	if was == answered {
		return <-p.done
	}
	return answer{back: &setback{kind: unreachable, unsure: was == sent}}
}

// drive is one lane. It runs until the queue is empty.
func (r *remote) drive(l *lanes) {
	var batch []*rider
	for {
		var size int
		if batch, size = r.take(l, batch[:0]); len(batch) == 0 {
			return
		}
		body := append(make([]byte, 0, size), batchOpen...)
		for _, p := range batch {
			body = append(append(body, p.encoded...), ',')
		}
		body = append(body[:len(body)-1], batchClose...)
		n := r.pick()
		replies, back := r.post(r.life, n, body, len(batch), 0)
		if back != nil && back.kind > overloaded {
			r.moveOn(n) // before this lane takes more calls there
		}
		r.deliver(l, batch, n, replies, back)
		l.letCallersReturn(len(batch))
	}
}

// letCallersReturn yields to the callers that were just answered, for as long as
// that brings more calls. Otherwise the quickest would take the lane alone.
func (l *lanes) letCallersReturn(answered int) {
	for before := -1; answered > 1; answered-- {
		runtime.Gosched()
		l.mu.Lock()
		now := len(l.queue)
		l.mu.Unlock()
		if now <= before {
			return
		}
		before = now
	}
}

// take moves calls from the queue to batch, or gives up the lane. Writes go
// first, so that a node can commit them together, and the reads share a barrier.
func (r *remote) take(l *lanes, batch []*rider) (_ []*rider, size int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	most := min(max((l.sent+len(l.queue)+1)/2, smallBatch), contracts.MaxBatchCalls)
	size = len(batchOpen) + len(batchClose)
	count := 0
	for _, p := range l.queue {
		if count == most || size+len(p.encoded)+1 > contracts.MaxBatchBytes {
			break
		}
		size += len(p.encoded) + 1
		p.stage = sent
		count++
	}
	for _, writes := range [...]bool{true, false} {
		for _, p := range l.queue[:count] {
			if p.writes == writes {
				batch = append(batch, p)
			}
		}
	}
	l.queue = slices.Delete(l.queue, 0, count)
	if l.sent, l.opening = l.sent+count, false; count == 0 {
		l.running--
	}
	r.openLane(l)
	return batch, size
}

func (r *remote) deliver(l *lanes, batch []*rider, n *node, replies []contracts.Reply, back *setback) {
	spoiled := back != nil && back.kind == refused && len(batch) > 1 &&
		(back.problem.Code == contracts.ErrInvalid || back.problem.Code == contracts.ErrTooLarge)
	l.mu.Lock()
	l.sent, l.opening = l.sent-len(batch), true
	for i, p := range batch {
		if p.stage != abandoned {
			p.stage = answered
			continue
		}
		batch[i] = nil
		if back == nil && p.forgettable && grants[p.op] != nil {
			r.busy.Go(func() { r.release(p.op, p.domain, replies[i].Output) })
		}
	}
	l.mu.Unlock()
	for i, p := range batch {
		switch {
		case p == nil:
		case back != nil:
			p.done <- answer{back: back, spoiled: spoiled}
		default:
			p.done <- answerOf(n, replies[i])
		}
	}
}
