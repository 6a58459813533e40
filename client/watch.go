package client

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	watchTick = 100 * time.Millisecond
	// A node with open requests is probed when it has been silent this long.
	quietFor = 300 * time.Millisecond
	// How long a probe may take. With no other node to turn to, haste gains little.
	probeLimit     = 600 * time.Millisecond
	onlyProbeLimit = 3 * time.Second
	maxProbeLimit  = 10 * time.Second
	shunFor        = 3 * time.Second
)

var errHung = errors.New("it does not answer")

// node is one address, and the requests that are open at it. To a request, a
// stopped process looks the same as a long wait. Only a probe tells them apart.
type node struct {
	base, batchURL string
	leastLimit     time.Duration

	mu       sync.Mutex
	requests map[*request]struct{}
	watched  bool
	heard    time.Time // the last sign of life, or the start of a request after a rest
	hung     time.Time
	limit    time.Duration
}

type request struct{ abort context.CancelCauseFunc }

func newNode(base string, only bool) *node {
	limit := probeLimit
	if only {
		limit = onlyProbeLimit
	}
	return &node{base: base, batchURL: base + "/v1/batch", leastLimit: limit, limit: limit, requests: map[*request]struct{}{}}
}

// track has req aborted if the node hangs before untrack.
func (r *remote) track(n *node, req *request) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.requests) == 0 {
		n.heard = time.Now()
	}
	n.requests[req] = struct{}{}
	if !n.watched {
		n.watched = true
		r.watchers.Go(func() { r.watch(n) })
	}
}

func (n *node) untrack(req *request, answered bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.requests, req)
	if answered {
		n.heard = time.Now()
	}
}

func (n *node) hungLately() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return !n.hung.IsZero() && time.Since(n.hung) < shunFor
}

// watch runs while the node has open requests.
func (r *remote) watch(n *node) {
	tick := time.NewTicker(watchTick)
	defer tick.Stop()
	for {
		select {
		case <-r.life.Done():
			return
		case <-tick.C:
		}
		n.mu.Lock()
		n.watched = len(n.requests) > 0
		watched, quiet, limit := n.watched, time.Since(n.heard) >= quietFor, n.limit
		n.mu.Unlock()
		if !watched {
			return
		}
		if quiet {
			began := time.Now()
			n.judge(began, r.probe(n, limit))
		}
	}
}

// probe reports whether anything came back in time. A refused connection does
// count: a node that is stopping still finishes the requests that it has.
func (r *remote) probe(n *node, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(r.life, limit)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, n.base+"/healthz", nil)
	if err != nil {
		return true
	}
	resp, err := r.transport.RoundTrip(req)
	if err != nil {
		return ctx.Err() == nil
	}
	defer resp.Body.Close()
	_, _ = io.CopyN(io.Discard, resp.Body, 4<<10) // so that the connection is kept
	return true
}

// judge acts on a probe. The limit follows the node's pace, so that one that is
// merely far away or busy is not given up again and again.
func (n *node) judge(began time.Time, answered bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	now := time.Now()
	switch {
	case answered:
		n.heard = now
		n.limit = min(max(n.leastLimit, 4*now.Sub(began)), maxProbeLimit)
	case n.heard.Before(began):
		n.hung = now
		n.limit = min(2*n.limit, maxProbeLimit)
		for req := range n.requests {
			req.abort(errHung)
		}
	}
}
