package metrics

import "github.com/prometheus/client_golang/prometheus"

type kind string

const (
	gauge     kind = "gauge"
	counter   kind = "counter"
	histogram kind = "histogram"
)

// figure is one family of series, as the page and the reference both have it.
type figure struct {
	name   string
	kind   kind
	labels []string
	// values are all that its one label can be, where they are few.
	values []string
	help   string
}

// family is a figure that is read from a T at each scrape.
type family[T any] struct {
	figure
	// read gives a number for each of values, or just one.
	read func(T) []float64
}

func single[T any](name string, k kind, help string, read func(T) float64) family[T] {
	return family[T]{figure{name: name, kind: k, help: help}, func(from T) []float64 { return []float64{read(from)} }}
}

func labelled[T any](name string, k kind, label string, values []string, help string, read func(T) []float64) family[T] {
	return family[T]{figure{name, k, []string{label}, values, help}, read}
}

func (f figure) describe(more ...string) *prometheus.Desc {
	return prometheus.NewDesc(f.name, f.help, append(more, f.labels...), nil)
}

func (f figure) send(to chan<- prometheus.Metric, desc *prometheus.Desc, numbers []float64, more ...string) {
	valueType := prometheus.GaugeValue
	if f.kind == counter {
		valueType = prometheus.CounterValue
	}
	for i, number := range numbers {
		labels := more
		if f.values != nil {
			labels = append(labels, f.values[i])
		}
		to <- prometheus.MustNewConstMetric(desc, valueType, number, labels...)
	}
}

func (f figure) counters() *prometheus.CounterVec {
	vec := prometheus.NewCounterVec(prometheus.CounterOpts{Name: f.name, Help: f.help}, f.labels)
	for _, value := range f.values {
		vec.WithLabelValues(value)
	}
	return vec
}

func (f figure) histograms(buckets []float64) *prometheus.HistogramVec {
	return prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: f.name, Help: f.help, Buckets: buckets}, f.labels)
}

func numbers[N int | int64 | uint64](all ...N) []float64 {
	out := make([]float64, len(all))
	for i, n := range all {
		out[i] = float64(n)
	}
	return out
}

func one(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}
