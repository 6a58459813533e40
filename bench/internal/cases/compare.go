package cases

import (
	"context"
	"time"

	"github.com/moot/moot/bench/internal/load"
	"github.com/moot/moot/bench/internal/proc"
	"github.com/moot/moot/bench/internal/report"
)

func (r *Run) rates(ctx context.Context, c Case) {
	r.interleave(ctx, c, r.subjects(c), r.Rounds, (*trial).rate)
	for _, system := range r.systemsOf(c) {
		r.Report.PickFastest(c.Name, system)
	}
}

func (r *Run) pauses(ctx context.Context, c Case) {
	r.interleave(ctx, c, r.subjects(c), r.Rounds, (*trial).pause)
}

func (t *trial) pause(ctx context.Context) error {
	workers, leader, hangUp, err := t.connect(ctx, load.ProbeWorkers)
	if err != nil {
		return err
	}
	defer hangUp()
	servers := t.cluster.Servers()
	pause, err := t.tally.Pause(ctx, workers, func() error {
		if t.of.Name == "stop" {
			return servers[leader].Freeze()
		}
		servers[leader].Kill()
		return nil
	})
	if err != nil {
		return err
	}
	servers[leader].Kill()
	if err := t.check(ctx, proc.Group{servers[(leader+1)%3], servers[(leader+2)%3]}); err != nil {
		return err
	}
	t.row().Add(report.Pause, pause.Seconds()*1000)
	t.say("%s", pause.Round(time.Millisecond))
	return nil
}

// idle has one round, in which each node is a sample.
func (r *Run) idle(ctx context.Context, c Case) {
	r.interleave(ctx, c, r.subjects(c), 1, func(t *trial, ctx context.Context) error {
		if err := proc.Sleep(ctx, r.Time); err != nil {
			return err
		}
		for _, server := range t.cluster.Servers() {
			memory, err := server.Memory()
			if err != nil {
				return err
			}
			t.row().Add(report.Resident, memory.Now)
			t.row().Add(report.Anonymous, memory.Anonymous)
		}
		t.row().Setup = ""
		t.say("measured")
		return t.cluster.Servers().Ended()
	})
}
