// Package standing lets a node learn from gossip that it is behind or cut off,
// which its own log cannot tell it, and puts that into words. Gossip is a hint:
// nothing is decided here. The package makes no compatibility promise.
package standing

import (
	"fmt"
	"strings"
	"time"

	"github.com/moot/moot/gossip"
)

// patience outlasts an election, and the lag of a follower under load.
const patience = 2 * time.Second

// Watch follows one node over time. Its zero value is ready.
type Watch struct {
	leaderless time.Time // since when, if it is
	goal       uint64    // the most that another had applied, at goalAt
	goalAt     time.Time
}

// Look compares the node's own digest with what it has heard of the others.
func (w *Watch) Look(now time.Time, own gossip.Digest, others []gossip.Member) (behind, cutOff bool) {
	if own.Leader != "" {
		w.leaderless = time.Time{}
	} else if w.leaderless.IsZero() {
		w.leaderless = now
	}
	var most uint64
	for _, other := range others {
		if !other.Alive {
			continue
		}
		most = max(most, other.Digest.Applied)
		// Only what it said well after this node lost the leader shows that there is one.
		cutOff = cutOff || own.Leader == "" && other.Digest.Leader != "" && other.Heard.Sub(w.leaderless) > patience
	}
	if own.Applied >= w.goal {
		w.goal, w.goalAt = most, now
	}
	return own.Applied < w.goal && now.Sub(w.goalAt) > patience, cutOff
}

// CutOff reports that a member gossips, but takes no part in writes.
func CutOff(d gossip.Digest) bool { return d.CutOff && d.Leader == "" }

// Words says how a live member stands among all that are, itself included.
// trouble is false if there is nothing to mend.
func Words(m gossip.Member, live []gossip.Member) (words string, trouble bool) {
	var leader, ahead gossip.Member
	for _, other := range live {
		if other.Digest.Leader == other.ID && other.Digest.Term >= leader.Digest.Term {
			leader = other
		}
		if other.Digest.Applied > ahead.Digest.Applied {
			ahead = other
		}
	}
	own := m.Digest
	var faults []string
	switch {
	case CutOff(own) && leader.ID != "":
		faults = append(faults, fmt.Sprintf("cut off from %q, which leads in term %d", leader.Name, leader.Digest.Term))
	case CutOff(own):
		faults = append(faults, "cut off from the leader that others hear")
	}
	if own.Behind && own.Applied < ahead.Digest.Applied {
		faults = append(faults, fmt.Sprintf("behind %q by %s%s", ahead.Name, counted(ahead.Digest.Applied-own.Applied, "entry", "entries"), unseen(own, ahead.Digest)))
	}
	if leader.ID != "" && differ(own, leader.Digest) {
		faults = append(faults, fmt.Sprintf("at odds with %q over a recent proposal", leader.Name))
	}
	switch {
	case len(faults) > 0:
		return strings.Join(faults, ", and "), true
	case own.Leader == "":
		return "without a leader", false
	case own.Leader == m.ID:
		return "leading", false
	}
	return "up to date", false
}

func counted(n uint64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

func unseen(own, ahead gossip.Digest) string {
	if ahead.Proposals <= own.Proposals {
		return ""
	}
	return ", with " + counted(ahead.Proposals-own.Proposals, "proposal", "proposals") + " that it has not seen"
}

// differ reports that two members have different hashes for the same proposal.
func differ(a, b gossip.Digest) bool {
	if a.Proposals < b.Proposals {
		a, b = b, a
	}
	shared := a.ProposalHashes[:uint64(len(a.ProposalHashes))-min(a.Proposals-b.Proposals, uint64(len(a.ProposalHashes)))]
	for back := 1; back <= min(len(shared), len(b.ProposalHashes)); back++ {
		if shared[len(shared)-back] != b.ProposalHashes[len(b.ProposalHashes)-back] {
			return true
		}
	}
	return false
}
