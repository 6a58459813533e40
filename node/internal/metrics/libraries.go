package metrics

import (
	"fmt"
	"sync"

	gometrics "github.com/hashicorp/go-metrics/compat"
	"github.com/prometheus/client_golang/prometheus"
)

// libraryFigure is made of what a library reports under some keys: one for each
// value of its label, or else any of them. The names are moot's own, so they
// outlast a library's. Other keys are dropped, as some hold a peer's id.
type libraryFigure struct {
	figure
	keys []string
}

var libraryFigures = []libraryFigure{
	{figure{"moot_raft_transitions_total", counter, []string{"state"}, []string{"follower", "candidate", "leader"}, "Times that this member entered a state of Raft."},
		[]string{"raft.state.follower", "raft.state.candidate", "raft.state.leader"}},
	{figure{"moot_raft_timeouts_total", counter, []string{"kind"}, []string{"heartbeat", "leader_lease"}, "Times that this member gave up on hearing its leader, or as leader on hearing a majority."},
		[]string{"raft.transition.heartbeat_timeout", "raft.transition.leader_lease_timeout"}},
	{figure{name: "moot_raft_apply_duration_seconds", kind: histogram, help: "How long the state machine took over committed entries."},
		[]string{"raft.fsm.apply", "raft.fsm.applyBatch"}},
	{figure{name: "moot_raft_replication_duration_seconds", kind: histogram, help: "How long followers took to acknowledge entries from this member."},
		[]string{"raft.replication.appendEntries.rpc"}},
	{figure{name: "moot_raft_snapshot_duration_seconds", kind: histogram, help: "How long it took to make a snapshot."},
		[]string{"raft.snapshot.takeSnapshot"}},
	{figure{name: "moot_raft_snapshot_install_duration_seconds", kind: histogram, help: "How long it took to receive and install the leader's snapshot."},
		[]string{"raft.rpc.installSnapshot"}},
	{figure{name: "moot_gossip_probe_duration_seconds", kind: histogram, help: "How long probes of other members took."},
		[]string{"memberlist.probeNode"}},
	{figure{"moot_gossip_state_changes_total", counter, []string{"state"}, []string{"alive", "suspect", "dead"}, "News that this member took in of a member's being in a state."},
		[]string{"memberlist.msg.alive", "memberlist.msg.suspect", "memberlist.msg.dead"}},
	{figure{"moot_gossip_sent_bytes_total", counter, []string{"protocol"}, []string{"udp", "tcp"}, "Gossip that this member sent."},
		[]string{"memberlist.udp.sent", "memberlist.tcp.sent"}},
}

// libraryRegistry is one for the process, as Raft and memberlist report to a global.
var libraryRegistry = sync.OnceValues(func() (*prometheus.Registry, error) {
	registry, sink := prometheus.NewRegistry(), &librarySink{record: map[string]func(float64){}}
	for _, f := range libraryFigures {
		registry.MustRegister(sink.add(f))
	}
	config := gometrics.DefaultConfig("")
	config.EnableHostname, config.EnableRuntimeMetrics = false, false
	if _, err := gometrics.NewGlobal(config, sink); err != nil {
		return nil, fmt.Errorf("collect Raft's metrics: %w", err)
	}
	return registry, nil
})

// librarySink stands in for go-metrics' own Prometheus sink, which computes
// quantiles on the path of every commit, and whose names fail Prometheus's rules.
type librarySink struct {
	gometrics.BlackholeSink
	record map[string]func(float64) // by key; it does not change once in use
}

func (s *librarySink) add(f libraryFigure) prometheus.Collector {
	if f.kind == counter {
		vec := f.counters()
		for i, key := range f.keys {
			s.record[key] = vec.WithLabelValues(f.values[i]).Add
		}
		return vec
	}
	vec := f.histograms([]float64{.001, .005, .025, .1, .5, 2.5, 10, 60})
	seconds := vec.WithLabelValues()
	for _, key := range f.keys {
		s.record[key] = func(milliseconds float64) { seconds.Observe(milliseconds / 1000) }
	}
	return vec
}

func (s *librarySink) IncrCounterWithLabels(key []string, value float32, _ []gometrics.Label) {
	s.report(key, value)
}

func (s *librarySink) AddSampleWithLabels(key []string, value float32, _ []gometrics.Label) {
	s.report(key, value)
}

func (s *librarySink) report(key []string, value float32) {
	dotted := make([]byte, 0, 128)
	for i, part := range key {
		if i > 0 {
			dotted = append(dotted, '.')
		}
		dotted = append(dotted, part...)
	}
	if record := s.record[string(dotted)]; record != nil {
		record(float64(max(value, 0)))
	}
}
