package node

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node/internal/address"
)

// publicURL is where people reach the node.
func (n *Node) publicURL() string { return cmp.Or(strings.TrimRight(n.cfg.PublicURL, "/"), n.URL()) }

// wrapLink makes a link of the bare secret.
func (n *Node) wrapLink(out *contracts.SignInLink) {
	out.Link = n.publicURL() + contracts.SignInPath + "#" + out.Link
	if n.cfg.PublicURL != "" {
		return
	}
	if api := n.cfg.API; api.Addr().IsLoopback() || api.Addr().IsUnspecified() && address.Loopback(n.advertised) {
		out.Warnings = append(out.Warnings, fmt.Sprintf(
			`the link leads to %s, which other machines cannot reach: for them, start the node with --public-url, or give "moot login" another address with --addr`, n.URL()))
	}
}

// SessionKey seals the cookies of the console. It is nil before the swarm is founded.
func (n *Node) SessionKey() []byte {
	if swarm := n.swarm.Load(); swarm != nil {
		return swarm.Secret.SessionKey()
	}
	return nil
}
