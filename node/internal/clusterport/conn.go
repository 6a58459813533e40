package clusterport

import (
	"net"
	"time"

	"github.com/moot/moot/node/internal/identity"
)

// giveUpAfter is how long a peer may leave data unacknowledged. TCP alone would
// back off for minutes, and stay silent long after a partition has healed.
const giveUpAfter = 10 * time.Second

// Conn is an admitted connection.
type Conn struct {
	net.Conn
	raw  net.Conn
	peer identity.Member
	port *Port // nil if it came from DialJoin
}

// PeerID is the id that the other end proved. It is empty for an accepted Join.
func (c *Conn) PeerID() string { return c.peer.ID }

// PeerIncarnation is the other end's incarnation. It is empty for an accepted
// Join, and on Admin while that end is founding.
func (c *Conn) PeerIncarnation() string { return c.peer.Incarnation }

// Close never blocks. It skips TLS's closing message, which waits for seconds on
// a peer that has stopped reading; every protocol here frames its own messages.
func (c *Conn) Close() error {
	if c.port != nil {
		c.port.mu.Lock()
		delete(c.port.conns, c)
		c.port.mu.Unlock()
	}
	return c.raw.Close()
}

// Disconnect ends every connection to and from the node with this id. Call it
// once Config.Removed reports the id, and none can slip through.
func (p *Port) Disconnect(id string) {
	p.closeConns(func(c *Conn) bool { return c.peer.ID == id })
}

// track makes c known to Close and Disconnect, unless the port is closed.
func (p *Port) track(c *Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		return false
	}
	c.port = p
	p.conns[c] = struct{}{}
	return true
}

func (p *Port) closeConns(match func(*Conn) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for c := range p.conns {
		if match(c) {
			delete(p.conns, c)
			_ = c.raw.Close()
		}
	}
}

// watchForSilence makes the system end a connection whose peer has gone. A
// system that refuses these options still carries the traffic.
func watchForSilence(conn *net.TCPConn) {
	_ = conn.SetKeepAliveConfig(net.KeepAliveConfig{Enable: true, Idle: giveUpAfter / 2, Interval: time.Second, Count: 5})
	_ = setUserTimeout(conn, giveUpAfter)
}
