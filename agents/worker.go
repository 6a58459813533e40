// Package agents is the loop of a worker: it claims tasks, runs a handler on
// each while it keeps the lease, and gives the swarm the result.
//
// Every task that it claims is completed or released, unless the swarm cannot be
// reached, and then the lease runs out. Work is at least once: a handler may
// run again for the same task, and only one result is accepted.
package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	claimWait = time.Minute
	// How long a stopping worker tries to hand in one result, or one lease.
	partingLimit = 5 * time.Second
)

// Handler does one task. An error or a panic is a failure that is retried while
// the task has attempts left; see [Permanent] and [Ask] for other ways out.
//
// ctx ends when the lease is lost ([client.ErrLeaseLost] is then in its cause),
// at the task's deadline, and when the worker stops. An error after that hands
// the task back at no cost of an attempt, and a result is still offered.
type Handler func(ctx context.Context, job *Job) (Result, error)

// Config says what a worker takes, and how.
type Config struct {
	// Types are the request types to claim.
	Types []string
	// Concurrency is how many tasks run at once (1).
	Concurrency int
	// Lease is how long a task stays with a worker that has died (30s). A task
	// that is canceled is noticed within a third of it.
	Lease time.Duration
	// Grace is how long running handlers may go on once the worker is told to
	// stop, before their contexts end (none).
	Grace time.Duration
	// Worker is a label for the process, shown on the tasks that it holds.
	Worker string
	// Member is the name of the member that the process runs on. Only with it
	// does the worker get tasks that have needs; a job's Units are then its own.
	Member string
	// Bid, if set, makes the worker bid for tasks, while it has room for one more.
	Bid Bidder
	// Logger hears of failures and outages, and at debug level of each task.
	// Nil is silent.
	Logger *slog.Logger
}

// ErrStopped is the cause of a handler's context when the worker stops.
var ErrStopped = errors.New("the worker is stopping")

type worker struct {
	client *client.Client
	handle Handler
	claim  contracts.ClaimTasks
	log    *slog.Logger
	outage atomic.Bool // shared by the slots, so that the log tells of it once
	keys   contracts.MadeUpKeys

	freeSlots atomic.Int64
	slotFreed chan struct{}

	claiming context.Context // ends when the worker is told to stop
	working  context.Context // ends after the grace
	lasting  context.Context // does not end
}

// Run works until ctx ends, and returns nil once every handler has returned and
// its task is completed or released. It rides out elections and outages of any
// length. It stops by itself, with the error, only for what cannot heal, such as
// a revoked token, a role that may not claim, or a Config that is not valid.
func Run(ctx context.Context, c *client.Client, cfg Config, handle Handler) error {
	if cfg.Bid != nil && cfg.Worker == "" {
		cfg.Worker = ownLabel()
	}
	w := &worker{
		client: c, handle: handle, log: cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)),
		claim: contracts.ClaimTasks{
			Types: cfg.Types, Lease: contracts.Duration(cmp.Or(cfg.Lease, contracts.DefaultLease)),
			Worker: cfg.Worker, Member: cfg.Member,
		},
		lasting: context.WithoutCancel(ctx), slotFreed: make(chan struct{}, 1),
	}
	if err := w.check(cfg); err != nil {
		return err
	}
	claiming, stop := context.WithCancel(ctx)
	defer stop()
	working, halt := context.WithCancelCause(w.lasting)
	defer halt(nil)
	w.claiming, w.working = claiming, working

	var (
		slots, ender sync.WaitGroup
		once         sync.Once
		fatal        error
	)
	start := func(slot func() error) {
		slots.Go(func() {
			if err := slot(); err != nil {
				once.Do(func() { fatal = err })
				stop()
			}
		})
	}
	if most := cmp.Or(cfg.Concurrency, 1); c.Domain() == contracts.AllDomains {
		start(func() error { return w.dispatch(most, start) })
	} else {
		w.freeSlots.Store(int64(most))
		for range most {
			start(w.loop)
		}
		if cfg.Bid != nil {
			start(func() error { return w.bidOnAll(cfg.Bid) })
		}
	}
	ender.Go(func() {
		<-claiming.Done()
		sleep(working, cfg.Grace)
		halt(ErrStopped)
	})
	slots.Wait()
	stop()
	halt(ErrStopped)
	ender.Wait()
	return fatal
}

// check finds a mistake at once, also while the swarm cannot be reached.
func (w *worker) check(cfg Config) error {
	if w.client == nil || w.handle == nil {
		return contracts.ErrInvalid.Errorf("a worker needs a client and a handler: give both")
	}
	if cfg.Concurrency < 0 {
		return contracts.ErrInvalid.Errorf("concurrency is %d: give 1 or more", cfg.Concurrency)
	}
	input, err := json.Marshal(w.claim)
	if err == nil {
		_, err = contracts.TaskClaim.Decode(input)
	}
	return err
}

// grant is tasks that the worker holds, and when it asked for them.
type grant struct {
	tasks []contracts.Task
	asked time.Time
}

// loop is one slot: it runs one task at a time.
func (w *worker) loop() error {
	for w.claiming.Err() == nil {
		held, err := w.await()
		if err == nil {
			free := w.occupy()
			err = w.workOff(held)
			free()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// workOff runs a task, and each that comes with the completion of the last.
func (w *worker) workOff(held grant) (err error) {
	for err == nil && len(held.tasks) > 0 && w.claiming.Err() == nil {
		held, err = w.work(held.tasks[0], held.asked)
	}
	for _, task := range held.tasks {
		w.release(task)
	}
	return err
}

// await waits for a task. It may come back without one.
func (w *worker) await() (grant, error) {
	claim := w.claim
	claim.Wait = contracts.Duration(claimWait)
	held := grant{asked: time.Now()}
	err := w.persist(w.claiming, cannotHeal, func(key client.Option) error {
		in := claim
		if w.outage.Load() {
			in.Wait = 0 // an answer at once is how the worker learns that it is over
		}
		claimed, err := w.client.TaskClaim(w.claiming, in, key)
		held.tasks = claimed.Tasks
		return err
	})
	if err != nil && w.claiming.Err() == nil {
		return grant{}, err
	}
	return held, nil
}
