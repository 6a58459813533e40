// Package showcase fills a new domain with the day of a made-up tea shop, so
// that every page of the console has something on it. It uses only the
// operations that any client has, and nothing in it calls another machine.
package showcase

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// patience bounds the wait for each thing that the swarm does by itself.
const patience = contracts.Duration(time.Minute)

// Shop is the accounts that [Fill] made, and what they left unfinished.
type Shop struct {
	owner, manager, analyst                     *client.Client
	planner, coder, reviewer, deployer, support *client.Client
	researcher, housekeeper                     *client.Client

	leases []lease
	asked  []request
	fire   contracts.FireSchedule // the second phase of the fire that waits
}

// lease is a task or a lock that its holder keeps.
type lease struct {
	holder *client.Client
	fence  uint64
}

// request is an approval that its requester waits for.
type request struct {
	requester *client.Client
	use       contracts.UseApproval
}

// script plays the shop's day. After its first error every step does nothing.
type script struct {
	*Shop
	ctx context.Context
	err error
}

// Fill plays the day in owner's domain, which must be new, and which owner runs
// as admin and server admin. dial gives a client with another token. The
// built-in agents must be running.
func Fill(ctx context.Context, owner *client.Client, dial func(token string) (*client.Client, error)) (*Shop, error) {
	s := &script{Shop: &Shop{owner: owner}, ctx: ctx}
	s.accounts(dial)
	for _, part := range []func(){
		s.settings, s.schedules, s.approvals, s.fires, s.tables, s.graph, s.knowledge, s.proposals,
		s.questions, s.release, s.backlog, s.locks, s.missedSchedule,
	} {
		part()
	}
	if s.err != nil {
		return nil, fmt.Errorf("fill the showcase: %w", s.err)
	}
	return s.Shop, nil
}

func do[In, Out any](s *script, who *client.Client, op contracts.Op[In, Out], in In) (out Out) {
	if s.err == nil {
		var err error
		out, err = client.Do(s.ctx, who, op, in)
		s.check(op.Name(), err)
	}
	return out
}

func (s *script) check(step string, err error) {
	if s.err == nil && err != nil {
		s.err = fmt.Errorf("%s: %w", step, err)
	}
}

// await returns once the domain has had an event of this type whose payload fits.
func (s *script) await(eventType string, fits func(payload json.RawMessage) bool) {
	for in := (contracts.ListEvents{Types: []string{eventType}, Wait: patience}); s.err == nil; {
		page := do(s, s.owner, contracts.EventList, in)
		if len(page.Items) == 0 {
			s.check(eventType, fmt.Errorf("no such event came within %v", patience))
		}
		for _, event := range page.Items {
			if fits == nil || fits(event.Payload) {
				return
			}
		}
		in.After = contracts.AfterSeq(page.Position)
	}
}

func raw(format string, args ...any) json.RawMessage { return fmt.Appendf(nil, format, args...) }
