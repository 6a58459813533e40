package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/moot/moot/consensus"
)

// Member is how a node stands at one moment. It is zero before the swarm is founded.
type Member struct {
	Log                                   consensus.Status
	HasLeader, Behind, CutOff             bool
	Applied, Lag                          uint64
	Voters, Replicas, Alive, Dead         int
	FailuresTolerated, Disputes           int
	ClockSkew                             time.Duration
	ClockTrusted, DiskLow                 bool
	DiskFree, DiskSize, DiskReserve       uint64
	Requests, EventListeners, ParkedCalls int64
}

var memberFamilies = []family[*Member]{
	single("moot_is_leader", gauge, "1 if this member leads.", func(m *Member) float64 { return one(m.Log.Role == consensus.Leader) }),
	single("moot_has_leader", gauge, "1 if this member knows a leader.", func(m *Member) float64 { return one(m.HasLeader) }),
	single("moot_term", gauge, "The Raft term that this member is in.", func(m *Member) float64 { return float64(m.Log.Term) }),
	labelled("moot_members", gauge, "role", []string{"voter", "replica"}, "The members that this one knows of, alive or not.",
		func(m *Member) []float64 { return numbers(m.Voters, m.Replicas) }),
	labelled("moot_gossip_members", gauge, "state", []string{"alive", "dead"}, "The members by whether gossip from this one reaches them.",
		func(m *Member) []float64 { return numbers(m.Alive, m.Dead) }),
	single("moot_failures_tolerated", gauge, "How many more voters may fail before writes stop, as this member sees it.",
		func(m *Member) float64 { return float64(m.FailuresTolerated) }),

	single("moot_applied_index", gauge, "The last log entry in this member's state.", func(m *Member) float64 { return float64(m.Applied) }),
	single("moot_lag_entries", gauge, "Entries that this member knows to be committed, and has yet to apply.", func(m *Member) float64 { return float64(m.Lag) }),
	single("moot_is_behind", gauge, "1 if this member still lacks what another had applied 2 s ago.", func(m *Member) float64 { return one(m.Behind) }),
	single("moot_is_cut_off", gauge, "1 if this member has heard no leader for 2 s, though others do.", func(m *Member) float64 { return one(m.CutOff) }),
	single("moot_log_first_index", gauge, "The first entry that this member's log still has.", func(m *Member) float64 { return float64(m.Log.FirstIndex) }),
	single("moot_log_last_index", gauge, "The last entry of this member's log.", func(m *Member) float64 { return float64(m.Log.LastIndex) }),
	single("moot_log_size_bytes", gauge, "The size of the entries in this member's log.", func(m *Member) float64 { return float64(m.Log.LogBytes) }),
	single("moot_snapshot_index", gauge, "The last entry in this member's snapshot.", func(m *Member) float64 { return float64(m.Log.SnapshotIndex) }),
	single("moot_state_disputes", gauge, "Members whose state hash differs from this one's.", func(m *Member) float64 { return float64(m.Disputes) }),

	single("moot_clock_skew_seconds", gauge, "The widest gap between this member's clock and a live member's, to within half a second.",
		func(m *Member) float64 { return m.ClockSkew.Seconds() }),
	single("moot_clock_trusted", gauge, "0 if this member's clock is over 5 s from most voters', so that as leader it expires nothing.",
		func(m *Member) float64 { return one(m.ClockTrusted) }),
	single("moot_disk_free_bytes", gauge, "The room left on the disk of the data folder.", func(m *Member) float64 { return float64(m.DiskFree) }),
	single("moot_disk_size_bytes", gauge, "The size of that disk.", func(m *Member) float64 { return float64(m.DiskSize) }),
	single("moot_disk_reserve_bytes", gauge, "The room below which the disk counts as low.", func(m *Member) float64 { return float64(m.DiskReserve) }),
	single("moot_disk_low", gauge, "1 if the disk is down to its reserve.", func(m *Member) float64 { return one(m.DiskLow) }),

	single("moot_requests_in_flight", gauge, "Calls and batches under way on this member.", func(m *Member) float64 { return float64(m.Requests) }),
	single("moot_event_listeners", gauge, "Event streams that this member serves.", func(m *Member) float64 { return float64(m.EventListeners) }),
	single("moot_parked_calls", gauge, "Calls that wait at this member, as leader, but for those of built-in agents.",
		func(m *Member) float64 { return float64(m.ParkedCalls) }),
}

func collectMember(read func() Member) prometheus.Collector {
	return unchecked(func(to chan<- prometheus.Metric) {
		m := read()
		for _, f := range memberFamilies {
			f.send(to, f.describe(), f.read(&m))
		}
	})
}

// unchecked describes nothing, so that registering it reads nothing.
type unchecked func(chan<- prometheus.Metric)

func (unchecked) Describe(chan<- *prometheus.Desc)      {}
func (u unchecked) Collect(to chan<- prometheus.Metric) { u(to) }
