package consensus

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/raft"
)

// writeStep is how much a peer has to take within its time-out.
const writeStep = 64 << 10

// streamLayer gives Raft's transport connections that time out when a peer makes
// no progress, however large the message, and that all end when the node stops.
type streamLayer struct {
	net.Listener
	life    *lifetime
	dial    func(ctx context.Context, id string) (net.Conn, error)
	timeout time.Duration
	// answerTimeout is how long a dialled peer may think.
	answerTimeout time.Duration
}

// dialError tells a peer that cannot be reached from a pooled connection that went stale.
type dialError struct{ error }

func (s streamLayer) Dial(id raft.ServerAddress, _ time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(s.life.ctx, s.timeout)
	defer cancel()
	conn, err := s.dial(ctx, string(id))
	if err != nil {
		return nil, dialError{err}
	}
	return s.watch(conn, s.answerTimeout), nil
}

func (s streamLayer) Accept() (net.Conn, error) {
	conn, err := s.Listener.Accept()
	if err != nil {
		return nil, err
	}
	// Raft does not wait for its handlers, but each one closes its connection last.
	if !s.life.add() {
		abort(conn)
		return nil, net.ErrClosed
	}
	// A connection may rest between requests, but not within one: a leader that
	// falls silent while it sends a snapshot would block the follower's main loop.
	accepted := s.watch(conn, 10*time.Minute)
	accepted.closed = sync.OnceFunc(s.life.tasks.Done)
	return accepted, nil
}

func (s streamLayer) watch(conn net.Conn, turnTimeout time.Duration) *peerConn {
	return &peerConn{
		Conn: conn, life: s.life, timeout: s.timeout, turnTimeout: turnTimeout,
		forget: context.AfterFunc(s.life.ctx, func() { abort(conn) }),
	}
}

// abort closes the socket under TLS first, whose farewell can wait seconds for a silent peer.
func abort(conn net.Conn) {
	if secured, ok := conn.(interface{ NetConn() net.Conn }); ok {
		_ = secured.NetConn().Close()
	}
	_ = conn.Close()
}

// peerConn is used by one goroutine at a time, which reads and writes in turn.
type peerConn struct {
	net.Conn
	life *lifetime
	// turnTimeout bounds the wait for a message's first bytes, and timeout every other wait.
	timeout, turnTimeout time.Duration
	midMessage           bool
	forget               func() bool
	closed               func()
}

func (c *peerConn) Read(data []byte) (int, error) {
	wait := c.turnTimeout
	if c.midMessage {
		wait = c.timeout
	}
	c.midMessage = true
	if err := c.SetReadDeadline(time.Now().Add(wait)); err != nil {
		return 0, err
	}
	n, err := c.Conn.Read(data)
	if err != nil {
		// Raft drains a failed snapshot, which would wait a second time.
		abort(c.Conn)
	}
	return n, err
}

func (c *peerConn) Write(data []byte) (written int, err error) {
	c.midMessage = false
	for written < len(data) && err == nil {
		// This check is what keeps a failed node's last words from its peers.
		if c.life.stopped() {
			return written, net.ErrClosed
		}
		if err = c.SetWriteDeadline(time.Now().Add(c.timeout)); err == nil {
			var n int
			n, err = c.Conn.Write(data[written:min(written+writeStep, len(data))])
			written += n
		}
	}
	return written, err
}

func (c *peerConn) Close() error {
	c.forget()
	abort(c.Conn)
	if c.closed != nil {
		c.closed()
	}
	return nil
}

// deafListener is for a transport that only dials.
type deafListener struct {
	net.Listener
	done chan struct{}
}

func (l deafListener) Accept() (net.Conn, error) {
	<-l.done
	return nil, net.ErrClosed
}

func (l deafListener) Close() error {
	close(l.done)
	return nil
}
