// Package listener is the API's port. It serves TLS and plain HTTP on one
// address, told apart by their first byte, and keeps tokens off the network:
// plain HTTP is for loopback, unless it is allowed for a proxy. The package
// makes no compatibility promise.
package listener

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/moot/moot/contracts"
)

const (
	tlsHandshakeByte = 0x16
	firstByteTimeout = 30 * time.Second
	// maxConns keeps file descriptors for the node's own files. More callers
	// wait in the system's backlog.
	maxConns = 30_000
)

type mixed struct {
	net.Listener
	tls    *tls.Config
	ready  chan net.Conn
	slots  chan struct{}
	closed chan struct{}
	once   sync.Once
	work   sync.WaitGroup

	mu     sync.Mutex
	silent map[net.Conn]bool // accepted, and yet to send a byte
}

// Mixed hands out the connections of inner, as a *tls.Conn if they speak TLS.
func Mixed(inner net.Listener, config *tls.Config) net.Listener {
	m := &mixed{
		Listener: inner, tls: config, ready: make(chan net.Conn), closed: make(chan struct{}),
		slots: make(chan struct{}, min(maxConns, fileLimit()*3/4)), silent: map[net.Conn]bool{},
	}
	m.work.Go(m.accept)
	return m
}

func (m *mixed) accept() {
	for {
		select {
		case m.slots <- struct{}{}:
		case <-m.closed:
			return
		}
		conn, err := m.Listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			<-m.slots
			time.Sleep(50 * time.Millisecond) // out of file descriptors, most likely
			continue
		}
		m.work.Go(func() { m.sort(&peeked{Conn: conn, release: sync.OnceFunc(func() { <-m.slots })}) })
	}
}

func (m *mixed) sort(raw *peeked) {
	first := make([]byte, 1)
	ok := m.watch(raw, true) && raw.SetReadDeadline(time.Now().Add(firstByteTimeout)) == nil
	if ok {
		_, err := io.ReadFull(raw.Conn, first)
		ok = err == nil && raw.SetReadDeadline(time.Time{}) == nil
	}
	m.watch(raw, false)
	raw.first = first
	var conn net.Conn = raw
	if first[0] == tlsHandshakeByte {
		conn = tls.Server(raw, m.tls)
	}
	if ok {
		select {
		case m.ready <- conn:
			return
		case <-m.closed:
		}
	}
	_ = raw.Close()
}

// watch reports whether the listener is still open.
func (m *mixed) watch(conn net.Conn, silent bool) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if delete(m.silent, conn); silent && m.silent != nil {
		m.silent[conn] = true
	}
	return m.silent != nil
}

func (m *mixed) Accept() (net.Conn, error) {
	select {
	case conn := <-m.ready:
		return conn, nil
	case <-m.closed:
		return nil, net.ErrClosed
	}
}

func (m *mixed) Close() (err error) {
	m.once.Do(func() {
		close(m.closed)
		err = m.Listener.Close()
		m.mu.Lock()
		for conn := range m.silent {
			_ = conn.Close()
		}
		m.silent = nil
		m.mu.Unlock()
		m.work.Wait()
	})
	return err
}

// peeked gives back the byte that was read to sort it.
type peeked struct {
	net.Conn
	first   []byte
	release func()
}

func (p *peeked) Read(into []byte) (int, error) {
	if len(p.first) == 0 {
		return p.Conn.Read(into)
	}
	n := copy(into, p.first)
	p.first = p.first[n:]
	return n, nil
}

// CloseWrite lets net/http end a refused upload without losing the answer.
func (p *peeked) CloseWrite() error {
	if tcp, ok := p.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}

// SetWriteBuffer bounds what the system holds for a caller that does not read.
func (p *peeked) SetWriteBuffer(bytes int) error {
	if tcp, ok := p.Conn.(*net.TCPConn); ok {
		return tcp.SetWriteBuffer(bytes)
	}
	return nil
}

func (p *peeked) Close() error {
	p.release()
	return p.Conn.Close()
}

// RequireTLS refuses plain HTTP from other machines, except for health checks,
// which carry no token.
func RequireTLS(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		from, _ := netip.ParseAddrPort(r.RemoteAddr) // what does not parse is not loopback
		if r.TLS != nil || from.Addr().Unmap().IsLoopback() || r.URL.Path == "/healthz" || r.URL.Path == "/readyz" {
			next.ServeHTTP(w, r)
			return
		}
		problem := contracts.ErrDenied.Errorf(`callers on other machines need TLS: use https:// with the CA that "moot ca" prints, or start the node with --http-plain behind a proxy`)
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(problem.Status)
		_ = json.NewEncoder(w).Encode(problem)
	})
}
