//go:build faults && linux

package faults

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/moot/moot/test/faults/history"
)

// mostShown keeps one fault with many symptoms from hiding the summary.
const mostShown = 20

// report counts what a run does. It stands in for the test, so that every
// failure counts as a violation, whoever finds it.
type report struct {
	testing.TB
	seed       uint64
	began      time.Time
	rounds     int
	faults     map[string]int
	calls      map[string]map[history.Outcome]int
	recoveries []time.Duration
	violations []string
	// The nodes that stopped by themselves, as they should.
	stoppedForDisk, stoppedForDamage int
}

func newReport(t testing.TB, seed uint64) *report {
	fmt.Printf("seed %d\n", seed)
	return &report{TB: t, seed: seed, began: time.Now(), faults: map[string]int{}, calls: map[string]map[history.Outcome]int{}}
}

func (r *report) Errorf(format string, args ...any) {
	r.violations = append(r.violations, fmt.Sprintf("round %d: ", r.rounds)+fmt.Sprintf(format, args...))
	r.Fail()
}

func (r *report) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	r.FailNow()
}

func (r *report) Fatal(args ...any) { r.Fatalf("%s", fmt.Sprint(args...)) }

// endRound counts a round's calls, and keeps them in dir if it has failed.
func (r *report) endRound(fault string, took time.Duration, h history.History, dir string) {
	fmt.Printf("round %3d  %-16s %5.1fs %6d calls\n", r.rounds, fault, took.Seconds(), len(h))
	for _, call := range h {
		if r.calls[call.Op] == nil {
			r.calls[call.Op] = map[history.Outcome]int{}
		}
		r.calls[call.Op][call.Outcome()]++
	}
	if !r.Failed() {
		return
	}
	var lines bytes.Buffer
	for _, call := range h {
		_ = json.NewEncoder(&lines).Encode(call) // it was JSON when it was recorded
	}
	if err := os.WriteFile(filepath.Join(dir, "history.jsonl"), lines.Bytes(), 0o600); err != nil {
		r.Errorf("keep the history: %v", err)
	}
}

func (r *report) print() {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "\nseed %d: %d rounds in %v\n\noperation\tdone\trefused\tnot done\tunknown\n", r.seed, r.rounds, time.Since(r.began).Round(time.Second))
	all := map[history.Outcome]int{}
	row := func(name string, counts map[history.Outcome]int) {
		fmt.Fprintf(out, "%s\t%d\t%d\t%d\t%d\n", name, counts[history.Done], counts[history.Refused], counts[history.NotDone], counts[history.Unknown])
	}
	for _, op := range slices.Sorted(maps.Keys(r.calls)) {
		row(op, r.calls[op])
		for outcome, count := range r.calls[op] {
			all[outcome] += count
		}
	}
	row("all", all)
	fmt.Fprint(out, "\nfault\ttimes\n")
	for _, f := range faults {
		fmt.Fprintf(out, "%s\t%d\n", f.name, r.faults[f.name])
	}
	if slices.Sort(r.recoveries); len(r.recoveries) > 0 {
		fmt.Fprintf(out, "\nfrom healing until every workload was served: median %v, longest %v\n",
			r.recoveries[len(r.recoveries)/2].Round(time.Millisecond), slices.Max(r.recoveries).Round(time.Millisecond))
	}
	fmt.Fprintf(out, "nodes that stopped and named the remedy: %d for their disk, %d for damage\n", r.stoppedForDisk, r.stoppedForDamage)
	_ = out.Flush()
	fmt.Printf("\nviolations: %d\n", len(r.violations))
	for _, violation := range r.violations[:min(len(r.violations), mostShown)] {
		fmt.Println("  " + violation)
	}
}
