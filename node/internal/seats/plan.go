// Package seats decides who votes. It is a pure function from what the leader
// sees to the next single change of Raft's configuration, and no change that it
// proposes loses the live quorum. It makes no compatibility promise.
package seats

import "slices"

// MaxVoters is where growth stops: more voters slow each write, and five
// already survive two failures.
const MaxVoters = 5

// Member is one node as the leader sees it.
type Member struct {
	ID          string
	Seated      bool // it is in Raft's configuration
	Voter       bool
	Leader      bool
	Leaving     bool // it is to be taken out of the swarm
	ReplicaOnly bool // it asked never to vote
	Alive       bool // it answered just now
	CaughtUp    bool // it has kept up with the log for a while
	LongDead    bool // it has been silent for long enough to lose its seat
}

// Action is a kind of change.
type Action string

// The actions.
const (
	None    Action = ""
	Add     Action = "add"
	Promote Action = "promote"
	Demote  Action = "demote"
	Remove  Action = "remove"
)

// Step is one change.
type Step struct {
	Action Action
	ID     string
}

// Next gives the change to make now, if any. Among equals, the member that
// comes first is chosen.
func Next(members []Member) Step {
	if joiners := pick(members, func(m Member) bool { return !m.Seated && !m.Leaving }); len(joiners) > 0 {
		return Step{Add, joiners[0].ID}
	}
	if gone := pick(members, func(m Member) bool { return m.Seated && m.Leaving && !m.Voter }); len(gone) > 0 {
		return Step{Remove, gone[0].ID}
	}
	voters := pick(members, func(m Member) bool { return m.Voter })
	ready := pick(members, Member.ready)
	odd := len(voters)%2 == 1

	for _, m := range pick(voters, func(m Member) bool { return m.Leaving || m.ReplicaOnly || m.LongDead }) {
		asked := m.Leaving || m.ReplicaOnly
		switch {
		case odd && len(ready) > 0:
			// The successor comes first, so that the swarm is never smaller.
			return Step{Promote, ready[0].ID}
		case odd && !asked, !holds(members, m.ID):
			continue
		case m.Leaving:
			return Step{Remove, m.ID}
		default:
			return Step{Demote, m.ID}
		}
	}
	switch {
	case len(voters) > MaxVoters:
		// A dead voter came back just after its successor was promoted.
		spare := append(pick(voters, func(m Member) bool { return !m.Alive }), pick(voters, func(m Member) bool { return !m.Leader })...)
		return Step{Demote, spare[0].ID}
	case len(voters) < MaxVoters && (len(ready) >= 2 || len(ready) == 1 && !odd):
		return Step{Promote, ready[0].ID}
	}
	return Step{}
}

// CanLose reports whether a majority of voters would be alive without the
// member id and all that are leaving already, given a successor if one is ready.
func CanLose(members []Member, id string) bool {
	rest := pick(members, func(m Member) bool { return m.ID != id && !m.Leaving })
	if i := slices.IndexFunc(rest, Member.ready); i >= 0 && len(pick(members, func(m Member) bool { return m.Voter }))%2 == 1 {
		rest[i].Voter = true
	}
	return holds(rest, id)
}

// Tolerated is how many more voters may fail. It is negative without a quorum.
func Tolerated(members []Member) int {
	voters := pick(members, func(m Member) bool { return m.Voter })
	return len(pick(voters, func(m Member) bool { return m.Alive })) - (len(voters)/2 + 1)
}

func holds(members []Member, without string) bool {
	return Tolerated(pick(members, func(m Member) bool { return m.ID != without })) >= 0
}

func (m Member) ready() bool {
	return m.Seated && !m.Voter && !m.Leaving && !m.ReplicaOnly && m.Alive && m.CaughtUp
}

func pick(members []Member, keep func(Member) bool) []Member {
	return slices.DeleteFunc(slices.Clone(members), func(m Member) bool { return !keep(m) })
}
