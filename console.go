package moot

import (
	"crypto/tls"
	"log/slog"
	"net/http"

	"github.com/moot/moot/internal/console"
	"github.com/moot/moot/internal/listener"
	"github.com/moot/moot/node"
)

// withConsole puts the console before the API. It answers to the names in the
// node's certificates, until stopping is closed.
func withConsole(api http.Handler, member *node.Node, cfg Config, swarm func() *tls.Certificate, users *listener.Files, stopping <-chan struct{}, logger *slog.Logger) http.Handler {
	return console.Before(api, console.Config{
		As: member.As, Swarm: member.SwarmID, SessionKey: member.SessionKey, PublicURL: cfg.PublicURL, Stopping: stopping, Logger: logger,
		Known: func(host string) bool { return swarm().Leaf.VerifyHostname(host) == nil || users.Names(host) },
	})
}
