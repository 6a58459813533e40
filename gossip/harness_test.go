package gossip

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
)

const patience = 60 * time.Second

// TestMain fails on a leaked goroutine. memberlist's last probes end by
// themselves, later than goleak alone would wait.
func TestMain(m *testing.M) {
	code := m.Run()
	for deadline := time.Now().Add(patience); code == 0; {
		err := goleak.Find(goleak.IgnoreAnyFunction("os/signal.loop")) // The fuzzer starts that one.
		if err == nil {
			break
		}
		if time.Now().After(deadline) {
			fmt.Println(err)
			code = 1
		}
	}
	os.Exit(code)
}

// testNode is a pool on loopback sockets, with a cable that can be pulled.
type testNode struct {
	*Pool
	addr      string
	unplugged atomic.Bool
	noUDP     atomic.Bool
	dials     atomic.Int64
	accepts   atomic.Int64
}

type cabledPackets struct {
	net.PacketConn
	node *testNode
}

func (c cabledPackets) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		n, from, err := c.PacketConn.ReadFrom(b)
		if err != nil || !c.node.unplugged.Load() && !c.node.noUDP.Load() {
			return n, from, err
		}
	}
}

func (c cabledPackets) WriteTo(b []byte, to net.Addr) (int, error) {
	if c.node.unplugged.Load() {
		return len(b), nil
	}
	return c.PacketConn.WriteTo(b, to)
}

type cabledListener struct {
	net.Listener
	node *testNode
}

func (c cabledListener) Accept() (net.Conn, error) {
	for {
		conn, err := c.Listener.Accept()
		if err != nil || !c.node.unplugged.Load() {
			c.node.accepts.Add(1)
			return conn, err
		}
		_ = conn.Close()
	}
}

func (n *testNode) dial(ctx context.Context, addr string) (net.Conn, error) {
	n.dials.Add(1)
	if n.unplugged.Load() {
		return nil, errors.New("unplugged")
	}
	return new(net.Dialer).DialContext(ctx, "tcp", addr)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func configure(t *testing.T, id string) (*testNode, Config) {
	t.Helper()
	for {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		n := &testNode{addr: listener.Addr().String()}
		packets, err := net.ListenPacket("udp", n.addr)
		if err != nil {
			continue // The port is taken for UDP.
		}
		t.Cleanup(func() { _ = packets.Close() })
		return n, Config{
			Self: Meta{ID: id, Name: "node " + id, ClusterAddr: n.addr, URL: "http://" + id},
			Key:  bytes.Repeat([]byte{7}, 32), Label: t.Name(),
			Packets: cabledPackets{packets, n}, Listener: cabledListener{listener, n}, Dial: n.dial,
			ProbeInterval: 50 * time.Millisecond,
		}
	}
}

func start(t *testing.T, id string, options ...func(*Config)) *testNode {
	t.Helper()
	n, cfg := configure(t, id)
	for _, option := range options {
		option(&cfg)
	}
	var err error
	n.Pool, err = Start(t.Context(), cfg)
	must(t, err)
	t.Cleanup(func() { must(t, n.Close()) })
	return n
}

func via(peer *testNode) func(*Config) {
	return func(c *Config) { c.Peers = append(c.Peers, Peer{Addr: peer.addr}) }
}

// noProbes leaves a test only what does not come from failure detection. In a
// pool of three, all need it: a node that is asked to probe for another would
// keep a goroutine for half its interval.
func noProbes(c *Config) { c.ProbeInterval = time.Hour }

func (n *testNode) member(id string) Member {
	members := n.Members()
	if i := slices.IndexFunc(members, func(m Member) bool { return m.ID == id }); i >= 0 {
		return members[i]
	}
	return Member{}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

// await relies on Changed alone, and so tests it.
func (n *testNode) await(t *testing.T, id string, holds func(Member) bool) {
	t.Helper()
	timeout := time.After(patience)
	for {
		changed := n.Changed()
		if m := n.member(id); m.ID == id && holds(m) {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			t.Fatalf("%s still sees %s as %+v", n.cfg.Self.ID, id, n.member(id))
		}
	}
}

func dead(m Member) bool { return !m.Alive }

func allMeet(t *testing.T, nodes ...*testNode) {
	t.Helper()
	for _, n := range nodes {
		for _, other := range nodes {
			n.await(t, other.cfg.Self.ID, func(m Member) bool { return m.Alive && m.Meta == other.cfg.Self })
		}
	}
}
