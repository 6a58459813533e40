// Package cluster is what the benchmark asks of each system, so that one load
// and one check serve them all. The package makes no compatibility promise.
package cluster

import (
	"context"

	"github.com/moot/moot/bench/internal/proc"
)

// Cluster is the running servers of one system, with one queue.
type Cluster interface {
	Servers() proc.Group
	// Leader gives the index of the server that orders the queue's writes.
	Leader(ctx context.Context) (int, error)
	// Connect gives workers, and a function that closes their connections.
	Connect(ctx context.Context, plan Plan) ([]Worker, func(), error)
	// Count asks the servers what they hold.
	Count(ctx context.Context) (Counts, error)
	// Close kills the servers.
	Close()
}

// Worker holds one task at a time. Each call returns when the system has confirmed it.
type Worker interface {
	Submit(ctx context.Context, payload []byte) error
	// Claim gives the payload of a task, which may be another worker's.
	Claim(ctx context.Context) ([]byte, error)
	// Complete finishes the task of the last claim.
	Complete(ctx context.Context) error
}

// Counts are tasks since the cluster's start. Held ones are claimed and not finished.
type Counts struct{ Submitted, Held, Finished int64 }

// Plan says how workers reach a cluster.
type Plan struct {
	Workers int
	// Connections are shared by the workers in turn. For moot's Go client, they are clients.
	Connections int
	// Servers are the indexes of the servers to connect to in turn.
	Servers []int
	// Style picks among a system's ways to make the calls.
	Style string
}

// Server gives the index of the server for a connection.
func (p Plan) Server(connection int) int { return p.Servers[connection%len(p.Servers)] }
