package demo

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/showcase"
)

// Furnish makes the swarm whole again, fills it, and gives the owner's sign-in link.
func (d *Demo) Furnish(ctx context.Context) (link string, err error) {
	m, err := d.restart(ctx, d.killed)
	if err != nil {
		return "", err
	}
	_, err = d.awaitStatus(ctx, "the return of "+m.name, func(s contracts.Status) bool { return s.FailuresTolerated > 0 })
	if err != nil {
		return "", err
	}
	d.tell("")
	d.tell("%s is back as process %d, from its own folder. The swarm can lose any one node again.", m.name, m.group.PID())
	d.tell("Filling it with the day of a made-up tea shop: agents, approvals, schedules, votes, tables and questions.")
	d.shop, err = showcase.Fill(ctx, d.owner, func(token string) (*client.Client, error) { return d.dial(token, 0) })
	if err != nil {
		return "", err
	}
	d.tell("")
	d.tell("This link signs you in to the console, once:")
	return d.offerLink(ctx)
}

func (d *Demo) offerLink(ctx context.Context) (string, error) {
	made, err := d.owner.SignInCreate(ctx, contracts.CreateSignIn{})
	if err == nil {
		d.tell("  %s", made.Link)
	}
	return made.Link, err
}

// Stay keeps the shop's agents at work until ctx ends. If asked is given, it is
// called until it returns false, and each true gets a new link.
func (d *Demo) Stay(ctx context.Context, asked func(context.Context) bool) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for asked != nil && asked(ctx) {
			if _, err := d.offerLink(ctx); err != nil && ctx.Err() == nil {
				d.tell("There is no link for now: %v", err)
			}
		}
		<-ctx.Done()
		return nil
	})
	group.Go(func() error { return d.shop.Run(ctx) })
	return group.Wait()
}
