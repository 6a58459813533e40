package node

import (
	"fmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node/internal/address"
)

// wrapLink makes a link of the bare secret.
func (n *Node) wrapLink(out *contracts.SignInLink) {
	out.Link = n.URL() + contracts.SignInPath + "#" + out.Link
	if api := n.cfg.API; api.Addr().IsLoopback() || api.Addr().IsUnspecified() && address.Loopback(n.advertised) {
		out.Warnings = append(out.Warnings, fmt.Sprintf(
			`the link leads to %s, which other machines cannot reach: there, give "moot login" an address that they can with --addr`, n.URL()))
	}
}

// SessionKey seals the cookies of the console. It is nil before the swarm is founded.
func (n *Node) SessionKey() []byte {
	if swarm := n.swarm.Load(); swarm != nil {
		return swarm.Secret.SessionKey()
	}
	return nil
}
