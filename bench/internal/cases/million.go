package cases

import (
	"context"
	"time"

	"github.com/moot/moot/bench/internal/cluster"
	"github.com/moot/moot/bench/internal/report"
)

// bulkWorkers fill and drain the backlog, which is not timed for a target.
const bulkWorkers = 1024

// million cannot interleave, as the backlog takes minutes to build. The empty
// swarm's rounds are instead split between before and after it.
func (r *Run) million(ctx context.Context, c Case) {
	for round := range r.Rounds {
		r.try(ctx, c, r.moot(c, "empty"), (*trial).rate)
		if round != (r.Rounds-1)/2 {
			continue
		}
		r.try(ctx, c, r.moot(c, "queued"), func(t *trial, ctx context.Context) error {
			if err := t.backlog(ctx, t.tally.Submit); err != nil {
				return err
			}
			t.name = "finished"
			return t.backlog(ctx, t.tally.Finish)
		})
	}
}

// backlog takes all tasks of the backlog one step on, and measures that state.
// They have the cycles' own type, so each claim takes the oldest of them.
func (t *trial) backlog(ctx context.Context, step func(context.Context, cluster.Worker) error) error {
	workers, _, hangUp, err := t.connect(ctx, bulkWorkers)
	if err != nil {
		return err
	}
	began := time.Now()
	err = t.tally.Repeat(ctx, workers, t.run.Backlog, step)
	hangUp()
	if err != nil {
		return err
	}
	t.row().Add(report.Backlog, float64(t.run.Backlog))
	t.say("%d tasks, in %.0f s", t.run.Backlog, time.Since(began).Seconds())
	for range t.run.Rounds {
		if err := t.rate(ctx); err != nil {
			return err
		}
	}
	peaks := make([]float64, len(t.swarm.Servers()))
	for _, server := range t.swarm.Servers() {
		memory, err := server.Memory()
		if err != nil {
			return err
		}
		t.row().Add(report.Anonymous, memory.Anonymous)
	}
	// SIGKILL comes first, while there is still a log to replay.
	for _, figure := range []string{report.Killed, report.Graceful} {
		if err := t.notePeaks(peaks); err != nil {
			return err
		}
		took, err := t.swarm.Restart(ctx, figure == report.Graceful)
		if err != nil {
			return err
		}
		if err := t.check(ctx, t.swarm.Servers()); err != nil {
			return err
		}
		t.row().Add(figure, took.Seconds())
		t.say("%s: %.2f", figure, took.Seconds())
	}
	err = t.notePeaks(peaks)
	t.addPeaks(peaks)
	return err
}

// notePeaks carries each node's peak over a restart, which resets the kernel's.
func (t *trial) notePeaks(peaks []float64) error {
	for i, server := range t.cluster.Servers() {
		memory, err := server.Memory()
		if err != nil {
			return err
		}
		peaks[i] = max(peaks[i], memory.Peak)
	}
	return nil
}

func (t *trial) addPeaks(peaks []float64) {
	for _, peak := range peaks {
		t.row().Add(report.Peak, peak)
	}
}
