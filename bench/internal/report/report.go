// Package report keeps the figures of a run, holds them against the targets, and
// prints them. A target is met only on figures of that run, from a case with no
// failure. The package makes no compatibility promise.
package report

import (
	"slices"
	"strings"
	"time"
)

// The names of figures, each with its unit.
const (
	Rate      = "cycles/s"
	P50       = "p50 ms"
	P99       = "p99 ms"
	ServerCPU = "servers CPU us/cycle"
	ClientCPU = "client CPU us/cycle"
	OtherCPU  = "other CPU %"
	Pause     = "pause ms"
	Elections = "elections"
	Seconds   = "seconds"
	Backlog   = "tasks"
	Resident  = "RSS MiB"
	Peak      = "peak RSS MiB"
	Anonymous = "anonymous MiB"
	Graceful  = "ready after SIGTERM s"
	Killed    = "ready after SIGKILL s"

	FileSize      = "file MiB"
	Upload        = "upload s"
	Renewal       = "slowest renewal ms"
	LeasesLost    = "leases lost"
	FirstAnswer   = "first answer ms"
	SlowestAnswer = "slowest answer ms"
	GroupedSum    = "later answer ms"
)

// Report is one run.
type Report struct {
	Began    time.Time `json:"began"`
	Seconds  float64   `json:"seconds"`
	Args     []string  `json:"args"`
	Machine  Machine   `json:"machine"`
	Rows     []*Row    `json:"rows"`
	Targets  []Verdict `json:"targets"`
	Failures []Failure `json:"failures"`
}

// Row is one subject of a case: a system, or moot in some state.
type Row struct {
	Case    string    `json:"case"`
	Subject string    `json:"subject"`
	Setup   string    `json:"setup,omitempty"`
	Figures []*Figure `json:"figures"`
}

// Figure is one quantity over all rounds.
type Figure struct {
	Name    string    `json:"name"`
	Median  float64   `json:"median"`
	Min     float64   `json:"min"`
	Max     float64   `json:"max"`
	Samples []float64 `json:"samples"`
}

// Failure is a round that gave no figure.
type Failure struct {
	Case    string `json:"case"`
	Subject string `json:"subject"`
	Error   string `json:"error"`
}

// Row finds a row, or adds it.
func (r *Report) Row(name, subject string) *Row {
	row := r.find(name, subject)
	if row == nil {
		row = &Row{Case: name, Subject: subject}
		r.Rows = append(r.Rows, row)
	}
	return row
}

// PickFastest gives a system's own name, by which targets find it, to the fastest
// of its rows that are named "SYSTEM SET-UP". The others stay, for comparison.
func (r *Report) PickFastest(name, system string) {
	var best *Row
	for _, row := range r.Rows {
		failed := slices.ContainsFunc(r.Failures, func(f Failure) bool { return f.Case == name && f.Subject == row.Subject })
		rate := row.figure(Rate)
		if row.Case != name || !strings.HasPrefix(row.Subject, system+" ") || rate == nil || failed {
			continue
		}
		if best == nil || rate.Median > best.figure(Rate).Median {
			best = row
		}
	}
	if best != nil {
		best.Subject = system
	}
}

func (r *Report) find(name, subject string) *Row {
	for _, row := range r.Rows {
		if row.Case == name && row.Subject == subject {
			return row
		}
	}
	return nil
}

func (r *Row) figure(name string) *Figure {
	if r != nil {
		for _, f := range r.Figures {
			if f.Name == name {
				return f
			}
		}
	}
	return nil
}

// Add records one sample.
func (r *Row) Add(name string, value float64) {
	f := r.figure(name)
	if f == nil {
		f = &Figure{Name: name}
		r.Figures = append(r.Figures, f)
	}
	f.Samples = append(f.Samples, value)
	sorted := slices.Sorted(slices.Values(f.Samples))
	last := len(sorted) - 1
	f.Min, f.Median, f.Max = sorted[0], (sorted[last/2]+sorted[(last+1)/2])/2, sorted[last]
}
