// Package route gets a request to whoever leads. It rides out an election by
// sending the same commands again, whose idempotency keys make that safe, and
// it says "not done" only when no attempt can have had an effect. The package
// makes no compatibility promise.
package route

import (
	"context"
	"encoding/json"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moot/moot/consensus"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node/internal/forward"
)

const (
	// patience covers an election with a split vote or two.
	patience = 5 * time.Second
	// glance is all the patience that is left once there has long been no leader.
	glance = 200 * time.Millisecond
	// attemptTimeout ends an attempt on a leader that keeps its seat and does not answer.
	attemptTimeout = 10 * time.Second
	retryEvery     = 10 * time.Millisecond
)

// Log is the part of the replicated log that tells who leads.
type Log interface {
	Status() consensus.Status
	Changed() <-chan struct{}
}

// Router follows the leader.
type Router struct {
	self    string
	log     Log
	local   forward.Handler
	dial    func(ctx context.Context, id string) (net.Conn, error)
	current atomic.Pointer[reign]
}

// reign is a stretch of time with one leader, or with none.
type reign struct {
	leader string
	term   uint64
	began  time.Time
	ctx    context.Context
	end    context.CancelFunc
	client *forward.Client // nil unless another node leads
}

// New makes a router that knows of no leader until it is Run.
func New(self string, log Log, local forward.Handler, dial func(context.Context, string) (net.Conn, error)) *Router {
	r := &Router{self: self, log: log, local: local, dial: dial}
	r.current.Store(r.begin("", 0))
	return r
}

func (r *Router) begin(leader string, term uint64) *reign {
	next := &reign{leader: leader, term: term, began: time.Now()}
	next.ctx, next.end = context.WithCancel(context.Background())
	if leader != "" && leader != r.self {
		next.client = forward.NewClient(next.ctx, func(ctx context.Context) (net.Conn, error) { return r.dial(ctx, leader) })
	}
	return next
}

// Run follows the log until ctx ends. For each term in which this node leads
// and has proved that it can commit, it calls lead, whose context ends with it.
func (r *Router) Run(ctx context.Context, lead func(ctx context.Context, term uint64)) {
	var running sync.WaitGroup
	defer running.Wait()
	defer func() {
		stopped := r.begin("", 0)
		stopped.began = time.Time{}
		r.current.Swap(stopped).end()
	}()
	for {
		changed := r.log.Changed()
		status := r.log.Status()
		if status.Leader == r.self && !status.Ready || status.Role == consensus.Stopped {
			status.Leader = ""
		}
		if last := r.current.Load(); last.leader != status.Leader || last.leader != "" && last.term != status.Term {
			// While the last one's duties end, calls have a reign to wait out.
			r.current.Swap(r.begin("", 0)).end()
			running.Wait()
			next := r.begin(status.Leader, status.Term)
			r.current.Swap(next).end()
			if next.client != nil {
				running.Go(next.client.Wait)
			} else if next.leader == r.self {
				running.Go(func() { lead(next.ctx, next.term) })
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// Leader is the id of the leader, or empty.
func (r *Router) Leader() string { return r.current.Load().leader }

// Send has the leader do req. Reads never end as Unknown.
func (r *Router) Send(ctx context.Context, req forward.Request) forward.Response {
	failure := forward.NotDone
	waitEnds := time.Now().Add(req.Wait)
	var troubled time.Time
	for {
		now, began := r.current.Load(), time.Now()
		if now.leader != "" {
			if req.Term = now.term; req.Wait > 0 {
				req.Wait = max(time.Until(waitEnds), 0)
			}
			resp := r.attempt(ctx, now, req)
			if resp.Status == forward.Done {
				if failure == forward.Unknown {
					doubtRefusals(resp.Outcomes)
				}
				return resp
			}
			if req.Write && resp.Status == forward.Unknown {
				failure = forward.Unknown
			}
		}
		// A call that was parked for long meets each election afresh.
		if troubled.IsZero() || req.Wait > 0 && time.Since(began) > patience {
			troubled = time.Now()
		}
		pause := min(retryEvery+time.Since(troubled)/10, patience-time.Since(troubled))
		if now.leader == "" {
			pause = min(max(patience-time.Since(now.began), glance-time.Since(troubled)), patience-time.Since(troubled))
		}
		if pause <= 0 || !now.pause(ctx, pause) {
			return forward.Response{Status: failure}
		}
	}
}

// doubtRefusals is for a repeat of writes that may have happened. A leader
// gives these refusals without a look at their keys.
func doubtRefusals(outcomes []forward.Outcome) {
	for i, outcome := range outcomes {
		var problem contracts.Error
		if outcome.Failed && json.Unmarshal(outcome.Body, &problem) == nil &&
			slices.Contains([]contracts.Code{contracts.ErrOverloaded, contracts.ErrUnauthenticated, contracts.ErrDenied}, problem.Code) {
			outcomes[i].Body, _ = json.Marshal(contracts.ErrOutcomeUnknown.Errorf( // it has only strings and numbers
				"the leader was lost while it had this write, and the next refuses its repeat (%s): repeat it with the same Idempotency-Key", problem.Detail))
		}
	}
}

func (r *Router) attempt(ctx context.Context, now *reign, req forward.Request) forward.Response {
	if now.client == nil {
		return r.local.Run(ctx, req)
	}
	ctx, stop := context.WithTimeout(ctx, req.Wait+attemptTimeout)
	defer stop()
	return now.client.Do(ctx, req)
}

// pause reports whether the caller is still there.
func (now *reign) pause(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-now.ctx.Done():
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
