package node

import (
	"context"
	"fmt"
	"time"

	"github.com/moot/moot/consensus"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/gossip"
	"github.com/moot/moot/node/internal/standing"
)

const (
	healthEvery  = 250 * time.Millisecond
	staleWithin  = 5 * time.Minute
	maxClockSkew = 5 * time.Second
)

func (n *Node) digest() gossip.Digest {
	applied, hash, marks := n.state.StateHash()
	digest := gossip.Digest{Release: n.cfg.Release, EntryVersion: fsm.Version, Applied: applied, StateHash: hashText(hash)}
	recent := n.state.RecentProposals()
	digest.Proposals, digest.ProposalHashes = recent.Count, recent.Hashes
	for _, mark := range marks {
		digest.Marks = append(digest.Marks, gossip.Mark{Index: mark.Index, Hash: hashText(mark.Hash)})
	}
	if m := n.member.Load(); m != nil {
		status := m.log.Status()
		digest.Term, digest.Leader, digest.Load = status.Term, status.Leader, float64(m.door.Requests())
		digest.DiskLow, digest.Behind, digest.CutOff = m.diskLow.Load(), m.behind.Load(), m.cutOff.Load()
	}
	return digest
}

func (m *member) releaseFor(version uint16) string {
	m.pool.Refresh(m.node.ctx)
	return releaseAmong(m.pool.Members(), version)
}

func releaseAmong(members []gossip.Member, version uint16) string {
	for _, heard := range members {
		if heard.Digest.EntryVersion >= version {
			return fmt.Sprintf("moot %.40q, which %q runs", heard.Digest.Release, heard.Name)
		}
	}
	return "the release that the voters run"
}

func hashText(hash uint64) string { return fmt.Sprintf("%016x", hash) }

func (m *member) watchHealth(ctx context.Context) {
	var goal uint64 // what the leader had applied at the last look
	var watch standing.Watch
	for sleep(ctx, healthEvery) {
		m.checkDisk()
		m.checkStanding(&watch)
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
	return at != nil && m.node.Err() == nil && time.Since(*at) < staleWithin && time.Since(at.Round(0)) < staleWithin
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
