package node

import "github.com/moot/moot/contracts"

// AsBuiltin gives the caller of a built-in agent. The node must have been ready.
func (n *Node) AsBuiltin(agent contracts.BuiltinAgent) contracts.Caller {
	return n.member.Load().door.AsBuiltin(agent)
}

// WebhookSecret derives a webhook's secret from its id and the swarm's secret.
// So neither the log nor the state holds it, and a restored swarm has it too.
func (n *Node) WebhookSecret(id string) string { return n.swarm.Load().Secret.WebhookSecret(id) }

func (n *Node) sealAPIKey(domain, url, key string) string {
	return n.swarm.Load().Secret.SealAPIKey(domain, url, key)
}

// UnsealAPIKey gives the key of a domain's model, which the log and the state
// hold only sealed under the swarm's secret. A restored swarm can unseal it too.
func (n *Node) UnsealAPIKey(domain, url, sealed string) (string, error) {
	return n.swarm.Load().Secret.UnsealAPIKey(domain, url, sealed)
}

// StartSpan begins a span of a built-in agent's work. Its end takes a code, which
// is empty for success.
func (n *Node) StartSpan(name, domain string, parent contracts.TraceParent) (own contracts.TraceParent, end func(contracts.Code)) {
	span := n.tracer.Step(name, domain, parent)
	return span.ID, span.End
}
