// Package metrics is what a node tells Prometheus. No label holds a caller's
// text but a domain's name, and those are few and only for who may read them.
// The package makes no compatibility promise, but the metrics' names do.
package metrics

import (
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/common/expfmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
)

// maxScrapes bounds those under way. Strangers have as many again, so that they
// cannot crowd Prometheus out.
const maxScrapes = 8

var (
	buildInfo = figure{name: "moot_build_info", kind: gauge, labels: []string{"version"}, help: "Always 1; the label is the release."}
	elections = figure{name: "moot_elections_won_total", kind: counter, help: "Times that this member became leader."}
	commits   = figure{name: "moot_commit_duration_seconds", kind: histogram,
		help: "How long entries that this member proposed took until a majority had them on disk and it had applied them."}
	fsyncs = figure{name: "moot_fsync_duration_seconds", kind: histogram, help: "How long it took to append entries to this member's log and sync them."}
	calls  = figure{name: "moot_calls_total", kind: counter, labels: []string{"op", "code"},
		help: "Calls that this member took, by operation and by ok or the error's code. The series of an error starts with that error."}
	faults = figure{"moot_call_faults_total", counter, []string{"code"},
		[]string{string(contracts.ErrOverloaded), string(contracts.ErrNoQuorum), string(contracts.ErrOutcomeUnknown), string(contracts.ErrInternal)},
		"Those of the calls that failed through no mistake of their caller."}
	callTimes = figure{name: "moot_call_duration_seconds", kind: histogram, labels: []string{"op"}, help: "How long calls took that did not ask to wait."}
)

// Sources are read at each scrape.
type Sources struct {
	Member func() Member
	// Domains gives the oldest first.
	Domains func() []fsm.DomainCounts
	Clock   func() time.Time
}

// Set is one node's metrics.
type Set struct {
	// Public serves them with all domains as one, and ByDomain with their names.
	Public, ByDomain http.Handler

	named           prometheus.Gatherer
	calls, faults   *prometheus.CounterVec
	byOp            map[*contracts.Operation]opSeries
	elections       prometheus.Counter
	commits, fsyncs prometheus.Observer
}

// opSeries spares a successful call the look-up by labels.
type opSeries struct {
	ok      prometheus.Counter
	seconds prometheus.Observer
}

// New makes a set. With libraries it also shows Raft's and memberlist's figures.
func New(release string, libraries bool, from Sources) (*Set, error) {
	fine := []float64{.00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10}
	won, committed, synced := elections.counters(), commits.histograms(fine), fsyncs.histograms(fine)
	s := &Set{
		calls: calls.counters(), faults: faults.counters(), byOp: map[*contracts.Operation]opSeries{},
		elections: won.WithLabelValues(), commits: committed.WithLabelValues(), fsyncs: synced.WithLabelValues(),
	}
	seconds := callTimes.histograms([]float64{.0005, .001, .0025, .005, .01, .025, .1, .25, 1, 5})
	for _, op := range append(contracts.Operations(), contracts.BuiltinOperations()...) {
		s.byOp[op] = opSeries{s.calls.WithLabelValues(op.Name(), "ok"), seconds.WithLabelValues(op.Name())}
	}
	build := prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: buildInfo.name, Help: buildInfo.help}, buildInfo.labels)
	build.WithLabelValues(release).Set(1)
	own := registryOf(s.calls, s.faults, seconds, won, committed, synced, build, collectMember(from.Member),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	public := prometheus.Gatherers{own, registryOf(collectDomains(from, 0))}
	named := prometheus.Gatherers{own, registryOf(collectDomains(from, maxDomains))}
	if libraries {
		registry, err := libraryRegistry()
		if err != nil {
			return nil, err
		}
		public, named = append(public, registry), append(named, registry)
	}
	options := promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes, ErrorHandling: promhttp.ContinueOnError}
	s.Public, s.ByDomain, s.named = promhttp.HandlerFor(public, options), promhttp.HandlerFor(named, options), named
	return s, nil
}

func registryOf(all ...prometheus.Collector) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(all...)
	return registry
}

// Call counts one call. Its code is empty for a success, and took is zero for
// one that asked to wait.
func (s *Set) Call(op *contracts.Operation, code contracts.Code, took time.Duration) {
	series := s.byOp[op]
	switch code {
	case "":
		series.ok.Inc()
	case contracts.ErrOverloaded, contracts.ErrNoQuorum, contracts.ErrOutcomeUnknown, contracts.ErrInternal:
		s.faults.WithLabelValues(string(code)).Inc()
		fallthrough
	default:
		s.calls.WithLabelValues(op.Name(), string(code)).Inc()
	}
	if took > 0 {
		series.seconds.Observe(took.Seconds())
	}
}

// Elected counts a term in which this node leads.
func (s *Set) Elected() { s.elections.Inc() }

// Committed takes the time from an entry's proposal to its results.
func (s *Set) Committed(took time.Duration) { s.commits.Observe(took.Seconds()) }

// Synced takes the time of one durable append to the log.
func (s *Set) Synced(took time.Duration) { s.fsyncs.Observe(took.Seconds()) }

// Text gives what ByDomain serves.
func (s *Set) Text() (string, error) {
	families, _ := s.named.Gather() // as for a scrape, a collector that fails leaves the others
	var page strings.Builder
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&page, family); err != nil {
			return "", err
		}
	}
	return page.String(), nil
}
