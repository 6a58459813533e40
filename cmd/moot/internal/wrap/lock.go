package wrap

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/procs"
	"github.com/moot/moot/contracts"
)

// Locked is a program that runs under a lock, on this process's own streams.
type Locked struct {
	Agent *Agent
	Watch *procs.Watch
	Args  []string
	Lock  contracts.AcquireLock // its Wait may be of any length
	// Signals are passed on to the program, which decides whether to end.
	Signals <-chan os.Signal
	Remark  func(format string, args ...any)
}

// Run gives the program's exit status. ctx bounds only the wait for the lock.
func (l Locked) Run(ctx context.Context) (int, error) {
	hold, err := l.acquire(ctx)
	if err != nil {
		return 0, err
	}
	defer l.release(hold)
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	group, err := l.Watch.Start(procs.Command{
		Args: l.Args, Env: l.Agent.environment(hold.Fence()), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	})
	if err != nil {
		return 0, err
	}
	for {
		select {
		case <-group.Exited():
			return group.Wait().Code, nil
		case signal := <-l.Signals:
			group.Signal(signal)
		case <-hold.Context().Done():
			group.End(killGrace(time.Duration(l.Lock.Lease)))
			group.Wait()
			return 0, fmt.Errorf("%s was ended, because %w", l.Args[0], context.Cause(hold.Context()))
		}
	}
}

// acquire first asks without waiting, to say who is waited for.
func (l Locked) acquire(ctx context.Context) (*client.Hold, error) {
	c, in := l.Agent.Client, l.Lock
	limit := time.Now().Add(time.Duration(in.Wait))
	for in.Wait = 0; ; in.Wait = contracts.Duration(max(min(time.Until(limit), contracts.MaxWait), 1)) {
		asked := time.Now()
		lease, err := c.LockAcquire(ctx, in)
		switch {
		case err == nil:
			return c.Hold(context.WithoutCancel(ctx), lease.Fence, time.Duration(in.Lease), asked)
		case ctx.Err() != nil || time.Now().After(limit):
			return nil, err
		case errors.Is(err, contracts.ErrLockHeld):
			if in.Wait == 0 {
				l.Remark("moot: waiting for the lock, which %s holds", contracts.AsError(err).Holder)
			}
		default:
			return nil, err
		}
	}
}

func (l Locked) release(hold *client.Hold) {
	lost := hold.Context().Err() != nil
	ctx, cancel := context.WithTimeout(context.Background(), partingLimit)
	defer cancel()
	switch err := hold.Release(ctx); {
	case err == nil || lost:
	case errors.Is(err, contracts.ErrStaleFence):
		l.Remark("moot: the lock was broken or released before %s ended", l.Args[0])
	default:
		l.Remark("moot: the lock is not released, and stays held until its lease ends: %v", err)
	}
}
