package swarm

import (
	"context"
	"fmt"
	"sync"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Park leaves claims waiting, each for a type of its own, through all nodes in
// turn. Release ends them, and fails if any had ended before.
func (s *Swarm) Park(ctx context.Context, claims int) (release func() error, err error) {
	waiting, end := context.WithCancelCause(ctx)
	var clients []*client.Client
	var parked sync.WaitGroup
	release = func() error {
		early := context.Cause(waiting)
		end(nil)
		parked.Wait()
		var closing sync.WaitGroup // each may take seconds
		for _, c := range clients {
			closing.Go(func() { _ = c.Close() })
		}
		closing.Wait()
		return early
	}
	for _, url := range s.urls {
		c, err := client.Dial(client.Config{Addrs: []string{url}, Token: s.token})
		if err != nil {
			_ = release()
			return nil, err
		}
		clients = append(clients, c)
	}
	for i := range claims {
		parked.Go(func() {
			in := contracts.ClaimTasks{Types: []string{fmt.Sprint("other-", i)}, Wait: contracts.Duration(contracts.MaxWait)}
			for waiting.Err() == nil {
				if _, err := clients[i%len(clients)].TaskClaim(waiting, in); err != nil {
					end(fmt.Errorf("a parked claim: %w", err))
				}
			}
		})
	}
	err = s.nodes.Await(waiting, "the claims to park", func(ctx context.Context) error {
		_, count, err := s.Metric(ctx, "moot_parked_calls")
		if err == nil && int(count) != claims {
			err = fmt.Errorf("%.0f of %d have", count, claims)
		}
		return err
	})
	if err != nil {
		_ = release()
		return nil, err
	}
	return release, nil
}
