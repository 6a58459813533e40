// Package founding decides how nodes that were started with one list of peers
// become one swarm. No node starts Raft until every address on the list has
// recorded the same founding on disk, or the swarm is known to run already; so
// no order of starts, crashes and wipes makes two swarms. The package is pure,
// and makes no compatibility promise.
package founding

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/node/internal/identity"
	"github.com/moot/moot/node/internal/seats"
)

// Hello is what a node says of itself to one that is founding.
type Hello struct {
	ID          string   `json:"id"`
	Peers       []string `json:"peers"`       // its list, sorted
	OwnerToken  string   `json:"owner_token"` // a hash
	Replica     bool     `json:"replica"`
	Incarnation string   `json:"incarnation"` // once it has recorded a founding
	Founders    []string `json:"founders"`
	Running     bool     `json:"running"` // it has started Raft
}

// Verdict says what a node should do with what it has heard.
type Verdict struct {
	// Incarnation and Founders are to be recorded, if the node has none yet.
	Incarnation string
	Founders    []string
	// Start allows Raft to start, after the record is made.
	Start bool
	// Waiting says why not.
	Waiting string
}

// Decide weighs the hellos of the addresses on self's list. One that did not
// answer is left out of heard. An error is a mistake that waiting cannot cure.
func Decide(self Hello, heard map[string]Hello) (Verdict, error) {
	var silent, ids, willing []string
	verdict := Verdict{Incarnation: self.Incarnation, Founders: self.Founders}
	recorded, running := 0, false
	for _, addr := range self.Peers {
		peer, ok := heard[addr]
		if !ok {
			silent = append(silent, addr)
			continue
		}
		if verdict.Incarnation == "" {
			verdict.Incarnation, verdict.Founders = peer.Incarnation, peer.Founders
		}
		if peer.Incarnation != "" && peer.Incarnation == verdict.Incarnation {
			recorded++
			running = running || peer.Running
		}
		ids = append(ids, peer.ID)
		if !peer.Replica {
			willing = append(willing, peer.ID)
		}
	}
	if running {
		verdict.Start = true
		return verdict, nil
	}
	if err := compare(self, heard); err != nil {
		return Verdict{}, err
	}
	slices.Sort(ids)
	slices.Sort(willing)
	switch {
	case len(silent) > 0:
		verdict.Waiting = "no answer yet from " + strings.Join(silent, ", ")
	case len(slices.Compact(slices.Clone(ids))) < len(ids):
		return Verdict{}, fmt.Errorf("two addresses in --peers lead to the same node: list each node once")
	case verdict.Incarnation != "":
		verdict.Start = recorded == len(self.Peers)
		verdict.Waiting = "not every peer has recorded the founding yet"
	case !slices.Contains(ids, self.ID):
		verdict.Waiting = "this node is not in --peers, so it joins once they have founded the swarm"
	case len(willing) == 0:
		return Verdict{}, fmt.Errorf("every node in --peers has --replica: leave it off on those that should vote")
	default:
		voters := min(len(willing)-1+len(willing)%2, seats.MaxVoters)
		verdict.Incarnation, verdict.Founders = identity.FoundingIncarnation(ids), willing[:voters]
		verdict.Waiting = "not every peer has recorded the founding yet"
	}
	return verdict, nil
}

func compare(self Hello, heard map[string]Hello) error {
	for _, addr := range self.Peers {
		peer, ok := heard[addr]
		switch {
		case !ok:
		case !slices.Equal(peer.Peers, self.Peers):
			return fmt.Errorf("%s was started with --peers %s, and this node with %s: give all the same list",
				addr, strings.Join(peer.Peers, ","), strings.Join(self.Peers, ","))
		case peer.OwnerToken != self.OwnerToken:
			return fmt.Errorf("%s has another owner's token: give all the same --owner-token-file, or none", addr)
		}
	}
	return nil
}
