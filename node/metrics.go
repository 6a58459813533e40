package node

import (
	"time"

	"github.com/moot/moot/consensus"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/metrics"
)

func (n *Node) startMetrics() (err error) {
	if n.metrics, err = metrics.New(n.cfg.Release, n.cfg.LibraryMetrics); err != nil {
		return err
	}
	gauge := func(name, help string, read func(*member) float64) {
		n.metrics.Gauge(name, help, func() float64 {
			if m := n.member.Load(); m != nil {
				return read(m)
			}
			return 0
		})
	}
	gauge("moot_is_leader", "1 if this node leads.", func(m *member) float64 { return one(m.log.Status().Role == consensus.Leader) })
	gauge("moot_has_leader", "1 if this node knows a leader.", func(m *member) float64 { return one(m.router.Leader() != "") })
	gauge("moot_term", "The Raft term. It rises with each election.", func(m *member) float64 { return float64(m.log.Status().Term) })
	gauge("moot_applied_index", "The last log entry in this node's state.", func(*member) float64 { return float64(n.state.Applied()) })
	gauge("moot_log_last_index", "The last entry of this node's log.", func(m *member) float64 { return float64(m.log.Status().LastIndex) })
	gauge("moot_log_first_index", "The first entry that this node's log still has.", func(m *member) float64 { return float64(m.log.Status().FirstIndex) })
	gauge("moot_log_bytes", "The size of the entries in this node's log.", func(m *member) float64 { return float64(m.log.Status().LogBytes) })
	gauge("moot_snapshot_index", "The last entry in this node's snapshot.", func(m *member) float64 { return float64(m.log.Status().SnapshotIndex) })
	gauge("moot_voters", "The members that vote.", func(m *member) float64 { return float64(len(m.voters())) })
	gauge("moot_members", "The members, alive or not.", func(m *member) float64 { return float64(len(m.log.Servers())) })
	gauge("moot_failures_tolerated", "How many more voters may fail before writes stop.", func(m *member) float64 {
		return float64(m.survey(time.Time{}).FailuresTolerated)
	})
	gauge("moot_requests_in_flight", "Calls and batches under way on this node.", func(m *member) float64 { return float64(m.door.Requests()) })
	gauge("moot_event_listeners", "Event streams that this node serves.", func(m *member) float64 { return float64(m.machine.listeners.Len()) })
	gauge("moot_parked_calls", "Calls that wait at this node, as leader, but for those of built-in agents.", func(m *member) float64 {
		return float64(m.machine.room.LenWithout(fsm.BuiltinWaitKeys()))
	})
	gauge("moot_disk_low", "1 if the disk is down to its reserve.", func(m *member) float64 { return one(m.diskLow.Load()) })
	gauge("moot_state_disputes", "Members whose state hash differs from this node's.", func(m *member) float64 { return float64(len(m.compare())) })
	gauge("moot_clock_trusted", "0 if this node's clock is over 5 s from most voters'.", func(m *member) float64 { return one(m.clockTrusted()) })
	for state, count := range map[contracts.TaskState]func(contracts.TaskCounts) int64{
		contracts.TaskQueued:  func(c contracts.TaskCounts) int64 { return c.Queued },
		contracts.TaskBidding: func(c contracts.TaskCounts) int64 { return c.Bidding },
		contracts.TaskClaimed: func(c contracts.TaskCounts) int64 { return c.Claimed },
		contracts.TaskWaiting: func(c contracts.TaskCounts) int64 { return c.Waiting },
	} {
		gauge("moot_tasks_"+string(state), "Tasks that are "+string(state)+", in all domains.", func(*member) (sum float64) {
			domains, _ := n.state.Counts() // a storage error stops the node
			for _, domain := range domains {
				sum += float64(count(domain.Tasks))
			}
			return sum
		})
	}
	return nil
}

func one(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}
