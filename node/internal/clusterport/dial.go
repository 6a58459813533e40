package clusterport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/moot/moot/node/internal/identity"
)

const maxVerdict = 128

// Dial connects to the node at addr, which must have the given id unless that is
// empty. A refusal by either end wraps a Reason. ctx bounds only the dialing.
func (p *Port) Dial(ctx context.Context, addr string, protocol Protocol, id string) (*Conn, error) {
	self := p.self.Load()
	if self == nil {
		return nil, dialError(addr, ErrNotReady)
	}
	d := dialer{
		protocol: protocol, pin: self.Pin, timeout: p.cfg.HandshakeTimeout,
		certificates: []tls.Certificate{self.Certificate},
		judge: func(peer identity.Member) Reason {
			if id != "" && peer.ID != id {
				return ErrWrongNode
			}
			reason := matchIncarnations(protocol, self.Incarnation, peer.Incarnation)
			if reason == "" && p.cfg.Removed(peer.ID) {
				return ErrPeerRemoved
			}
			return reason
		},
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.life, func() { cancel(net.ErrClosed) })()
	conn, err := d.dial(ctx, addr)
	if err != nil {
		return nil, dialError(addr, err)
	}
	switch {
	case !p.track(conn):
		err = net.ErrClosed
	case p.cfg.Removed(conn.peer.ID): // since the handshake, when Disconnect could not find it
		err = ErrPeerRemoved
	default:
		return conn, nil
	}
	_ = conn.Close()
	return nil, dialError(addr, err)
}

// DialAs connects a program that has a member's credentials, and no port, to the
// node at addr. A refusal by either end wraps a Reason.
func DialAs(ctx context.Context, addr string, protocol Protocol, self *identity.Credentials) (net.Conn, error) {
	d := dialer{
		protocol: protocol, pin: self.Pin, timeout: defaultHandshakeTimeout, certificates: []tls.Certificate{self.Certificate},
		judge: func(peer identity.Member) Reason {
			return matchIncarnations(protocol, self.Incarnation, peer.Incarnation)
		},
	}
	conn, err := d.dial(ctx, addr)
	if err != nil {
		return nil, dialError(addr, err)
	}
	return conn, nil
}

// DialJoin connects a newcomer, which has no certificate, to the node at addr.
// That node must be of the pinned swarm, and of the given incarnation unless that
// is empty. A refusal by either end wraps a Reason.
func DialJoin(ctx context.Context, addr string, pin identity.Pin, incarnation string) (*Conn, error) {
	d := dialer{protocol: Join, pin: pin, timeout: defaultHandshakeTimeout, judge: func(peer identity.Member) Reason {
		if incarnation == "" {
			return ""
		}
		return matchIncarnations(Join, incarnation, peer.Incarnation)
	}}
	conn, err := d.dial(ctx, addr)
	if err != nil {
		return nil, dialError(addr, err)
	}
	return conn, nil
}

func dialError(addr string, err error) error { return fmt.Errorf("connect to %s: %w", addr, err) }

type dialer struct {
	protocol     Protocol
	pin          identity.Pin
	certificates []tls.Certificate
	judge        func(peer identity.Member) Reason
	timeout      time.Duration
}

func (d dialer) dial(ctx context.Context, addr string) (*Conn, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, d.timeout, fmt.Errorf("no answer in %s: %w", d.timeout, context.DeadlineExceeded))
	defer cancel()
	raw, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	watchForSilence(raw.(*net.TCPConn))
	keep := context.AfterFunc(ctx, func() { _ = raw.Close() })
	conn, err := d.greet(raw)
	if !keep() {
		err = context.Cause(ctx)
	}
	if err != nil {
		_ = raw.Close()
		return nil, err
	}
	return conn, nil
}

func (d dialer) greet(raw net.Conn) (*Conn, error) {
	conn := &Conn{raw: raw}
	secure := tls.Client(raw, &tls.Config{
		MinVersion:                  tls.VersionTLS13,
		Certificates:                d.certificates,
		NextProtos:                  []string{string(d.protocol)},
		DynamicRecordSizingDisabled: true,
		// The usual check is of a host name and a date. VerifyConnection checks the
		// CA and the id instead, and fails the handshake before the peer admits us.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if state.NegotiatedProtocol != string(d.protocol) {
				return ErrNotClusterPort
			}
			peer, err := d.pin.Verify(state.PeerCertificates)
			if errors.Is(err, identity.ErrOtherSwarm) {
				return ErrOtherSwarm
			}
			if err != nil {
				return ErrNotClusterPort
			}
			if reason := d.judge(peer); reason != "" {
				return reason
			}
			conn.peer = peer
			return nil
		},
	})
	if err := secure.Handshake(); err != nil {
		return nil, explainHandshake(err)
	}
	conn.Conn = secure
	return conn, readVerdict(secure)
}

// explainHandshake knows that a cluster port speaks TLS, and never ends a
// handshake with an alert.
func explainHandshake(err error) error {
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	op, ok := errors.AsType[*net.OpError](err)
	if notTLS || ok && op.Op == "remote error" {
		return ErrNotClusterPort
	}
	return err
}

// readVerdict takes a byte at a time, as what follows the line is the caller's.
func readVerdict(conn io.Reader) error {
	line := make([]byte, maxVerdict)
	for n := range line {
		if _, err := io.ReadFull(conn, line[n:n+1]); err != nil {
			return fmt.Errorf("read verdict: %w", err)
		}
		if line[n] != '\n' {
			continue
		}
		if verdict := string(line[:n]); verdict != admitted {
			return Reason(verdict)
		}
		return nil
	}
	return ErrNotClusterPort
}
