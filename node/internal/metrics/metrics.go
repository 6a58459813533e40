// Package metrics is what a node tells Prometheus. No label holds a caller's
// text, so the number of series is bounded, and nothing names a domain. The
// package makes no compatibility promise, but the metrics' names do.
package metrics

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/moot/moot/contracts"
)

// Set is one node's metrics.
type Set struct {
	registry *prometheus.Registry
	shared   prometheus.Gatherers
	calls    *prometheus.CounterVec
	byOp     map[*contracts.Operation]opSeries
}

// opSeries spares a successful call the look-up by labels.
type opSeries struct {
	ok      prometheus.Counter
	seconds prometheus.Observer
}

// New makes a set. With libraries it also shows Raft's and memberlist's figures.
func New(release string, libraries bool) (*Set, error) {
	s := &Set{registry: prometheus.NewRegistry(), byOp: map[*contracts.Operation]opSeries{}}
	s.calls = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "moot_calls_total", Help: "Calls that this node took, by operation and by error code or ok.",
	}, []string{"op", "code"})
	seconds := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "moot_call_duration_seconds", Help: "How long calls took that did not ask to wait.",
		Buckets: []float64{.0005, .001, .0025, .005, .01, .025, .1, .25, 1, 5},
	}, []string{"op"})
	for _, op := range append(contracts.Operations(), contracts.BuiltinOperations()...) {
		s.byOp[op] = opSeries{s.calls.WithLabelValues(op.Name(), "ok"), seconds.WithLabelValues(op.Name())}
	}
	s.registry.MustRegister(s.calls, seconds, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "moot_build_info", Help: "Always 1; the label is the release.", ConstLabels: prometheus.Labels{"version": release},
		}, func() float64 { return 1 }))
	s.shared = prometheus.Gatherers{s.registry}
	if libraries {
		registry, err := libraryRegistry()
		if err != nil {
			return nil, err
		}
		s.shared = append(s.shared, registry)
	}
	return s, nil
}

// Call counts one call. Its code is empty for a success, and took is zero for
// one that asked to wait.
func (s *Set) Call(op *contracts.Operation, code contracts.Code, took time.Duration) {
	series := s.byOp[op]
	if code == "" {
		series.ok.Inc()
	} else {
		s.calls.WithLabelValues(op.Name(), string(code)).Inc()
	}
	if took > 0 {
		series.seconds.Observe(took.Seconds())
	}
}

// Gauge adds a figure that is read at each scrape.
func (s *Set) Gauge(name, help string, read func() float64) {
	s.registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read))
}

// Handler serves the metrics.
func (s *Set) Handler() http.Handler {
	return promhttp.HandlerFor(s.shared, promhttp.HandlerOpts{MaxRequestsInFlight: 8, ErrorHandling: promhttp.ContinueOnError})
}
