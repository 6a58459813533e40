package clusterport

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/moot/moot/node/internal/identity"
)

const patience = 30 * time.Second

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type testNode struct {
	*Port
	ca      *identity.Authority
	key     *identity.Key
	addr    string
	removed sync.Map
}

func newSwarm(t *testing.T) *identity.Authority {
	t.Helper()
	ca, err := identity.NewAuthority(identity.NewSecret())
	must(t, err)
	return ca
}

func bind(t *testing.T, ca *identity.Authority, timeout time.Duration) *testNode {
	t.Helper()
	n := &testNode{ca: ca, key: identity.NewKey()}
	port, err := Bind(Config{Addr: "127.0.0.1:0", HandshakeTimeout: timeout, Removed: func(id string) bool {
		_, removed := n.removed.Load(id)
		return removed
	}})
	must(t, err)
	t.Cleanup(func() { must(t, port.Close()) })
	n.Port, n.addr = port, port.Addr().String()
	for _, name := range protocolNames {
		port.Listener(Protocol(name))
	}
	return n
}

func (n *testNode) serve(t *testing.T, incarnation string) *testNode {
	t.Helper()
	self, err := n.ca.Credentials(n.key, incarnation)
	must(t, err)
	n.Serve(self)
	return n
}

func start(t *testing.T, ca *identity.Authority, incarnation string) *testNode {
	t.Helper()
	return bind(t, ca, patience).serve(t, incarnation)
}

func (n *testNode) accept(t *testing.T, protocol Protocol) *Conn {
	t.Helper()
	conn, err := n.Listener(protocol).Accept()
	must(t, err)
	return conn.(*Conn)
}

func connect(t *testing.T, from, to *testNode, protocol Protocol) (dialed, accepted *Conn) {
	t.Helper()
	dialed, err := from.Dial(t.Context(), to.addr, protocol, to.key.ID())
	must(t, err)
	return dialed, to.accept(t, protocol)
}

func wantCarries(t *testing.T, from, to net.Conn) {
	t.Helper()
	_, err := io.WriteString(from, "hello")
	must(t, err)
	got := make([]byte, 5)
	if _, err := io.ReadFull(to, got); err != nil || string(got) != "hello" {
		t.Fatalf("read %q, %v", got, err)
	}
}

func wantEnded(t *testing.T, conn net.Conn) {
	t.Helper()
	_ = conn.SetReadDeadline(time.Now().Add(patience))
	if _, err := conn.Read(make([]byte, 1)); err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("the connection is still open: %v", err)
	}
}

func dialPlain(t *testing.T, addr string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", addr)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func TestEachProtocolReachesItsListener(t *testing.T) {
	ca := newSwarm(t)
	a, b := start(t, ca, "one"), start(t, ca, "one")
	for _, protocol := range []Protocol{Raft, Call, Gossip, Admin} {
		dialed, accepted := connect(t, a, b, protocol)
		if dialed.PeerID() != b.key.ID() || accepted.PeerID() != a.key.ID() || accepted.PeerIncarnation() != "one" {
			t.Errorf("%s: the ends see %v and %v", protocol, dialed.peer, accepted.peer)
		}
		wantCarries(t, accepted, dialed)
		wantCarries(t, dialed, accepted)
		must(t, dialed.Close())
		if _, err := accepted.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			t.Errorf("%s: a close reads as %v", protocol, err)
		}
	}
	if udp := b.Packets().LocalAddr().String(); udp != b.addr {
		t.Errorf("UDP is on %s, TCP on %s", udp, b.addr)
	}
}

func TestConnectionOutlivesItsDialContext(t *testing.T) {
	ca := newSwarm(t)
	a, b := start(t, ca, "one"), start(t, ca, "one")
	ctx, cancel := context.WithCancel(t.Context())
	dialed, err := a.Dial(ctx, b.addr, Raft, "")
	cancel()
	must(t, err)
	wantCarries(t, dialed, b.accept(t, Raft))
}

