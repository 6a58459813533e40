package consensus

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/raft"
)

// gate holds up those who pass while it is shut.
type gate struct {
	mu      sync.RWMutex
	isShut  atomic.Bool
	waiting atomic.Int32
}

func (g *gate) shut() {
	g.mu.Lock()
	g.isShut.Store(true)
}

func (g *gate) open() {
	if g.isShut.Swap(false) {
		g.mu.Unlock()
	}
}

func (g *gate) pass() {
	if g.isShut.Load() {
		g.waiting.Add(1)
		g.mu.RLock()
		g.waiting.Add(-1)
		g.mu.RUnlock()
	}
}

var errDiskFull = errors.New("no space left")

// faultyStore stalls, fails, or reads back a flipped bit.
type faultyStore struct {
	Store
	*diskFaults
}

type diskFaults struct {
	writes          gate
	full, flipReads atomic.Bool
}

func (s faultyStore) StoreLogs(records []*raft.Log) error {
	s.writes.pass()
	if s.full.Load() {
		return errDiskFull
	}
	return s.Store.StoreLogs(records)
}

func (s faultyStore) Set(key, value []byte) error {
	if s.full.Load() {
		return errDiskFull
	}
	return s.Store.Set(key, value)
}

func (s faultyStore) GetLog(index uint64, record *raft.Log) error {
	err := s.Store.GetLog(index, record)
	if err == nil && s.flipReads.Load() && record.Type == raft.LogCommand {
		record.Data[len(record.Data)/2] ^= 1
	}
	return err
}

// dial reaches a member over loopback. Between two sides of a partition it is a
// black hole: dials hang, and what is written is lost.
func (m *member) dial(ctx context.Context, id string) (net.Conn, error) {
	found, ok := m.swarm.members.Load(id)
	if !ok {
		return nil, errors.New("unknown peer")
	}
	to := found.(*member)
	if m.side.Load() != to.side.Load() {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	addr := to.addr.Load()
	if addr == nil {
		return nil, errors.New("connection refused")
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", *addr)
	if err != nil {
		return nil, err
	}
	// The port may have gone to another test's node since it was looked up.
	if to.addr.Load() != addr {
		return nil, errors.Join(errors.New("connection refused"), conn.Close())
	}
	return &lossyConn{Conn: conn, from: m, to: to}, nil
}

// listedListener withdraws a member's address before its port is free for others.
type listedListener struct {
	net.Listener
	owner *member
}

func (l listedListener) Close() error {
	l.owner.addr.Store(nil)
	return l.Listener.Close()
}

type lossyConn struct {
	net.Conn
	from, to *member
	lost     bool
}

func (c *lossyConn) Write(data []byte) (int, error) {
	if c.lost = c.lost || c.from.side.Load() != c.to.side.Load(); c.lost {
		return len(data), nil
	}
	return c.Conn.Write(data)
}

func (c *lossyConn) Read(data []byte) (int, error) {
	n, err := c.Conn.Read(data)
	c.from.answers.pass()
	return n, err
}
