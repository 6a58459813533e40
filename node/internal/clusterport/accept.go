package clusterport

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"slices"
	"time"

	"github.com/moot/moot/node/internal/identity"
)

const (
	defaultHandshakeTimeout = 5 * time.Second
	maxHandshakes           = 256
	admitted                = "ok"

	answerToHTTP = "HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\n" +
		"This is a moot cluster port. The API is at the node's --http address, port 7400 by default.\n"
)

func (p *Port) acceptAll() {
	for {
		raw, err := p.tcp.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			// Most often the process is out of file descriptors, which passes.
			p.cfg.Logger.Warn("cluster port cannot accept", "error", err)
			select {
			case <-time.After(time.Second):
			case <-p.life.Done():
			}
			continue
		}
		if !p.beginHandshake(raw) {
			_ = raw.Close()
			return
		}
		p.workers.Go(func() {
			if err := p.admit(raw); err != nil {
				_ = raw.Close()
				p.cfg.Logger.Debug("cluster connection refused", "from", raw.RemoteAddr().String(), "error", err)
			}
		})
	}
}

// beginHandshake makes room by dropping the oldest handshake. Refusing the
// newest would let a few idle connections keep every member out.
func (p *Port) beginHandshake(raw net.Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		return false
	}
	if len(p.arriving) == maxHandshakes {
		_ = p.arriving[0].Close()
		p.arriving = slices.Delete(p.arriving, 0, 1)
	}
	p.arriving = append(p.arriving, raw)
	return true
}

func (p *Port) endHandshake(raw net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.arriving = slices.DeleteFunc(p.arriving, func(c net.Conn) bool { return c == raw })
}

func (p *Port) admit(raw *net.TCPConn) error {
	watchForSilence(raw)
	self := p.self.Load()
	secure, err := p.handshake(raw, self)
	if err != nil {
		return err
	}
	state := secure.ConnectionState()
	protocol := Protocol(state.NegotiatedProtocol)
	conn := &Conn{Conn: secure, raw: raw}
	var reason Reason
	if protocol != Join {
		if conn.peer, err = self.Pin.Verify(state.PeerCertificates); err != nil {
			reason = ErrOtherSwarm
		} else {
			reason = matchIncarnations(protocol, self.Incarnation, conn.peer.Incarnation)
		}
	}
	// Tracked before asking about removal, so that a Disconnect in between finds it.
	if !p.track(conn) {
		return net.ErrClosed
	}
	if reason == "" && protocol != Join && p.cfg.Removed(conn.peer.ID) {
		reason = ErrRemoved
	}
	if reason == "" && !p.hasRoom(protocol) {
		reason = ErrNotReady
	}
	if err = tell(conn, reason); err == nil && !p.deliver(protocol, conn) {
		err = ErrNotReady
	}
	if err != nil {
		_ = conn.Close()
	}
	return err
}

func (p *Port) handshake(raw *net.TCPConn, self *identity.Credentials) (*tls.Conn, error) {
	defer p.endHandshake(raw)
	if err := raw.SetDeadline(time.Now().Add(p.cfg.HandshakeTimeout)); err != nil {
		return nil, err
	}
	secure := tls.Server(raw, &tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{self.Certificate},
		NextProtos:   protocolNames,
		// TLS proves that the client has the key. Its chain is judged afterwards,
		// where a refusal can carry a reason.
		ClientAuth:                  tls.RequestClientCert,
		SessionTicketsDisabled:      true,
		DynamicRecordSizingDisabled: true,
	})
	err := secure.Handshake()
	if notTLS, ok := errors.AsType[tls.RecordHeaderError](err); ok && notTLS.Conn != nil {
		_, _ = io.WriteString(raw, answerToHTTP)
		// Closing with the request unread would reset the connection, and lose the answer.
		_ = raw.CloseWrite()
		_, _ = io.CopyN(io.Discard, raw, 64<<10)
	}
	return secure, err
}

// tell sends the verdict, and returns the reason as an error if there is one.
func tell(conn net.Conn, reason Reason) error {
	if reason != "" {
		_, _ = io.WriteString(conn, string(reason)+"\n")
		return reason
	}
	if _, err := io.WriteString(conn, admitted+"\n"); err != nil {
		return err
	}
	return conn.SetDeadline(time.Time{})
}
