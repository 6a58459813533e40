package consensus

import (
	"slices"
	"sync"
	"time"
)

// proposer packs the proposals of one reign into entries, and hands back the results.
type proposer[R any] struct {
	cfg     *Config
	reign   *reign
	changed *signal
	since   continuity
	wake    chan struct{}
	// batch is reused from entry to entry, by run alone.
	batch [][]byte

	mu                          sync.Mutex
	queue                       []*proposal[R]
	queuedBytes, queuedCommands int
	flights                     []flight[R]
	serial                      uint64
	held                        bool
	// ended is the error for what was never sent, once the reign is over.
	ended error
}

// flight is an entry between Raft and the machine.
type flight[R any] struct {
	serial   uint64
	sent     time.Time
	shares   []share[R]
	commands int
}

// share is the next so many commands of an entry, which belong to one proposal.
type share[R any] struct {
	call  *proposal[R]
	count int
}

// newProposer starts with an empty entry in flight. Raft does not deliver the one
// that it opens a term with, so only this one shows that the leader can commit.
func newProposer[R any](cfg *Config, r *reign, changed *signal) *proposer[R] {
	return &proposer[R]{
		cfg: cfg, reign: r, changed: changed, wake: make(chan struct{}, 1),
		since:   continuity{clock: cfg.Clock, limit: cfg.BreakAfter},
		flights: []flight[R]{{sent: time.Now()}},
	}
}

func (p *proposer[R]) run() {
	data := encodeEntry(Entry{}, origin{term: p.reign.term})
	for {
		for ; data != nil; data = p.pack() {
			p.reign.raft.Apply(data, 0)
		}
		select {
		case <-p.wake:
			data = p.pack()
		case <-p.reign.over:
			return
		}
	}
}

// pack makes the next entry of what is waiting, or returns nil. It copies under
// the lock, so that a caller who has given up may reuse its commands.
func (p *proposer[R]) pack() []byte {
	version := p.cfg.Version()
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.queue) == 0 || len(p.flights) >= p.cfg.EntriesInFlight || p.held || !isClosed(p.reign.ready) {
		return nil
	}
	p.serial++
	f := flight[R]{serial: p.serial, sent: time.Now(), shares: make([]share[R], 0, min(len(p.queue), 256))}
	room, emptied := MaxEntryBytes-entryOverhead, 0
	for _, call := range p.queue {
		count, size := len(call.unsent), encodedSize(call.unsent)
		if size > room && len(f.shares) > 0 {
			break
		}
		for size > room {
			count--
			size -= len(call.unsent[count]) + commandOverhead
		}
		p.batch = append(p.batch, call.unsent[:count]...)
		f.shares = append(f.shares, share[R]{call, count})
		room -= size
		p.queuedBytes -= size
		if call.unsent = call.unsent[count:]; len(call.unsent) > 0 {
			break
		}
		emptied++
	}
	p.queue = slices.Delete(p.queue, 0, emptied)
	f.commands = len(p.batch)
	p.queuedCommands -= f.commands
	p.flights = append(p.flights, f)

	now, since := p.since.look(p.stalled())
	data := encodeEntry(Entry{Version: version, Time: now, Since: since, Commands: p.batch}, origin{p.reign.term, f.serial})
	clear(p.batch)
	p.batch = p.batch[:0]
	return data
}

// stalled reports that the leader cannot commit just now. It needs mu.
func (p *proposer[R]) stalled() bool {
	return !isClosed(p.reign.ready) || len(p.flights) > 0 && time.Since(p.flights[0].sent) > p.cfg.BreakAfter
}

// look keeps Since up to date between entries, and returns it.
func (p *proposer[R]) look() (since int64) {
	cutOff := time.Since(p.reign.quorumContact()) > p.cfg.BreakAfter
	p.mu.Lock()
	defer p.mu.Unlock()
	_, since = p.since.look(cutOff || p.stalled())
	return since
}

func (p *proposer[R]) awaits(from origin) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.isNext(from)
}

// isNext needs mu. Within a reign, entries are applied in the order in which they were packed.
func (p *proposer[R]) isNext(from origin) bool {
	return from.term == p.reign.term && len(p.flights) > 0 && p.flights[0].serial == from.serial
}

// land hands out the results of an entry.
func (p *proposer[R]) land(from origin, index uint64, results []R) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.isNext(from) {
		return
	}
	if p.stalled() {
		p.since.look(true)
	}
	if p.cfg.OnCommit != nil {
		p.cfg.OnCommit(time.Since(p.flights[0].sent))
	}
	for _, share := range p.flights[0].shares {
		if call := share.call; !call.finished {
			call.results, call.index = append(call.results, results[:share.count]...), index
			if len(call.results) == call.total {
				call.finish(nil)
			}
		}
		results = results[share.count:]
	}
	p.flights = slices.Delete(p.flights, 0, 1)
	if from.serial == 0 {
		close(p.reign.ready)
		p.changed.fire()
	}
	if len(p.queue) > 0 {
		poke(p.wake)
	}
	p.reign.announceSoon()
}

// hold keeps new entries back, or lets them go again.
func (p *proposer[R]) hold(held bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held = held
	poke(p.wake)
}

func (p *proposer[R]) drained() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.flights) == 0
}

// end fails all that waits. What was sent may yet be committed by the next leader.
func (p *proposer[R]) end(cause error) {
	p.reign.end()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range p.flights {
		for _, share := range f.shares {
			share.call.finish(ErrOutcomeUnknown)
		}
	}
	for _, call := range p.queue {
		if len(call.unsent) < call.total {
			call.finish(ErrOutcomeUnknown)
		} else {
			call.finish(cause)
		}
	}
	p.ended, p.flights, p.queue, p.queuedBytes, p.queuedCommands = cause, nil, nil, 0, 0
}
