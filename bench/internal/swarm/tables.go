package swarm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	holders    = 8
	renewEvery = 50 * time.Millisecond
)

// Upload puts a file to a node's door, as the owner.
func (s *Swarm) Upload(ctx context.Context, node int, name, path string) (contracts.Table, error) {
	var out contracts.OneTable
	file, err := os.Open(path)
	if err != nil {
		return out.Table, err
	}
	defer file.Close()
	req, err := http.NewRequestWithContext(ctx, http.MethodPut, s.urls[node]+"/v1/default/table.upload?name="+name, file)
	if err != nil {
		return out.Table, err
	}
	req.Header.Set("Authorization", "Bearer "+s.ownerToken)
	body, err := exchange(&http.Transport{DisableKeepAlives: true}, req)
	if err == nil {
		err = json.Unmarshal(body, &out)
	}
	return out.Table, err
}

// Ask asks a question as the owner, who also gets the evidence.
func (s *Swarm) Ask(ctx context.Context, text string) (contracts.Result, error) {
	out, err := s.owner.QuestionAsk(ctx, contracts.AskQuestion{Text: text})
	return out.Result, err
}

// Renewals is how some leases fared.
type Renewals struct {
	Count, Lost int
	Worst       time.Duration
}

// Renew holds locks with the shortest lease there is, and renews them at a node
// until stop is called.
func (s *Swarm) Renew(ctx context.Context, node int) (stop func() (Renewals, error), _ error) {
	c, err := client.Dial(client.Config{Addrs: s.urls[node : node+1], Token: s.token})
	if err != nil {
		return nil, err
	}
	var (
		holding errgroup.Group
		mu      sync.Mutex
		all     Renewals
	)
	done := make(chan struct{})
	stop = func() (Renewals, error) {
		close(done)
		err := errors.Join(holding.Wait(), c.Close())
		return all, err
	}
	for i := range holders {
		lease, err := c.LockAcquire(ctx, contracts.AcquireLock{Name: fmt.Sprint("held", i), Lease: contracts.Duration(contracts.MinLease)})
		if err != nil {
			_, _ = stop()
			return nil, err
		}
		holding.Go(func() error {
			own, err := renew(ctx, c, lease.Fence, done)
			mu.Lock()
			defer mu.Unlock()
			all = Renewals{all.Count + own.Count, all.Lost + own.Lost, max(all.Worst, own.Worst)}
			return err
		})
	}
	return stop, nil
}

// renew renews once more after done, which shows that the lease has lasted.
func renew(ctx context.Context, c *client.Client, fence uint64, done <-chan struct{}) (r Renewals, _ error) {
	for last := false; !last; {
		select {
		case <-done:
			last = true
		case <-time.After(renewEvery):
		}
		began := time.Now()
		_, err := c.LeaseRenew(ctx, contracts.RenewLease{Fence: fence})
		if r.Count, r.Worst = r.Count+1, max(r.Worst, time.Since(began)); errors.Is(err, contracts.ErrStaleFence) {
			r.Lost++
			break
		} else if err != nil {
			return r, err
		}
	}
	return r, nil
}
