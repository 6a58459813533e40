package metrics

import (
	"fmt"
	"strings"
	"sync"
	"unicode"

	gometrics "github.com/hashicorp/go-metrics/compat"
	"github.com/prometheus/client_golang/prometheus"
)

// libraryRegistry is one for the process, as Raft and memberlist report to a global.
var libraryRegistry = sync.OnceValues(func() (*prometheus.Registry, error) {
	sink := &librarySink{registry: prometheus.NewRegistry(), series: map[string]func(float64){}}
	config := gometrics.DefaultConfig("")
	config.EnableHostname, config.EnableRuntimeMetrics = false, false
	if _, err := gometrics.NewGlobal(config, sink); err != nil {
		return nil, fmt.Errorf("collect Raft's metrics: %w", err)
	}
	return sink.registry, nil
})

// librarySink stands in for go-metrics' own Prometheus sink, which computes
// quantiles on the path of every commit, and whose names fail Prometheus' rules.
// It drops labels, which name peers and so grow without bound.
type librarySink struct {
	gometrics.BlackholeSink
	registry *prometheus.Registry
	mu       sync.Mutex
	series   map[string]func(float64)
}

func (s *librarySink) SetGaugeWithLabels(key []string, value float32, _ []gometrics.Label) {
	s.report(key, "", value, func(opts prometheus.Opts) (prometheus.Collector, func(float64)) {
		gauge := prometheus.NewGauge(prometheus.GaugeOpts(opts))
		return gauge, gauge.Set
	})
}

func (s *librarySink) IncrCounterWithLabels(key []string, value float32, _ []gometrics.Label) {
	s.report(key, "_total", max(value, 0), func(opts prometheus.Opts) (prometheus.Collector, func(float64)) {
		counter := prometheus.NewCounter(prometheus.CounterOpts(opts))
		return counter, counter.Add
	})
}

func (s *librarySink) AddSampleWithLabels(key []string, value float32, _ []gometrics.Label) {
	s.report(key, "_samples", value, func(opts prometheus.Opts) (prometheus.Collector, func(float64)) {
		summary := prometheus.NewSummary(prometheus.SummaryOpts{Name: opts.Name, Help: opts.Help + " Times are in milliseconds."})
		return summary, summary.Observe
	})
}

func (s *librarySink) report(key []string, suffix string, value float32, create func(prometheus.Opts) (prometheus.Collector, func(float64))) {
	dotted := strings.Join(key, ".")
	s.mu.Lock()
	record, ok := s.series[dotted+suffix]
	if !ok {
		var collector prometheus.Collector
		collector, record = create(prometheus.Opts{Name: "moot_" + snakeCase(dotted) + suffix, Help: "The library's own " + dotted + "."})
		_ = s.registry.Register(collector) // of two keys with one name, the first is shown
		s.series[dotted+suffix] = record
	}
	s.mu.Unlock()
	record(float64(value))
}

func snakeCase(key string) string {
	var name strings.Builder
	lower := false
	for _, r := range key {
		plain := r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if !plain || lower && unicode.IsUpper(r) {
			name.WriteByte('_')
		}
		if plain {
			name.WriteRune(unicode.ToLower(r))
		}
		lower = unicode.IsLower(r)
	}
	return name.String()
}
