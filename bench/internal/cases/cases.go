// Package cases holds the benchmark's cases. One cluster runs at a time, and its
// figures count only once its counts agree with the clients'. The package makes
// no compatibility promise.
package cases

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/moot/moot/bench/internal/cluster"
	"github.com/moot/moot/bench/internal/report"
)

// Case is one experiment.
type Case struct {
	Name, About string
	// Extra cases run only when they are named.
	Extra   bool
	systems []string
	run     func(*Run, context.Context, Case)
	workers int
}

// All gives the cases in the order in which they run.
func All() []Case {
	all, two, own := Systems(), []string{"moot", "etcd"}, []string{"moot"}
	three := []string{"moot", "etcd", "nats-sync"}
	return []Case{
		{"go64", "each system's Go client, 64 tasks in flight", false, all, (*Run).rates, 64},
		{"go256", "the same with 256", false, all, (*Run).rates, 256},
		{"http", "64 clients with a connection each: plain HTTP against etcd's gRPC", false, two, (*Run).rates, 64},
		{"one", "one client", false, two, (*Run).rates, 1},
		{"kill", "the pause in writes after SIGKILL of the leader", false, three, (*Run).pauses, 0},
		{"stop", "the same after SIGSTOP", false, two, (*Run).pauses, 0},
		{"idle", "the memory of an idle node", false, three, (*Run).idle, 0},
		{"million", "rate, memory and restarts with -backlog tasks queued, and then finished", false, own, (*Run).million, 256},
		{"parked", "the rate beside 5,000 parked claims on other types", false, own, (*Run).parked, 256},
		{"sizes", "5 voters, and 3 voters with 6 replicas", false, own, (*Run).sizes, 256},
		{"tables", "uploads of up to 1,000,000 rows beside lease renewals, and a grouped sum against sqlite3", false, own, (*Run).tables, 0},
		{"long", "elections under saturating load for the time of -long", true, own, (*Run).long, 256},
	}
}

// Run is one run of the benchmark.
type Run struct {
	Cases                    []Case
	Systems                  []string
	Rounds, Backlog          int
	Time, WarmUp, Long       time.Duration
	Dir, Profile, MootBinary string
	// Setups replace a system's usual set-up. With several, each is measured.
	Setups map[string][]cluster.Setup
	// Try measures every plausible set-up.
	Try bool
	// Progress gets a line for each round.
	Progress io.Writer
	Report   *report.Report

	binaries map[string]string
}

// Do builds the servers that are needed, and runs the cases. A round that fails
// goes into the report, and the others still run.
func (r *Run) Do(ctx context.Context) error {
	r.binaries = map[string]string{}
	for _, c := range r.Cases {
		for _, system := range r.systemsOf(c) {
			if err := r.build(ctx, system); err != nil {
				return err
			}
		}
	}
	if len(r.binaries) == 0 {
		return fmt.Errorf("none of these cases uses %v: see -help", r.Systems)
	}
	for _, c := range r.Cases {
		if len(r.systemsOf(c)) > 0 && ctx.Err() == nil {
			c.run(r, ctx, c)
		}
	}
	return context.Cause(ctx)
}

func (r *Run) systemsOf(c Case) []string {
	return slices.DeleteFunc(slices.Clone(c.systems), func(s string) bool { return !slices.Contains(r.Systems, s) })
}

// interleave gives each subject a new cluster in each round. The order turns, so
// that no subject always runs first or after the same one.
func (r *Run) interleave(ctx context.Context, c Case, subjects []subject, rounds int, measure func(*trial, context.Context) error) {
	for _, s := range subjects {
		r.Report.Row(c.Name, s.name).Setup = string(s.setup)
	}
	for round := range rounds {
		for i := range subjects {
			if round%2 == 1 {
				i = len(subjects) - 1 - i
			}
			r.try(ctx, c, subjects[(i+round/2)%len(subjects)], measure)
		}
	}
}
