package client

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moot/moot/contracts"
)

// ErrClosed is in the error of a call that [Client.Close] ended or refused.
var ErrClosed = errors.New("the client is closed")

const closeGrace = 2 * time.Second

// remote is the Caller that speaks HTTP. Every request is a POST to /v1/batch,
// and one try at one node; trying again is up to each call.
type remote struct {
	transport *http.Transport
	header    http.Header
	patience  time.Duration
	recalling chan struct{} // a place for each recall under way
	keys      contracts.MadeUpKeys

	nodes   []*node
	current atomic.Pointer[node] // nil until the first node fails
	reached atomic.Bool          // some node has answered

	// Stale reads have lanes of their own: without a quorum the others fill up.
	ordinary, stale lanes

	// Calls end with open, and the work that they leave behind ends with life.
	open       context.Context
	beginClose context.CancelCauseFunc
	life       context.Context
	endLife    context.CancelFunc
	admission  sync.RWMutex
	busy       sync.WaitGroup // calls and what they leave behind
	watchers   sync.WaitGroup
}

// admit counts a call in busy, unless the client is closed.
func (r *remote) admit() bool {
	r.admission.RLock()
	defer r.admission.RUnlock()
	if r.open.Err() != nil {
		return false
	}
	r.busy.Add(1)
	return true
}

// whileOpen gives a context that Close ends too.
func (r *remote) whileOpen(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(r.open, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

func (r *remote) close() {
	r.admission.Lock()
	r.beginClose(ErrClosed)
	r.admission.Unlock()

	grace := time.AfterFunc(closeGrace, r.endLife)
	r.busy.Wait()
	grace.Stop()
	r.endLife()
	r.watchers.Wait()
	r.transport.CloseIdleConnections()
}

// pick gives the node that calls go to now.
func (r *remote) pick() *node {
	if n := r.current.Load(); n != nil {
		return n
	}
	r.current.CompareAndSwap(nil, r.nodes[0])
	return r.current.Load()
}

// moveOn leaves a node that failed, unless another call has done so already. It
// passes over nodes that hung a moment ago, while there are others.
func (r *remote) moveOn(failed *node) {
	at := 0
	for r.nodes[at] != failed {
		at++
	}
	for step := 1; step <= len(r.nodes); step++ {
		if next := r.nodes[(at+step)%len(r.nodes)]; !next.hungLately() {
			r.current.CompareAndSwap(failed, next)
			return
		}
	}
	r.current.CompareAndSwap(failed, r.nodes[(at+1)%len(r.nodes)])
}
