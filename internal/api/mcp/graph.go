package mcp

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	signalSource = "mcp"
	// An edge is published once in this time, however often it is seen.
	edgeInterval = 30 * time.Second
	// A call waits no longer than this for its edges.
	edgeLimit = time.Second
	// maxEdges bounds those that are remembered. Forgetting one costs an early event.
	maxEdges = 10_000
)

type sighting struct {
	domain string
	contracts.Edge
}

// observer feeds the graph with the calls of tools. Its zero value is ready.
type observer struct {
	mu   sync.Mutex
	seen map[sighting]time.Time
}

// observe publishes the edges of a call that are due, as the caller. An edge that
// is refused, as a reader's is, waits its interval like one that was taken.
func (o *observer) observe(ctx context.Context, user User, tool string, mode contracts.EdgeMode) {
	domain := user.client.Domain()
	due := o.due(time.Now(),
		sighting{domain, contracts.Edge{Kind: contracts.EdgeMCPServer, From: user.name, To: serverName, Mode: mode, SignalSource: signalSource}},
		sighting{domain, contracts.Edge{Kind: contracts.EdgeMCPTool, From: user.name, To: tool, Mode: mode, SignalSource: signalSource}},
	)
	if len(due) == 0 {
		return
	}
	calls := make([]contracts.Call, len(due))
	for i, s := range due {
		payload, _ := json.Marshal(s.Edge) // strings always encode
		input, _ := encode(contracts.PublishEvent{EventType: contracts.EdgeObserved, Payload: payload})
		calls[i] = contracts.Call{Domain: domain, Op: contracts.EventPublish.Name(), Input: input, TraceParent: client.TraceParent(ctx)}
	}
	ctx, stop := context.WithTimeout(ctx, edgeLimit)
	defer stop()
	replies, err := user.client.Caller().CallAll(ctx, calls)
	o.mu.Lock()
	defer o.mu.Unlock()
	for i, s := range due {
		if err != nil || replies[i].Error != nil && replies[i].Error.Code.Status() >= http.StatusInternalServerError {
			delete(o.seen, s)
		}
	}
}

func (o *observer) due(now time.Time, all ...sighting) []sighting {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.seen == nil || len(o.seen) >= maxEdges {
		o.seen = map[sighting]time.Time{}
	}
	all = slices.DeleteFunc(all, func(s sighting) bool { return now.Sub(o.seen[s]) < edgeInterval })
	for _, s := range all {
		o.seen[s] = now
	}
	return all
}
