package client

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/moot/moot/contracts"
)

// ErrUnreachable is in the error of a call whose last try got no answer from a
// node, beside [contracts.ErrNoQuorum] or [contracts.ErrOutcomeUnknown].
var ErrUnreachable = errors.New("no node can be reached")

const (
	firstPause = 20 * time.Millisecond
	maxPause   = 500 * time.Millisecond
)

// setback is a try that gave no output. The calls of one request share it.
type setback struct {
	node       *node
	kind       setbackKind
	problem    *contracts.Error
	unsure     bool // the swarm may have done it all the same
	retryAfter time.Duration
}

type setbackKind uint8

const (
	refused      setbackKind = iota // the swarm's last word
	overloaded                      // the same node may take it later
	unavailable                     // the node cannot reach a leader
	unreachable                     // no answer
	absent                          // no connection
	misaddressed                    // whatever answers is no node that we can use
)

func classify(n *node, problem *contracts.Error) *setback {
	back := &setback{node: n, problem: problem}
	switch problem.Code {
	case contracts.ErrOverloaded:
		back.kind = overloaded
	case contracts.ErrNoQuorum:
		back.kind = unavailable
	case contracts.ErrOutcomeUnknown:
		back.kind, back.unsure = unavailable, true
	}
	return back
}

// effort is the tries of one call or batch so far.
type effort struct {
	remote *remote
	writes bool
	pinned bool // to the first address

	since    time.Time // when patience began to run
	tries    int
	hopeless int // tries in a row that point to a wrong address
	unsure   bool
	last     *setback
}

func (e *effort) target() *node {
	if e.pinned {
		return e.remote.nodes[0]
	}
	return e.remote.pick()
}

// refresh starts patience anew, after a sign that the swarm works.
func (e *effort) refresh() { e.since, e.tries, e.hopeless, e.last = time.Now(), 0, 0, nil }

// again notes a setback, and returns true when it is time for the next try.
func (e *effort) again(ctx context.Context, back *setback) bool {
	r := e.remote
	e.unsure = e.unsure || back.unsure
	if ctx.Err() != nil || r.open.Err() != nil && back.kind != refused {
		return false
	}
	e.last = back
	e.tries++
	if back.kind == misaddressed || back.kind == absent && !r.reached.Load() {
		e.hopeless++
	} else {
		e.hopeless = 0
	}
	if back.kind > overloaded {
		r.moveOn(back.node)
	}
	addresses := len(r.nodes)
	if e.pinned {
		addresses = 1
	}
	// Behind a load balancer, even the same address may be another node.
	if back.kind == refused || e.hopeless >= addresses || e.pinned && e.unsure {
		return false
	}
	if back.kind != overloaded && e.tries < addresses {
		return true
	}
	pause := min(firstPause<<min(e.tries/addresses, 8), maxPause)
	pause = max(back.retryAfter, 0) + pause/2 + rand.N(pause/2)
	if time.Since(e.since)+pause > r.patience {
		return false
	}
	timer := time.NewTimer(pause)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
	case <-r.open.Done():
	}
	return false
}

// failure is the error of a call that is given up.
func (e *effort) failure(ctx context.Context) error {
	stopped := ctx.Err()
	if e.remote.open.Err() != nil {
		stopped = ErrClosed
	}
	if e.last != nil && e.last.kind == refused {
		return verdict(e.last.problem, e.writes, e.unsure)
	}
	switch {
	case stopped != nil && e.writes && e.unsure:
		return &caused{contracts.ErrOutcomeUnknown.Errorf("the call was sent, and ended before its answer (%v): %s", stopped, lookFirst), stopped}
	case stopped != nil && e.last != nil:
		return &caused{contracts.ErrNoQuorum.Errorf("%v; before that, %s", stopped, e.last.problem.Detail), stopped}
	case stopped != nil:
		return stopped
	}
	problem := verdict(e.last.problem, e.writes, e.unsure)
	if e.last.kind == misaddressed && e.writes && e.unsure {
		problem = unknown(e.last.problem)
	}
	if e.last.kind == unreachable || e.last.kind == absent {
		return &caused{problem, ErrUnreachable}
	}
	return problem
}

const lookFirst = "see whether it was done, or repeat it if it has an idempotency key"

// verdict weighs the last try's problem against earlier tries that may have
// been done. A refusal by the rules settles it, since the key would have
// brought back the first answer. A refusal at the door says nothing.
func verdict(problem *contracts.Error, writes, unsure bool) *contracts.Error {
	switch problem.Code {
	case contracts.ErrOutcomeUnknown:
		if !writes {
			return contracts.ErrNoQuorum.Errorf("%s", problem.Detail)
		}
	case contracts.ErrNoQuorum, contracts.ErrOverloaded, contracts.ErrInternal, contracts.ErrUnauthenticated, contracts.ErrDenied:
		if writes && unsure {
			return unknown(problem)
		}
	}
	own := *problem
	return &own
}

func unknown(last *contracts.Error) *contracts.Error {
	return contracts.ErrOutcomeUnknown.Errorf("a try got no answer, so %s; the last one gave %v", lookFirst, last)
}

// caused is a problem with a second error for [errors.Is].
type caused struct {
	problem *contracts.Error
	cause   error
}

func (c *caused) Error() string   { return c.problem.Error() }
func (c *caused) Unwrap() []error { return []error{c.problem, c.cause} }