func TestBadAddressNamesTheFlag(t *testing.T) {
	taken, udpTaken := bind(t, nil, 0), bind(t, nil, 0)
	must(t, udpTaken.tcp.Close())
	for addr, want := range map[string]string{
		taken.addr: "in use", udpTaken.addr: "in use", "7401": "HOST:PORT", "127.0.0.1:70000": "invalid port",
	} {
		_, err := Bind(Config{Addr: addr})
		for _, part := range []string{addr, want, "--cluster"} {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%v does not mention %q", err, part)
			}
		}
	}
}

func TestJoinerBindsFirstAndServesLater(t *testing.T) {
	ca := newSwarm(t)
	member, joiner := start(t, ca, "one"), bind(t, ca, patience)
	if _, err := joiner.Dial(t.Context(), member.addr, Admin, ""); !errors.Is(err, ErrNotReady) {
		t.Errorf("dialing without credentials: %v", err)
	}
	dialPlain(t, joiner.addr)

	dialed, err := DialJoin(t.Context(), member.addr, ca.Pin(), "one")
	must(t, err)
	defer dialed.Close()
	accepted := member.accept(t, Join)
	if dialed.PeerID() != member.key.ID() || accepted.PeerID() != "" {
		t.Errorf("the ends see %v and %v", dialed.peer, accepted.peer)
	}
	wantCarries(t, dialed, accepted)

	dialed, accepted = connect(t, member, joiner.serve(t, "one"), Raft)
	wantCarries(t, dialed, accepted)
}

func TestCloseEndsEverything(t *testing.T) {
	ca := newSwarm(t)
	a, b, silent := start(t, ca, "one"), start(t, ca, "one"), bind(t, ca, patience)
	idle := dialPlain(t, a.addr)
	_, fromA := connect(t, a, b, Raft)
	toA, _ := connect(t, b, a, Call)
	listener := a.Listener(Gossip)
	blocked := make(chan error, 2)
	go func() { _, err := listener.Accept(); blocked <- err }()
	go func() { _, err := a.Dial(context.Background(), silent.addr, Raft, ""); blocked <- err }()
	midway, err := silent.tcp.Accept()
	must(t, err)
	defer midway.Close()
	_, err = midway.Read(make([]byte, 1))
	must(t, err)

	must(t, a.Close())
	for _, conn := range []net.Conn{idle, fromA, toA} {
		wantEnded(t, conn)
	}
	for range 2 {
		if err := <-blocked; !errors.Is(err, net.ErrClosed) {
			t.Errorf("a blocked call ended with %v", err)
		}
	}
}

func TestSilentPeersTimeOut(t *testing.T) {
	ca := newSwarm(t)
	impatient, silent := bind(t, ca, 50*time.Millisecond).serve(t, "one"), bind(t, ca, patience)
	wantEnded(t, dialPlain(t, impatient.addr))
	if _, err := impatient.Dial(t.Context(), silent.addr, Raft, ""); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("dialing a silent port: %v", err)
	}
}

func TestIdleConnectionsKeepNoMemberOut(t *testing.T) {
	ca := newSwarm(t)
	a, b := start(t, ca, "one"), bind(t, ca, time.Hour).serve(t, "one")
	oldest := dialPlain(t, b.addr)
	for range maxHandshakes {
		dialPlain(t, b.addr)
	}
	wantEnded(t, oldest)
	dialed, accepted := connect(t, a, b, Raft)
	wantCarries(t, dialed, accepted)
}

func TestClosedListenerRefusesUntilReopened(t *testing.T) {
	ca := newSwarm(t)
	a, b := start(t, ca, "one"), start(t, ca, "one")
	unaccepted, err := a.Dial(t.Context(), b.addr, Raft, "")
	must(t, err)
	must(t, b.Listener(Raft).Close())
	wantEnded(t, unaccepted)
	if _, err := a.Dial(t.Context(), b.addr, Raft, ""); !errors.Is(err, ErrNotReady) {
		t.Errorf("dialing a closed listener: %v", err)
	}
	b.Listener(Raft)
	dialed, accepted := connect(t, a, b, Raft)
	wantCarries(t, dialed, accepted)
}
