package node

import (
	"fmt"
	"slices"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/gossip"
	"github.com/moot/moot/node/internal/standing"
)

// checkStanding notes what gossip says of this node, for its digest and its log.
func (m *member) checkStanding(watch *standing.Watch) {
	n := m.node
	others := slices.DeleteFunc(m.pool.Members(), func(heard gossip.Member) bool { return heard.ID == n.ID() })
	behind, cutOff := watch.Look(time.Now(), n.digest(), others)
	if !m.cutOff.Swap(cutOff) && cutOff {
		n.cfg.Logger.Warn("this node is cut off: other members hear a leader, and it does not; check that they can reach it by TCP", "addr", n.advertised)
	}
	if !m.behind.Swap(behind) && behind {
		n.cfg.Logger.Info("this node is behind the other members", "applied", n.state.Applied())
	}
}

// describe gives each member its standing in words. live has those that answer.
func describe(status *contracts.Status, live []gossip.Member, self string, quorate bool) {
	for i := range status.Members {
		member := &status.Members[i]
		at := slices.IndexFunc(live, func(heard gossip.Member) bool { return heard.ID == member.ID })
		if at < 0 {
			member.Standing = "not answering"
			continue
		}
		words, trouble := standing.Words(live[at], live)
		if member.Standing = words; trouble {
			status.Problems = append(status.Problems, fmt.Sprintf(
				"%q is %s: if that lasts, see its log, and check that the others can reach it at %s by TCP", member.Name, words, member.Cluster))
		} else if member.ID == self && !quorate {
			member.Standing = fmt.Sprintf("cut off from most voters: it reaches %d of the %d other members", len(live)-1, len(status.Members)-1)
		}
	}
}
