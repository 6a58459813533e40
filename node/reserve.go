package node

import (
	"cmp"
	"slices"

	"github.com/moot/moot/contracts"
)

// By default the reserve is a tenth of the disk, within these bounds. It has to
// hold the log and a compaction while the backlog is worked off.
const minReserve, maxReserve = 32 << 20, 512 << 20

// reserve is the space to keep free on a disk of this size.
func (n *Node) reserve(total uint64) uint64 {
	return cmp.Or(n.cfg.DiskReserve, min(max(total/10, minReserve), maxReserve))
}

func (m *member) checkDisk() {
	n := m.node
	free, total, err := n.dir.Space()
	low := err == nil && free < n.reserve(total)
	if !m.diskLow.Swap(low) && low {
		n.cfg.Logger.Warn("the disk is nearly full", "folder", n.dir.Path(), "free_mib", free>>20)
	}
	var problem *contracts.Error
	if names := m.shortOfRoom(); len(names) > 0 {
		problem = contracts.ErrOverloaded.Errorf(
			"the disk is down to its reserve on %q, so nothing new is stored; claims, completions and deletions go on: free some space, or shorten the retention", names)
	}
	m.full.Store(problem)
}

// shortOfRoom names the members for whose sake this one, as leader, refuses
// growth: itself, or voters without which no live majority has room.
func (m *member) shortOfRoom() (names []string) {
	n := m.node
	if m.diskLow.Load() {
		return []string{n.Name()}
	}
	voters, roomy := m.voters(), 1
	for _, heard := range m.pool.Members() {
		switch {
		case heard.ID == n.ID() || !voters[heard.ID] || !heard.Alive:
		case heard.Digest.DiskLow:
			names = append(names, heard.Name)
		default:
			roomy++
		}
	}
	if 2*roomy > len(voters) {
		return nil
	}
	slices.Sort(names)
	return names
}
