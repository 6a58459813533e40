package cases

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/moot/moot/bench/internal/cluster"
	"github.com/moot/moot/bench/internal/load"
	"github.com/moot/moot/bench/internal/proc"
	"github.com/moot/moot/bench/internal/report"
	"github.com/moot/moot/bench/internal/swarm"
)

// subject is what a row of the report is about.
type subject struct {
	name, system string
	setup        cluster.Setup
	// For moot: nodes beyond the three voters.
	moreVoters, replicas int
}

// trial is the life of one cluster.
type trial struct {
	run *Run
	of  Case
	subject
	cluster cluster.Cluster
	swarm   *swarm.Swarm // the same cluster, if it is moot's
	tally   load.Tally
}

func (r *Run) try(ctx context.Context, c Case, s subject, measure func(*trial, context.Context) error) {
	if ctx.Err() != nil {
		return
	}
	t := &trial{run: r, of: c, subject: s}
	if err := t.live(ctx, measure); err != nil && ctx.Err() == nil {
		t.say("FAILED: %v", err)
		r.Report.Failures = append(r.Report.Failures, report.Failure{Case: c.Name, Subject: t.name, Error: err.Error()})
	}
}

func (t *trial) live(ctx context.Context, measure func(*trial, context.Context) error) error {
	dir, err := os.MkdirTemp(t.run.Dir, t.system)
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := t.start(ctx, dir); err != nil {
		return err
	}
	defer t.cluster.Close()
	runtime.GC() // of the last trial's garbage
	if err := measure(t, ctx); err != nil {
		return errors.Join(err, t.cluster.Servers().Ended())
	}
	return nil
}

func (t *trial) say(format string, args ...any) {
	fmt.Fprintf(t.run.Progress, "%4.0fs  %s, %s: %s\n", time.Since(t.run.Report.Began).Seconds(), t.of.Name, t.name, fmt.Sprintf(format, args...))
}

func (t *trial) row() *report.Row { return t.run.Report.Row(t.of.Name, t.name) }

func (t *trial) connect(ctx context.Context, count int) (workers []cluster.Worker, leader int, hangUp func(), err error) {
	if leader, err = t.cluster.Leader(ctx); err != nil {
		return nil, 0, nil, err
	}
	plan, err := t.setup.Plan(count, len(t.cluster.Servers()), leader)
	if err != nil {
		return nil, 0, nil, err
	}
	workers, hangUp, err = t.cluster.Connect(ctx, plan)
	return workers, leader, hangUp, err
}

// check allows for counts that trail, as a stream's do behind its consumer's.
func (t *trial) check(ctx context.Context, servers proc.Group) error {
	return servers.Await(ctx, "the counts to agree", func(ctx context.Context) error {
		counts, err := t.cluster.Count(ctx)
		if err != nil {
			return err
		}
		return t.tally.Agrees(counts)
	})
}

func (t *trial) rate(ctx context.Context) error { return t.rateFor(ctx, t.run.Time) }

func (t *trial) rateFor(ctx context.Context, span time.Duration) error {
	workers, leader, hangUp, err := t.connect(ctx, t.of.workers)
	if err != nil {
		return err
	}
	defer hangUp()
	servers := t.cluster.Servers()
	profiles := t.newProfiles(ctx, leader, span)
	defer profiles.stop()
	var before, after proc.CPU
	timing, err := t.tally.Cycles(ctx, workers, t.run.WarmUp, func(ctx context.Context) (err error) {
		profiles.start()
		if before, err = servers.CPU(); err != nil {
			return err
		}
		if err := proc.Sleep(ctx, span); err != nil {
			return err
		}
		after, err = servers.CPU()
		return err
	})
	if err != nil {
		return err
	}
	if err := errors.Join(profiles.save(), t.check(ctx, servers)); err != nil {
		return err
	}
	ours, client := after.Servers-before.Servers, after.Client-before.Client
	others := 100 * max(after.Machine-before.Machine-ours-client, 0) / timing.Span.Seconds() / float64(runtime.NumCPU())
	row, cycles := t.row(), float64(len(timing.Cycles))
	row.Setup = string(t.setup)
	row.Add(report.Rate, timing.Rate())
	row.Add(report.P50, timing.Quantile(0.5).Seconds()*1000)
	row.Add(report.P99, timing.Quantile(0.99).Seconds()*1000)
	row.Add(report.ServerCPU, ours*1e6/cycles)
	row.Add(report.ClientCPU, client*1e6/cycles)
	row.Add(report.OtherCPU, others)
	t.say("%.0f cycles/s, other programs had %.0f%% of the CPU", timing.Rate(), others)
	return nil
}
