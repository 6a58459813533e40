package cases

import (
	"context"
	"errors"

	"github.com/moot/moot/bench/internal/report"
)

const parkedClaims = 5000

func (r *Run) moot(c Case, name string) subject {
	return subject{name: name, system: "moot", setup: r.setups(c, "moot")[0]}
}

func (r *Run) parked(ctx context.Context, c Case) {
	r.interleave(ctx, c, []subject{r.moot(c, "none"), r.moot(c, "parked")}, r.Rounds, func(t *trial, ctx context.Context) error {
		if t.name == "none" {
			return t.rate(ctx)
		}
		release, err := t.swarm.Park(ctx, parkedClaims)
		if err != nil {
			return err
		}
		return errors.Join(t.rate(ctx), release())
	})
}

func (r *Run) sizes(ctx context.Context, c Case) {
	five, nine := r.moot(c, "5 voters"), r.moot(c, "3 voters, 6 replicas")
	five.moreVoters, nine.replicas = 2, 6
	r.interleave(ctx, c, []subject{r.moot(c, "3 voters"), five, nine}, r.Rounds, func(t *trial, ctx context.Context) error {
		if err := t.rate(ctx); err != nil {
			return err
		}
		return t.swarm.AwaitApplied(ctx)
	})
}

func (r *Run) long(ctx context.Context, c Case) {
	r.try(ctx, c, r.moot(c, "moot"), func(t *trial, ctx context.Context) error {
		_, before, err := t.swarm.Metric(ctx, "moot_term")
		if err != nil {
			return err
		}
		t.say("under load for %s", r.Long)
		if err := t.rateFor(ctx, r.Long); err != nil {
			return err
		}
		_, after, err := t.swarm.Metric(ctx, "moot_term")
		if err != nil {
			return err
		}
		t.row().Add(report.Elections, after-before)
		t.row().Add(report.Seconds, r.Long.Seconds())
		peaks := make([]float64, len(t.swarm.Servers()))
		err = t.notePeaks(peaks)
		t.addPeaks(peaks)
		return err
	})
}
