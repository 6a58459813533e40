// Package clusterport is the one port on which nodes talk to each other: TCP with
// mutual TLS for streams, sorted by protocol, and UDP for gossip's probes.
//
// Except on the Join protocol, a connection is handed out only after both ends
// have proved that they belong to the same swarm, and a dialer that is turned
// away learns why. The package makes no compatibility promise.
package clusterport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moot/moot/node/internal/identity"
)

// Config is what Bind needs.
type Config struct {
	Addr string // host:port; port 0 picks a free one
	// Removed reports whether the node with this id was removed from the swarm.
	// It is called for each handshake, from many goroutines. Nil means nobody was.
	Removed func(id string) bool
	Logger  *slog.Logger
	// HandshakeTimeout bounds the way from connecting to the verdict. The default is 5 s.
	HandshakeTimeout time.Duration
}

// Port is a bound cluster port.
type Port struct {
	cfg     Config
	tcp     *net.TCPListener
	udp     *net.UDPConn
	self    atomic.Pointer[identity.Credentials]
	serving sync.Once
	life    context.Context // ends, under mu, when the port is closed
	end     context.CancelFunc
	workers sync.WaitGroup

	mu        sync.Mutex
	listeners map[Protocol]*listener
	arriving  []net.Conn // in their handshake, oldest first
	conns     map[*Conn]struct{}
}

// Bind takes the address, for TCP and UDP. Until Serve is called, connections
// succeed and then wait in the system's backlog.
func Bind(cfg Config) (*Port, error) {
	cfg.HandshakeTimeout = cmp.Or(cfg.HandshakeTimeout, defaultHandshakeTimeout)
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	if cfg.Removed == nil {
		cfg.Removed = func(string) bool { return false }
	}
	if _, _, err := net.SplitHostPort(cfg.Addr); err != nil {
		return nil, fmt.Errorf("cluster address %q is not HOST:PORT: give --cluster one such as 127.0.0.1:7401", cfg.Addr)
	}
	tcp, udp, err := bindBoth(cfg.Addr)
	if errors.Is(err, errAddressInUse) {
		return nil, fmt.Errorf("cluster address %s is in use: stop what listens there, or choose another with --cluster (%w)", cfg.Addr, err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot listen on cluster address %s: choose another with --cluster (%w)", cfg.Addr, err)
	}
	life, end := context.WithCancel(context.Background())
	return &Port{
		cfg: cfg, tcp: tcp, udp: udp, life: life, end: end,
		listeners: map[Protocol]*listener{},
		conns:     map[*Conn]struct{}{},
	}, nil
}

func bindBoth(addr string) (*net.TCPListener, *net.UDPConn, error) {
	wanted, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil {
		return nil, nil, err
	}
	for attempt := 1; ; attempt++ {
		tcp, err := net.ListenTCP("tcp", wanted)
		if err != nil {
			return nil, nil, err
		}
		udp, err := net.ListenUDP("udp", &net.UDPAddr{IP: wanted.IP, Zone: wanted.Zone, Port: tcp.Addr().(*net.TCPAddr).Port})
		if err == nil {
			return tcp, udp, nil
		}
		_ = tcp.Close()
		// A port that the system picked for TCP may be taken for UDP.
		if wanted.Port != 0 || attempt == 20 {
			return nil, nil, err
		}
	}
}

// Addr is the address that was bound. Its IP is unspecified if the port listens
// on all interfaces.
func (p *Port) Addr() netip.AddrPort {
	bound := p.tcp.Addr().(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(bound.Addr().Unmap(), bound.Port())
}

// Packets is the UDP socket. Nothing in this package reads it.
func (p *Port) Packets() net.PacketConn { return p.udp }

// Serve starts answering and dialing as self, and returns at once. A later call
// changes the credentials of new connections, as when founding has given the
// swarm its incarnation.
func (p *Port) Serve(self *identity.Credentials) {
	p.self.Store(self)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() == nil {
		p.serving.Do(func() { p.workers.Go(p.acceptAll) })
	}
}

// Close frees the address, and ends the listeners and every connection, dialed
// or accepted. It may be called more than once.
func (p *Port) Close() error {
	p.mu.Lock()
	p.end()
	for _, raw := range p.arriving {
		_ = raw.Close()
	}
	p.mu.Unlock()
	// Gossip may have closed the UDP socket already, and no error here has a remedy.
	_, _ = p.tcp.Close(), p.udp.Close()
	p.closeConns(func(*Conn) bool { return true })
	p.workers.Wait()
	return nil
}
