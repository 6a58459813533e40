package clusterport

// Protocol says what a connection is for. It is negotiated by ALPN.
type Protocol string

const (
	// Raft carries the log.
	Raft Protocol = "moot-raft/1"
	// Call carries calls forwarded to the leader.
	Call Protocol = "moot-call/1"
	// Gossip carries gossip's streams.
	Gossip Protocol = "moot-gossip/1"
	// Admin carries requests between nodes. It alone admits a holder of the
	// swarm's secret when either end has no incarnation yet.
	Admin Protocol = "moot-admin/1"
	// Join admits anyone: whoever listens must check the invite, and bound what
	// it reads and how long it waits.
	Join Protocol = "moot-join/1"
)

var protocolNames = []string{string(Raft), string(Call), string(Gossip), string(Admin), string(Join)}
