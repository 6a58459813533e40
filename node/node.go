// Package node is one member of a swarm, without its doors. It wires the log,
// the state machine and gossip to the small packages under internal, and owns
// their goroutines: when Close returns, all have ended.
//
// The package makes no compatibility promise: use the root package.
package node

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/checkup"
	"github.com/moot/moot/node/internal/clusterport"
	"github.com/moot/moot/node/internal/datadir"
	"github.com/moot/moot/node/internal/identity"
	"github.com/moot/moot/node/internal/keyring"
	"github.com/moot/moot/node/internal/metrics"
	"github.com/moot/moot/node/internal/tracing"
	"github.com/moot/moot/node/policy"
)

const (
	readyTimeout    = time.Second
	handOverTimeout = 2 * time.Second
)

// Node is a running node. One that founds a swarm with peers is no member yet
// until they all answer.
type Node struct {
	cfg        settings
	dir        *datadir.Dir
	key        *identity.Key
	authority  *identity.Authority
	keys       *keyring.Keeper
	probes     *checkup.Socket
	port       *clusterport.Port
	state      *fsm.Machine
	metrics    *metrics.Set
	tracer     *tracing.Tracer
	advertised string
	admitted   bool

	swarm      atomic.Pointer[identity.Swarm]
	member     atomic.Pointer[member]
	name       atomic.Pointer[string] // as the swarm has it
	waitingFor atomic.Pointer[string] // why it is no member yet
	outdated   atomic.Pointer[string] // where it has met another incarnation
	policy     atomic.Pointer[policy.Policy]
	started    atomic.Bool
	restored   atomic.Bool
	leaving    atomic.Bool
	gone       atomic.Bool

	ctx     context.Context // ends when the node closes
	stop    context.CancelFunc
	open    context.Context // ends before that, when it drains
	drain   context.CancelFunc
	running sync.WaitGroup

	failure sync.Once
	err     error
	done    chan struct{}
	closed  func() error
}

func newNode(cfg settings, dir *datadir.Dir) *Node {
	n := &Node{cfg: cfg, dir: dir, done: make(chan struct{})}
	n.policy.Store(cfg.firstPolicy)
	n.ctx, n.stop = context.WithCancel(context.Background())
	n.open, n.drain = context.WithCancel(n.ctx)
	n.closed = sync.OnceValue(func() error { return n.shutDown(false) })
	return n
}

// fail asks the node's owner to close it. err is nil if the node has left.
func (n *Node) fail(err error) {
	n.failure.Do(func() {
		n.err = err
		close(n.done)
	})
}

// Done is closed when the node cannot go on, and should be closed.
func (n *Node) Done() <-chan struct{} { return n.done }

// Err is the fault that closed Done, if it was one.
func (n *Node) Err() error {
	select {
	case <-n.done:
		return n.err
	default:
		return nil
	}
}

// Drain hands over the lead, and ends the calls that wait on this node. Others
// are still served.
func (n *Node) Drain() {
	if n.open.Err() != nil {
		return
	}
	n.drain()
	if m := n.member.Load(); m != nil && n.Err() == nil && m.router.Leader() == n.ID() {
		ctx, stop := context.WithTimeout(n.ctx, handOverTimeout)
		defer stop()
		if err := m.log.HandOver(ctx); err != nil {
			n.cfg.Logger.Debug("stopping without a successor", "error", err)
		}
	}
}

// Close stops the node. It stays a member.
func (n *Node) Close() error {
	n.Drain()
	return n.closed()
}

func (n *Node) shutDown(discard bool) error {
	n.failure.Do(func() { close(n.done) })
	n.stop()
	n.running.Wait()
	defer n.tracer.Close()
	var errs []error
	if m := n.member.Load(); m != nil {
		if err := errors.Join(m.pool.Close(), m.log.Close()); err != nil {
			// The log may still be using the state, so the folder stays locked.
			return errors.Join(err, n.port.Close())
		}
	}
	if n.port != nil {
		errs = append(errs, n.port.Close())
	}
	if n.state != nil {
		errs = append(errs, n.state.Close())
	}
	if discard {
		return errors.Join(append(errs, n.dir.Discard())...)
	}
	return errors.Join(append(errs, n.dir.Close())...)
}

// Ready reports whether the node can serve a write now.
func (n *Node) Ready(ctx context.Context) error {
	m, err := n.serving()
	if err != nil {
		return err
	}
	if n.open.Err() != nil {
		return contracts.ErrNoQuorum.Errorf("this node is stopping: call another")
	}
	ctx, stop := context.WithTimeout(ctx, readyTimeout)
	defer stop()
	if err := m.door.Ping(ctx); err != nil {
		return err
	}
	if !m.listed() {
		return contracts.ErrNoQuorum.Errorf("this node is still catching up with the swarm: try again shortly")
	}
	return nil
}

// AwaitReady waits until Ready.
func (n *Node) AwaitReady(ctx context.Context) error {
	for {
		err := n.Ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-n.done:
			return errors.Join(errors.New("the node has stopped"), n.err)
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (n *Node) serving() (*member, error) {
	if m := n.member.Load(); m != nil {
		return m, nil
	}
	why := "the swarm is not founded yet"
	if known := n.waitingFor.Load(); known != nil {
		why = *known
	}
	return nil, contracts.ErrNoQuorum.Errorf("%s; start every node in --peers", why)
}

// As gives a caller that acts with token.
func (n *Node) As(token string) contracts.Caller {
	if m := n.member.Load(); m != nil {
		return m.door.As(token)
	}
	return earlyCaller{n, token}
}

// earlyCaller was made before the node was a member.
type earlyCaller struct {
	node  *Node
	token string
}

func (c earlyCaller) Call(ctx context.Context, call contracts.Call) (json.RawMessage, error) {
	m, err := c.node.serving()
	if err != nil {
		return nil, err
	}
	return m.door.As(c.token).Call(ctx, call)
}

func (c earlyCaller) CallAll(ctx context.Context, calls []contracts.Call) ([]contracts.Reply, error) {
	m, err := c.node.serving()
	if err != nil {
		return nil, err
	}
	return m.door.As(c.token).CallAll(ctx, calls)
}

func (c earlyCaller) Stream(ctx context.Context, call contracts.Call) (contracts.Stream, error) {
	m, err := c.node.serving()
	if err != nil {
		return contracts.Stream{}, err
	}
	return m.door.As(c.token).Stream(ctx, call)
}

// ID is the node's id.
func (n *Node) ID() string { return n.key.ID() }

// ClusterAddr is the cluster port, as the others reach it.
func (n *Node) ClusterAddr() string { return n.advertised }

// DataDir is the data folder.
func (n *Node) DataDir() string { return n.dir.Path() }

// ServerCertificate issues the API's certificate from the swarm's CA, and gives
// what returns the current one from then on.
func (n *Node) ServerCertificate() (current func() *tls.Certificate, _ error) {
	renewer, err := identity.NewRenewer(n.authority, n.serverNames, n.cfg.Clock, n.cfg.Logger)
	if err != nil {
		return nil, err
	}
	return renewer.Certificate, nil
}

// sleep reports whether ctx outlasted d.
func sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
