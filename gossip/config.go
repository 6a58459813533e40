package gossip

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"time"

	"github.com/hashicorp/memberlist"
)

// Config is what Start needs. The fields from Peers on are optional.
type Config struct {
	Self  Meta
	Key   []byte // 32 bytes, the same on every member; see Pool.SetKeys
	Label string // the swarm's incarnation; traffic under another is dropped

	// Packets and Listener receive what is sent to Self.ClusterAddr, and Dial
	// reaches another member's Listener.
	Packets  net.PacketConn
	Listener net.Listener
	Dial     func(ctx context.Context, addr string) (net.Conn, error)

	// Peers are looked for, for ever, whenever they are not alive.
	Peers []Peer
	// Meet is called before each look for a member at addr, so that both can come
	// to the same keys. An error ends that look.
	Meet func(ctx context.Context, addr string) error
	// Digest describes this node now. It is called by Start, then once in each
	// probe interval and when a member asks, and never twice at once.
	Digest func() Digest
	// Clock is the wall clock that members compare. No time-out depends on it.
	Clock  func() time.Time
	Logger *slog.Logger
	// ProbeInterval scales all timing. With the default of 500 ms, a small swarm
	// notices a death in about four seconds.
	ProbeInterval time.Duration
}

// Peer is a place to look for a member.
type Peer struct {
	ID   string // empty if it is not known
	Addr string // host:port of its cluster port
}

func (c Config) complete() (Config, error) {
	switch {
	case len(c.Key) != 32:
		// Given no key, memberlist would run in the clear, and trust any length sent to it.
		return c, fmt.Errorf("gossip needs a key of 32 bytes, not %d", len(c.Key))
	case c.Label == "" || len(c.Label) > memberlist.LabelMaxSize:
		return c, fmt.Errorf("gossip needs a label of 1 to %d bytes", memberlist.LabelMaxSize)
	case c.Packets == nil || c.Listener == nil || c.Dial == nil:
		return c, errors.New("gossip needs Packets, Listener and Dial")
	case c.ProbeInterval < 0:
		return c, errors.New("gossip's probe interval is negative")
	}
	if c.Digest == nil {
		c.Digest = func() Digest { return Digest{} }
	}
	if c.Meet == nil {
		c.Meet = func(context.Context, string) error { return nil }
	}
	if c.Clock == nil {
		c.Clock = time.Now
	}
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	c.ProbeInterval = cmp.Or(c.ProbeInterval, 500*time.Millisecond)
	return c, c.Self.Check()
}

// forgetAfter is the number of probe intervals for which memberlist remembers the dead.
const forgetAfter = 60

func (p *Pool) memberlistConfig() *memberlist.Config {
	interval := p.cfg.ProbeInterval
	c := memberlist.DefaultLANConfig()
	c.Name, c.Label, c.Keyring = p.boot, p.cfg.Label, p.keys
	c.Transport = p.network
	c.Delegate, c.Events, c.Ping = delegate{p}, delegate{p}, delegate{p}
	c.Logger = log.New(libraryLog{p}, "", 0)

	c.ProbeInterval, c.ProbeTimeout = interval, interval/2
	c.GossipInterval = interval / 5
	c.PushPullInterval = 30 * interval
	c.GossipToTheDeadTime = forgetAfter * interval
	c.TCPTimeout = 5 * time.Second
	// A suspect has five intervals to speak up, and three times that if nobody else
	// doubts it. A node that is slow itself probes up to four times more patiently.
	c.SuspicionMult, c.SuspicionMaxTimeoutMult, c.AwarenessMaxMultiplier = 5, 3, 4
	// The default is never; names are not reused here, but nothing should rest on that.
	c.DeadNodeReclaimTime = interval
	// Packets are small, and each would cost a new LZW table.
	c.EnableCompression = false
	return c
}
