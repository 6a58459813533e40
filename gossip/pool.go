// Package gossip tells a node which members are alive, where they are, and what
// they last said about their state. It runs SWIM, through hashicorp/memberlist.
//
// All that it reports is a hint: only the log decides. Its traffic is always
// encrypted, and a member that went away is looked for until it is forgotten on
// purpose. The package makes no compatibility promise.
package gossip

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/memberlist"
)

// leaveTimeout bounds the goodbye. Members that miss it notice by probing.
const leaveTimeout = 500 * time.Millisecond

// Pool is this node's part in the gossip.
type Pool struct {
	cfg     Config
	boot    string // this run's name in memberlist
	started time.Time
	list    *memberlist.Memberlist
	keys    *memberlist.Keyring
	network *transport
	table   *table

	meta     atomic.Pointer[Meta]
	sampling sync.Mutex
	sample   atomic.Pointer[report]
	asked    chan message  // questions that wait for an answer
	newcomer chan struct{} // someone has to be asked
	newPeers chan struct{} // someone has to be looked for

	changing sync.Mutex // serializes Rename, SetKeys and Close
	life     context.Context
	end      context.CancelFunc
	workers  sync.WaitGroup
}

// Start begins to gossip, and looks for cfg.Peers in the background. ctx bounds
// only the start. Once it has succeeded, cfg.Packets and cfg.Listener are the
// pool's to close.
func Start(ctx context.Context, cfg Config) (*Pool, error) {
	cfg, err := cfg.complete()
	if err != nil {
		return nil, err
	}
	advertised, err := Resolve(ctx, cfg.Self.ClusterAddr)
	if err != nil {
		return nil, err
	}
	p := &Pool{
		cfg: cfg,
		// memberlist refuses a new address for a name that it thinks is alive, so
		// each run has a name of its own.
		boot:     cfg.Self.ID + "." + rand.Text()[:8],
		started:  time.Now(),
		table:    newTable(cfg.Self.ID),
		asked:    make(chan message, 256),
		newcomer: make(chan struct{}, 1),
		newPeers: make(chan struct{}, 1),
	}
	if p.keys, err = memberlist.NewKeyring(nil, cfg.Key); err != nil {
		return nil, fmt.Errorf("start gossip: %w", err)
	}
	p.life, p.end = context.WithCancel(context.Background())
	p.meta.Store(&cfg.Self)
	p.table.setPeers(cfg.Peers)
	p.takeSample()
	p.network = newTransport(p.life, cfg, advertised)
	if p.list, err = memberlist.Create(p.memberlistConfig()); err != nil {
		p.end()
		return nil, fmt.Errorf("start gossip: %w", err)
	}
	p.workers.Go(p.network.readPackets)
	p.workers.Go(p.network.acceptStreams)
	p.workers.Go(p.exchangeDigests)
	p.workers.Go(p.rejoinForEver)
	return p, nil
}

// Members lists this node and every member heard of since Start, dead ones too,
// ordered by id.
func (p *Pool) Members() []Member {
	sample := p.sample.Load()
	return p.table.list(Member{Meta: *p.meta.Load(), Alive: true, Digest: sample.Digest, Heard: sample.taken})
}

// Lookup gives the last known cluster address of a member, alive or not: from
// gossip, or else from the known peers.
func (p *Pool) Lookup(id string) (addr string, ok bool) {
	if id == p.cfg.Self.ID {
		return p.cfg.Self.ClusterAddr, true
	}
	return p.table.lookup(id)
}

// Changed returns a channel that is closed when a member next appears, dies,
// returns or changes its Meta; a new digest does not count. Take the channel
// before reading Members, and no change is missed.
func (p *Pool) Changed() <-chan struct{} { return p.table.changed.next() }

// SetPeers replaces Config.Peers, and looks for the new ones at once.
func (p *Pool) SetPeers(peers []Peer) {
	p.table.setPeers(peers)
	nudge(p.newPeers)
}

// Forget drops a member that was removed from the swarm. It is not listed or
// looked for again, even if it goes on gossiping.
func (p *Pool) Forget(id string) { p.table.forget(id) }

// Rename changes this node's name. The others learn of it shortly afterwards.
func (p *Pool) Rename(name string) error {
	p.changing.Lock()
	defer p.changing.Unlock()
	if p.life.Err() != nil {
		return errors.New("gossip has stopped")
	}
	meta := *p.meta.Load()
	if meta.Name == name {
		return nil
	}
	meta.Name = name
	if err := meta.Check(); err != nil {
		return err
	}
	p.meta.Store(&meta)
	p.table.changed.fire()
	// Its only error says that the news is still on its way.
	_ = p.list.UpdateNode(time.Millisecond)
	return nil
}

// Close tells the others that this node is going, and stops. It may be called
// more than once. A probe that memberlist has under way ends by itself, within a
// few probe intervals.
func (p *Pool) Close() error {
	p.changing.Lock()
	defer p.changing.Unlock()
	if p.life.Err() != nil {
		return nil
	}
	if err := p.list.Leave(leaveTimeout); err != nil {
		p.cfg.Logger.Debug("not every member was told of the stop", "error", err)
	}
	p.end()
	err := p.list.Shutdown()
	p.workers.Wait()
	return err
}

func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
