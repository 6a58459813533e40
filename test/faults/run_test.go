//go:build faults && linux

// Package faults puts a swarm under load and through faults, round by round, and
// judges each round's history. See docs/reliability.md.
package faults

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/test/faults/history"
	"github.com/moot/moot/test/faults/invariants"
	"github.com/moot/moot/test/faults/lab"
	"github.com/moot/moot/test/faults/workloads"
	"github.com/moot/moot/test/harness"
)

func TestMain(m *testing.M) { os.Exit(lab.Main(m)) }

// fault is one kind of trouble. inject starts it, and gives what ends it.
type fault struct {
	name   string
	inject func(*run) (heal func())
	// outage says that the swarm need not serve until the fault is healed.
	outage bool
}

var faults = slices.Concat(processFaults, networkFaults, memberFaults, diskFaults, damageFaults, clockFaults)

// run is a swarm and what has been done to it.
type run struct {
	*lab.Lab
	*rand.Rand
	*report
	invariants []invariants.Invariant
	// again says that each kind of fault has been done once.
	again bool
}

// TestRandomFaults goes on until its time is up and it has done each kind of fault.
func TestRandomFaults(t *testing.T) {
	length, err := time.ParseDuration(cmp.Or(os.Getenv("FAULTS_TIME"), "2m"))
	if err != nil {
		t.Fatalf("FAULTS_TIME is not a duration such as 30m: %v", err)
	}
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("FAULTS_SEED"), fmt.Sprint(rand.Uint32())), 10, 64)
	if err != nil {
		t.Fatalf("FAULTS_SEED is not a whole number: %v", err)
	}
	deck := chosenFaults(t, os.Getenv("FAULTS_ONLY"))
	r := &run{report: newReport(t, seed), invariants: invariants.All()}
	defer r.print()
	r.Lab = lab.Start(r.report, 3)
	r.trimLogs()
	for shuffler := rand.New(rand.NewPCG(seed, 0)); ; r.again = true {
		shuffler.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		for _, f := range deck {
			if t.Failed() || r.again && time.Since(r.Origin) > length {
				return
			}
			r.rounds++
			r.Rand = rand.New(rand.NewPCG(seed, uint64(r.rounds)))
			r.round(f)
		}
	}
}

func chosenFaults(t *testing.T, only string) (chosen []fault) {
	var names []string
	for _, f := range faults {
		names = append(names, f.name)
	}
	for name := range strings.SplitSeq(cmp.Or(only, strings.Join(names, ",")), ",") {
		i := slices.Index(names, name)
		if i < 0 {
			t.Fatalf("FAULTS_ONLY names %q: give some of %s", name, strings.Join(names, ","))
		}
		chosen = append(chosen, faults[i])
	}
	return chosen
}

func (r *run) round(f fault) {
	r.Note("round %d: %s", r.rounds, f.name)
	began, recorder := time.Now(), &history.Recorder{Origin: r.Origin}
	load := &workloads.Load{Round: r.rounds, Token: r.Token, Recorder: recorder, URLs: r.URLs}
	defer func() {
		load.Stop()
		r.endRound(f.name, time.Since(began), recorder.History(), r.Dir)
	}()
	if err := load.Start(r.Rand); err != nil {
		r.Fatal(err)
	}
	progress := func(when string, running []*lab.Host) {
		since := recorder.Now()
		harness.Eventually(r, "progress "+when, func() error {
			for _, h := range running {
				h.RequireRunning()
			}
			return load.Progress(since)
		})
	}
	doubled := r.again && r.oneIn(3)
	r.linger(300*time.Millisecond, 700*time.Millisecond)

	heal := r.inject(f)
	if doubled {
		mend := r.inject(pick(r, networkFaults))
		r.linger(time.Second, 4*time.Second)
		mend()
	} else if !f.outage {
		progress("during the fault", nil)
	}
	r.linger(time.Second, 2*time.Second) // so that those who are cut off fall behind
	heal()
	r.Note("healed")
	healed := time.Now()
	progress("after healing", r.Hosts())
	r.recoveries = append(r.recoveries, time.Since(healed))
	r.AwaitHealth()

	load.Stop()
	if err := load.Settle(harness.Patience); err != nil {
		r.Fatalf("progress after healing: %v", err)
	}
	for _, violation := range invariants.Check(r.invariants, recorder.History()) {
		r.Errorf("%s", violation)
	}
}

func (r *run) inject(f fault) (heal func()) {
	r.faults[f.name]++
	return f.inject(r)
}

func (r *run) oneIn(n int) bool { return r.IntN(n) == 0 }

// linger lets time pass, which here is part of the fault and no wait for anything.
func (r *run) linger(least, most time.Duration) {
	time.Sleep(least + time.Duration(r.Int64N(int64(most-least))))
}

func pick[T any](r *run, from []T) T { return from[r.IntN(len(from))] }

// victim is the leader more often than not, as most can go wrong there.
func (r *run) victim() *lab.Host {
	if leads, other := !r.oneIn(3), pick(r, r.Hosts()); !leads {
		return other
	}
	return r.Leader()
}

func (r *run) follower() *lab.Host { return pick(r, r.Others(r.Leader())) }
