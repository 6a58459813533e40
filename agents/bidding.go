package agents

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// bidLimit keeps one slow estimate from holding up all later ones.
const bidLimit = 30 * time.Second

// Bidder names its cost for a task that is open for bids, or declines with an
// empty cost. An error or a panic declines too, and is logged. It is asked about
// one task at a time, once each time that bidding opens, and ctx ends after 30s.
type Bidder func(ctx context.Context, task contracts.Task) (contracts.Cost, error)

// ownLabel makes a worker a bidder of its own among those of its account.
func ownLabel() string {
	host, _ := os.Hostname() // the rest is still a label
	return fmt.Sprintf("%.100s:%d:%.6s", host, os.Getpid(), rand.Text())
}

// bidOnAll follows the tasks that are open for bids, from the oldest on.
func (w *worker) bidOnAll(estimate Bidder) error {
	in := contracts.ListBiddable{Types: w.claim.Types, Member: w.claim.Member, Wait: contracts.Duration(claimWait)}
	for w.claiming.Err() == nil {
		var open contracts.Biddable
		err := w.persist(w.claiming, cannotHeal, func(client.Option) (err error) {
			open, err = w.client.TaskBiddable(w.claiming, in)
			return err
		})
		if err != nil && w.claiming.Err() == nil {
			return err
		}
		for _, task := range open.Items {
			if w.awaitSlot() {
				w.bid(estimate, task)
			}
		}
		in.After = open.Position
	}
	return nil
}

// awaitSlot keeps a worker from winning what it could not collect. It reports
// whether the worker still claims.
func (w *worker) awaitSlot() bool {
	for w.freeSlots.Load() == 0 && w.claiming.Err() == nil {
		select {
		case <-w.slotFreed:
		case <-w.claiming.Done():
		}
	}
	return w.claiming.Err() == nil
}

// occupy takes a slot, and gives the way to free it.
func (w *worker) occupy() func() {
	w.freeSlots.Add(-1)
	return func() {
		w.freeSlots.Add(1)
		select {
		case w.slotFreed <- struct{}{}:
		default:
		}
	}
}

func (w *worker) bid(estimate Bidder, task contracts.Task) {
	in := contracts.PlaceBid{RequestID: task.Request.RequestID, Worker: w.claim.Worker, Member: w.claim.Member}
	var err error
	if in.Cost, err = w.costOf(estimate, task); err == nil && in.Cost != "" {
		err = w.persist(w.claiming, cannotHeal, func(key client.Option) error {
			_, err := w.client.TaskBid(w.claiming, in, key)
			return err
		})
	}
	switch {
	case w.claiming.Err() != nil:
	case err != nil && !isAny(err, contracts.ErrConflict):
		w.log.Warn("no bid made", "request_id", in.RequestID, "error", err)
	case err != nil || in.Cost == "":
		w.log.Debug("task declined, or no longer open", "request_id", in.RequestID)
	default:
		w.log.Debug("bid made", "request_id", in.RequestID, "cost", in.Cost)
	}
}

func (w *worker) costOf(estimate Bidder, task contracts.Task) (cost contracts.Cost, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	ctx, cancel := context.WithTimeout(w.claiming, bidLimit)
	defer cancel()
	return estimate(ctx, task)
}
