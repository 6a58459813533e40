package clusterport

import "net"

// backlog is how many admitted connections of one protocol may wait for Accept.
const backlog = 128

type listener struct {
	port     *Port
	protocol Protocol
	waiting  chan *Conn
	done     chan struct{}
}

// Listener gives the connections of one protocol, each a *Conn. While a protocol
// has no open listener, its dialers get ErrNotReady. Closing a listener leaves
// the connections that it handed out open, and a new one can be had afterwards.
func (p *Port) Listener(protocol Protocol) net.Listener {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.listeners[protocol] == nil {
		p.listeners[protocol] = &listener{port: p, protocol: protocol, waiting: make(chan *Conn, backlog), done: make(chan struct{})}
	}
	return p.listeners[protocol]
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.waiting:
		return conn, nil
	case <-l.done:
	case <-l.port.life.Done():
	}
	return nil, net.ErrClosed
}

func (l *listener) Addr() net.Addr { return l.port.tcp.Addr() }

func (l *listener) Close() error {
	l.port.mu.Lock()
	if l.port.listeners[l.protocol] == l {
		delete(l.port.listeners, l.protocol)
		close(l.done)
	}
	l.port.mu.Unlock()
	for {
		select {
		case conn := <-l.waiting:
			_ = conn.Close()
		default:
			return nil
		}
	}
}

func (p *Port) hasRoom(protocol Protocol) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	l := p.listeners[protocol]
	return l != nil && len(l.waiting) < backlog
}

// deliver never waits, so one protocol's stalled reader cannot hold up the others.
func (p *Port) deliver(protocol Protocol, conn *Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	l := p.listeners[protocol]
	if l == nil {
		return false
	}
	select {
	case l.waiting <- conn:
		return true
	default:
		return false
	}
}
