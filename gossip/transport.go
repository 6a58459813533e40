package gossip

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/hashicorp/memberlist"
)

// transport gives memberlist the caller's sockets.
type transport struct {
	life       context.Context
	cfg        Config
	advertised netip.AddrPort
	packets    chan *memberlist.Packet
	streams    chan net.Conn
	// tcpOnly counts the probes that only TCP got through since a packet last came.
	tcpOnly atomic.Int64
}

var _ memberlist.NodeAwareTransport = (*transport)(nil)

func newTransport(life context.Context, cfg Config, advertised netip.AddrPort) *transport {
	return &transport{
		life: life, cfg: cfg, advertised: advertised,
		packets: make(chan *memberlist.Packet),
		streams: make(chan net.Conn),
	}
}

func (t *transport) readPackets() {
	buffer := make([]byte, 64<<10)
	for {
		n, from, err := t.cfg.Packets.ReadFrom(buffer)
		if err != nil && !t.worthRetrying(err) {
			return
		}
		if n == 0 {
			continue
		}
		t.tcpOnly.Store(0)
		select {
		case t.packets <- &memberlist.Packet{Buf: bytes.Clone(buffer[:n]), From: from, Timestamp: time.Now()}:
		case <-t.life.Done():
			return
		}
	}
}

func (t *transport) acceptStreams() {
	for {
		conn, err := t.cfg.Listener.Accept()
		if err != nil {
			if t.worthRetrying(err) {
				continue
			}
			return
		}
		conn = t.untilClose(conn)
		select {
		case t.streams <- conn:
		case <-t.life.Done():
			_ = conn.Close()
			return
		}
	}
}

// worthRetrying pauses first, so that a lasting error does not spin.
func (t *transport) worthRetrying(err error) bool {
	if errors.Is(err, net.ErrClosed) {
		return false
	}
	select {
	case <-time.After(10 * time.Millisecond):
		return true
	case <-t.life.Done():
		return false
	}
}

// seemsDeaf notes a probe that only TCP got through. It is true once for each
// spell without packets that is too long to be chance.
func (t *transport) seemsDeaf() bool { return t.tcpOnly.Add(1) == 5 }

func (t *transport) FinalAdvertiseAddr(string, int) (net.IP, int, error) {
	return t.advertised.Addr().AsSlice(), int(t.advertised.Port()), nil
}

func (t *transport) PacketCh() <-chan *memberlist.Packet { return t.packets }

func (t *transport) StreamCh() <-chan net.Conn { return t.streams }

func (t *transport) WriteTo(packet []byte, addr string) (time.Time, error) {
	to, err := netip.ParseAddrPort(addr)
	if err != nil {
		return time.Time{}, err
	}
	_, err = t.cfg.Packets.WriteTo(packet, net.UDPAddrFromAddrPort(to))
	return time.Now(), err
}

func (t *transport) WriteToAddress(packet []byte, to memberlist.Address) (time.Time, error) {
	return t.WriteTo(packet, to.Addr)
}

func (t *transport) DialTimeout(addr string, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(t.life, timeout)
	defer cancel()
	conn, err := t.cfg.Dial(ctx, addr)
	if err != nil {
		return nil, err
	}
	return t.untilClose(conn), nil
}

func (t *transport) DialAddressTimeout(to memberlist.Address, timeout time.Duration) (net.Conn, error) {
	return t.DialTimeout(to.Addr, timeout)
}

// Shutdown has no error to give: the sockets' owner may have closed them first.
func (t *transport) Shutdown() error {
	_, _ = t.cfg.Packets.Close(), t.cfg.Listener.Close()
	return nil
}

// untilClose ends conn with the pool. memberlist would leave it to time out.
func (t *transport) untilClose(conn net.Conn) net.Conn {
	return &stream{Conn: conn, release: context.AfterFunc(t.life, func() { _ = conn.Close() })}
}

type stream struct {
	net.Conn
	release func() bool
}

func (s *stream) Close() error {
	s.release()
	return s.Conn.Close()
}
