// Package builtin runs the agents that every node has. Each is an ordinary
// worker whose one parked claim serves all domains, and which takes the request
// types that [contracts.BuiltinAgent.Types] gives it.
//
// The package makes no compatibility promise: the root package starts it.
package builtin

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/agents/internal/dialogue"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	// lease is how long a task stays with a node that has died.
	lease        = 10 * time.Second
	restartAfter = 10 * time.Second
)

// Config is what the agents need of their node.
type Config struct {
	// As gives an agent's caller.
	As func(contracts.BuiltinAgent) contracts.Caller
	// WebhookSecret gives the secret with an id.
	WebhookSecret func(id string) string
	// UnsealAPIKey gives the key of a domain's language model.
	UnsealAPIKey func(domain, url, sealed string) (string, error)
	// StartSpan begins a span in the node's traces.
	StartSpan dialogue.StartSpan
	Tables    *Tables

	Member, Release     string
	PublicURL           string
	AllowPrivateTargets bool
	WebhooksOnly        bool
	Logger              *slog.Logger
}

type agent struct {
	name   contracts.BuiltinAgent
	slots  int // tasks at once on one node
	handle agents.Handler
}

// Run works until ctx ends and every task is completed or handed back.
func Run(ctx context.Context, cfg Config) {
	s := share(cfg)
	defer s.close()

	var running sync.WaitGroup
	for _, a := range s.team() {
		if a.name == contracts.AgentWebhooks || !cfg.WebhooksOnly {
			running.Go(func() { a.run(ctx, cfg) })
		}
	}
	running.Wait()
}

// run starts the worker again after what stops one, such as a leader of an older
// release that does not know the agent.
func (a agent) run(ctx context.Context, cfg Config) {
	log := cfg.Logger.With("agent", a.name)
	worker := agents.Config{Types: a.name.Types(), Concurrency: a.slots, Lease: lease, Member: cfg.Member, Logger: slog.New(quiet{log.Handler()})}
	for {
		if err := agents.Run(ctx, client.New(cfg.As(a.name), contracts.AllDomains), worker, a.handle); ctx.Err() == nil {
			log.Error("a built-in agent has stopped, and will start again", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(restartAfter):
		}
	}
}

// quiet shows a worker's warnings only at debug level. The node reports outages
// itself, and a domain's failing tasks must not fill the operator's log.
type quiet struct{ slog.Handler }

func (q quiet) Enabled(ctx context.Context, level slog.Level) bool {
	if level < slog.LevelError {
		level = slog.LevelDebug
	}
	return q.Handler.Enabled(ctx, level)
}
