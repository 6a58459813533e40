package node

import (
	"context"
	"net/url"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
)

// wrapPing makes a URL of the domain and the id that the state machine gave.
func (n *Node) wrapPing(s *contracts.Schedule) {
	if domain, id, ok := strings.Cut(s.PingURL, "/"); ok {
		s.PingURL = n.publicURL() + contracts.PingPath +
			url.PathEscape(domain) + "/" + n.swarm.Load().Secret.PingSecret(domain, id)
	}
}

// Ping takes a call of a ping URL. A wrong secret does not leave this node.
func (n *Node) Ping(ctx context.Context, p contracts.Ping) error {
	m, err := n.serving()
	if err != nil {
		return err
	}
	id, ok := n.swarm.Load().Secret.PingID(p.Domain, p.Secret)
	if !ok {
		return contracts.UnknownPing()
	}
	return m.door.DoIfAllowed(ctx, fsm.Ping(id, p))
}
