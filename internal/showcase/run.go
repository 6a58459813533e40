package showcase

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	effort     = 2 * time.Second // long enough to see a task in an agent's hands
	ticketGap  = 20 * time.Second
	renewalGap = time.Minute
)

// Run keeps the shop's agents at work until ctx ends, and then returns nil. They
// keep their leases, act on what a person approves or answers, and get a new
// ticket now and then.
func (s *Shop) Run(ctx context.Context) error {
	var group errgroup.Group
	start := func(duty func() error) {
		group.Go(func() error {
			// A person may break a lock or disable an account, and the others carry on.
			if err := duty(); ctx.Err() == nil && !refused(err) {
				return err
			}
			return nil
		})
	}
	for agent, types := range map[*client.Client][]string{
		s.support:     {answerTicket, sendDigest, notifyOnCall},
		s.researcher:  {syncPrices, explainFailure},
		s.housekeeper: {backUp},
	} {
		start(func() error { return agents.Run(ctx, agent, agents.Config{Types: types, Concurrency: 2}, pretend) })
	}
	for _, held := range s.leases {
		start(func() error {
			return repeat(ctx, renewalGap, func() error {
				_, err := held.holder.LeaseRenew(ctx, contracts.RenewLease{Fence: held.fence})
				return err
			})
		})
	}
	for _, asked := range s.asked {
		start(func() error {
			return onceApproved(ctx, asked.requester, asked.use.ID, func() error {
				_, err := asked.requester.ApprovalUse(ctx, asked.use)
				return err
			})
		})
	}
	start(func() error {
		return onceApproved(ctx, s.manager, s.fire.ApprovalID, func() error {
			_, err := s.manager.ScheduleFire(ctx, s.fire)
			return err
		})
	})
	start(func() error {
		n := 2 * len(tickets)
		return repeat(ctx, ticketGap, func() error {
			_, err := s.planner.TaskSubmit(ctx, ticket(n))
			n++
			return err
		})
	})
	return group.Wait()
}

func pretend(ctx context.Context, job *agents.Job) (agents.Result, error) {
	if !sleep(ctx, effort) {
		return agents.Result{}, ctx.Err()
	}
	result := agents.Result{Notes: []string{"This agent is part of the demo, and only pretends to work."}}
	if n := len(job.Answers); n > 0 {
		result.Payload = raw(`{"offered":%s}`, job.Answers[n-1].Answer)
	}
	return result, nil
}

func onceApproved(ctx context.Context, who *client.Client, id string, act func() error) error {
	for {
		got, err := who.ApprovalGet(ctx, contracts.GetApproval{ID: id, Wait: patience})
		switch {
		case outage(err) && sleep(ctx, time.Second):
		case err != nil:
			return err
		case got.Approval.Status == contracts.GateApproved:
			return act()
		case got.Approval.Status != contracts.GatePending:
			return nil
		}
	}
}

func repeat(ctx context.Context, gap time.Duration, step func() error) error {
	for sleep(ctx, gap) {
		if err := step(); err != nil && !outage(err) {
			return err
		}
	}
	return nil
}

func outage(err error) bool {
	return errors.Is(err, contracts.ErrNoQuorum) || errors.Is(err, contracts.ErrOutcomeUnknown) || errors.Is(err, contracts.ErrOverloaded)
}

func refused(err error) bool {
	_, answered := errors.AsType[*contracts.Error](err)
	return answered && !errors.Is(err, contracts.ErrInvalid)
}

func sleep(ctx context.Context, d time.Duration) (whole bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
