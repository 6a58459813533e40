package node

import (
	"context"
	"fmt"
	"time"

	"github.com/moot/moot/consensus"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/gossip"
)

const (
	healthEvery  = 250 * time.Millisecond
	staleWithin  = 5 * time.Minute
	maxClockSkew = 5 * time.Second
	// The reserve is a tenth of the disk, within these bounds. It has to hold
	// the log and a compaction while the backlog is worked off.
	minReserve, maxReserve = 32 << 20, 512 << 20
)

func (n *Node) digest() gossip.Digest {
	applied, hash, marks := n.state.StateHash()
	digest := gossip.Digest{Release: n.cfg.Release, EntryVersion: fsm.Version, Applied: applied, StateHash: hashText(hash)}
	for _, mark := range marks {
		digest.Marks = append(digest.Marks, gossip.Mark{Index: mark.Index, Hash: hashText(mark.Hash)})
	}
	if m := n.member.Load(); m != nil {
		status := m.log.Status()
		digest.Term, digest.Leader, digest.Load = status.Term, status.Leader, float64(m.door.Requests())
	}
	return digest
}

func hashText(hash uint64) string { return fmt.Sprintf("%016x", hash) }

func (m *member) watchHealth(ctx context.Context) {
	var goal uint64 // what the leader had applied at the last look
	for sleep(ctx, healthEvery) {
		m.checkDisk()
		status, now := m.log.Status(), time.Now()
		if status.Leader == "" || now.Sub(status.LastContact) > time.Second {
			continue
		}
		if goal > 0 && status.Applied >= goal || status.Role == consensus.Leader && status.Ready {
			m.caughtUpAt.Store(&now)
		}
		for _, heard := range m.pool.Members() {
			if heard.ID == status.Leader {
				goal = heard.Digest.Applied
			}
		}
	}
}

func (m *member) caughtUp() bool {
	at := m.caughtUpAt.Load()
	// The monotonic clock stands still while a laptop sleeps.
	return at != nil && time.Since(*at) < staleWithin && time.Since(at.Round(0)) < staleWithin
}

func (m *member) checkDisk() {
	n := m.node
	free, total, err := n.dir.Space()
	reserve := min(max(total/10, minReserve), maxReserve)
	if err != nil || free >= reserve {
		m.diskLow.Store(nil)
		return
	}
	problem := contracts.ErrOverloaded.Errorf(
		"the disk of member %q has under %d MiB free, so nothing new is stored; claims, completions and deletions go on: free some space, or shorten the retention", n.Name(), reserve>>20)
	if m.diskLow.Swap(problem) == nil {
		n.cfg.Logger.Warn("the disk is nearly full", "folder", n.dir.Path(), "free_mib", free>>20)
	}
}

// clockTrusted is false while this node's clock is far from most voters'.
func (m *member) clockTrusted() bool {
	voters := m.voters()
	off := 0
	for _, heard := range m.pool.Members() {
		if voters[heard.ID] && heard.Alive && heard.SkewKnown && heard.Skew.Abs() > maxClockSkew {
			off++
		}
	}
	return 2*off <= len(voters)
}

func (m *member) voters() map[string]bool {
	voters := map[string]bool{}
	for _, server := range m.log.Servers() {
		if server.Voter {
			voters[server.ID] = true
		}
	}
	return voters
}
