package node

import (
	"context"
	"time"

	"github.com/moot/moot/consensus"
)

// saveServedEvery is by how much a crash of all nodes may seem longer than it was.
const saveServedEvery = 5 * time.Second

// watchPresence keeps the last time at which this node knew the swarm to serve.
// If it comes to lead, that tells an election from an outage, which the log of
// an idle swarm cannot. The time is saved only once there are schedules to miss.
func (m *member) watchPresence(ctx context.Context) {
	n := m.node
	var savedAt time.Time
	save := func() {
		if n.state.Presence().Kept {
			n.dir.SaveServed(m.served.Load())
			savedAt = time.Now()
		}
	}
	defer save()
	for sleep(ctx, healthEvery) {
		// The clock is read first, so that no pause can come before it unnoticed.
		now := n.cfg.Clock().UnixMicro()
		if status := m.log.Status(); m.serves(status) {
			if m.served.Store(now - time.Since(status.LastContact).Microseconds()); time.Since(savedAt) > saveServedEvery {
				save()
			}
		}
	}
}

// serves waits until the last absence is noted, so that a leader which is lost
// before its note leaves the whole of it to the next.
func (m *member) serves(status consensus.Status) bool {
	known := m.node.state.Presence()
	if status.Leader == "" || time.Since(status.LastContact) > time.Second || m.node.Err() != nil {
		return false
	}
	return !known.Kept || known.Term == status.Term && (status.Role != consensus.Leader || known.Since == status.Since)
}
