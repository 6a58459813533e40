package contracts

// The operations on the swarm's members.
var (
	SwarmStatus = declare[GetStatus, Status]("swarm.status", read|swarmWide|byNode, MayUseSwarm,
		"Show the leader and the members, also without a quorum.")
	SwarmCA = declare[Empty, Authority]("swarm.ca", read|swarmWide|byNode, MayUseSwarm,
		"Give the certificate by which callers can check the members' TLS.")
	SwarmLeave = declare[Empty, Removed]("swarm.leave", write|swarmWide|byNode|shrinks, MayManageSwarm,
		"Take the node that is called out of the swarm for good, and stop it.")
	SwarmRemove = declare[RemoveMember, Removed]("swarm.remove", write|swarmWide|byNode|shrinks, MayManageSwarm,
		"Take a member out of the swarm for good.")
	SwarmBackup = declareStream[Empty]("swarm.backup", swarmWide, MayManageSwarm, "application/octet-stream",
		"Give a backup of all that was acknowledged before the call. It holds the swarm's secret.")
)

// GetStatus is the input of swarm.status.
type GetStatus struct {
	Stale bool `json:"stale,omitzero" help:"Answer from what the node has heard, without asking the members first."`
}

func (*GetStatus) prepare() error { return nil }

// Status is the swarm as one node sees it.
type Status struct {
	Node              string   `json:"node" help:"The member that answers."`
	Leader            string   `json:"leader" help:"The leader's name, or empty if there is none."`
	Term              uint64   `json:"term" help:"The Raft term. It rises with each election."`
	FailuresTolerated int      `json:"failures_tolerated" help:"How many more voters may fail before writes stop."`
	Members           []Member `json:"members" help:"The members, by name."`
	Problems          []string `json:"problems" help:"What is wrong, and what to do about it."`
}

// MemberRole says whether a member votes.
type MemberRole string

// The roles of members.
const (
	MemberVoter   MemberRole = "voter"
	MemberReplica MemberRole = "replica"
)

// Member is one node of the swarm.
type Member struct {
	Name         string            `json:"name" help:"The member's name."`
	ID           string            `json:"id" help:"Its identity, which comes from the key in its data folder."`
	Role         MemberRole        `json:"role" help:"voter or replica."`
	Alive        bool              `json:"alive" help:"Whether it answers gossip."`
	Standing     string            `json:"standing" help:"How it stands, in words: leading, up to date, behind, cut off, without a leader, or not answering."`
	Term         uint64            `json:"term" help:"The Raft term that it is in."`
	HTTP         string            `json:"http" help:"The URL of its API."`
	Cluster      string            `json:"cluster" help:"The address of its cluster port."`
	AppliedIndex uint64            `json:"applied_index" help:"How far it has applied the log."`
	StateHash    string            `json:"state_hash" help:"The hash of all that it has written, up to that index."`
	Version      string            `json:"version" help:"Its release."`
	Labels       map[string]string `json:"labels" help:"Its labels."`
	Capacity     map[string]int    `json:"capacity" help:"Its resources."`
	Booked       map[string]int    `json:"booked" help:"How much of each is reserved for claimed tasks, in all domains."`
}

// Authority is the output of swarm.ca.
type Authority struct {
	Certificate string `json:"certificate" help:"The swarm's CA, as PEM."`
}

// RemoveMember is the input of swarm.remove. A removal that would leave no
// majority of live voters gives conflict.
type RemoveMember struct {
	Name string `json:"name" help:"The member's name or id."`
}

func (in *RemoveMember) prepare() error { return CheckName("name", in.Name) }

// Removed is the output of swarm.leave and swarm.remove.
type Removed struct {
	Name string `json:"name" help:"The member's name."`
	ID   string `json:"id" help:"Its id, which the swarm refuses from now on."`
}
