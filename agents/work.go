package agents

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// work runs one task to its end, and gives the task that came with its
// completion. An error stops the worker.
func (w *worker) work(task contracts.Task, asked time.Time) (grant, error) {
	// The lease outlasts a stop, so that nobody else starts on the task while
	// the handler winds down.
	hold, err := w.clientFor(task).Hold(w.lasting, task.Fence, time.Duration(w.claim.Lease), asked)
	if err != nil {
		w.log.Warn("task lost before it started", "request_id", task.Request.RequestID, "error", err)
		return grant{}, nil
	}
	defer hold.Stop()

	ctx, end := w.contextOf(task, hold)
	defer end()
	result, err := w.guard(ctx, &Job{Task: task, client: w.clientFor(task).Under(task.Fence), hold: hold})
	if err != nil && ctx.Err() != nil {
		w.log.Warn("task given up", "request_id", task.Request.RequestID, "reason", context.Cause(ctx))
		hold.Stop()
		w.release(task)
		return grant{}, nil
	}
	if err != nil {
		return w.finish(task, failure(err))
	}
	completion, err := result.completion()
	if err != nil {
		completion = failure(Permanent(err))
	}
	return w.finish(task, completion)
}

func (w *worker) contextOf(task contracts.Task, hold *client.Hold) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(client.WithTraceParent(hold.Context(), string(task.TraceParent)))
	unlink := context.AfterFunc(w.working, func() { cancel(ErrStopped) })
	cancelTimer := func() {}
	if deadline := task.Request.Deadline; deadline != nil {
		// Both times are the swarm's, so this machine's clock may be wrong.
		granted := task.LeaseExpiresAt.Add(-time.Duration(w.claim.Lease))
		ctx, cancelTimer = context.WithTimeout(ctx, deadline.Sub(granted))
	}
	return ctx, func() {
		unlink()
		cancelTimer()
		cancel(nil)
	}
}

func (w *worker) guard(ctx context.Context, job *Job) (result Result, err error) {
	defer func() {
		if value := recover(); value != nil {
			w.log.Error("handler panicked", "request_id", job.Request.RequestID, "panic", value, "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	return w.handle(ctx, job)
}

// finish hands in a result, or if the swarm refuses that, the refusal.
func (w *worker) finish(task contracts.Task, completion contracts.CompleteTask) (grant, error) {
	ctx, end := w.parting()
	defer end()
	ctx = client.WithTraceParent(ctx, string(task.TraceParent))
	next, err := w.complete(ctx, task, completion)
	if isAny(err, contracts.ErrInvalid, contracts.ErrTooLarge, contracts.ErrInternal) {
		completion = failure(fmt.Errorf("the swarm refused the result: %w", err))
		completion.Retry = errors.Is(err, contracts.ErrInternal)
		next, err = w.complete(ctx, task, completion)
	}
	id := task.Request.RequestID
	switch {
	case isAny(err, contracts.ErrUnauthenticated, contracts.ErrDenied, client.ErrClosed):
		return grant{}, err
	case err != nil:
		w.log.Warn("result not accepted", "request_id", id, "error", err)
	case completion.ResultStatus == contracts.ResultFailed:
		w.log.Warn("task failed", "request_id", id, "attempt", task.Attempt, "reason", completion.Reason)
	default:
		w.log.Debug("task completed", "request_id", id, "status", completion.ResultStatus)
	}
	return next, nil
}

// complete goes on even when the lease seems lost: after an outage the swarm
// gives leases a new term, and the fence decides.
func (w *worker) complete(ctx context.Context, task contracts.Task, completion contracts.CompleteTask) (grant, error) {
	completion.Fence = task.Fence
	if w.claiming.Err() == nil {
		completion.Next = &w.claim
	}
	next := grant{asked: time.Now()}
	final := func(err error) bool { return cannotHeal(err) || errors.Is(err, contracts.ErrInternal) }
	try := func(key client.Option) error {
		completed, err := w.clientFor(task).TaskComplete(ctx, completion, key)
		if err == nil && completed.Next != nil {
			next.tasks = completed.Next.Tasks
		}
		return err
	}
	err := w.persist(ctx, final, try)
	if completion.Next != nil && errors.Is(err, contracts.ErrDenied) {
		// A worker that may claim no more can still hand in what it has done.
		completion.Next = nil
		err = w.persist(ctx, final, try)
	}
	return next, err
}

func (w *worker) release(task contracts.Task) {
	ctx, end := w.parting()
	defer end()
	err := w.persist(ctx, cannotHeal, func(key client.Option) error {
		_, err := w.clientFor(task).LeaseRelease(ctx, contracts.ReleaseLease{Fence: task.Fence}, key)
		return err
	})
	if err != nil && !errors.Is(err, contracts.ErrStaleFence) {
		w.log.Warn("task not released; its lease will run out", "request_id", task.Request.RequestID, "error", err)
	}
}

// parting gives a context that lasts while the worker works, and a little longer.
func (w *worker) parting() (context.Context, func()) {
	ctx, cancel := context.WithCancel(w.lasting)
	unlink := context.AfterFunc(w.working, func() {
		sleep(ctx, partingLimit)
		cancel()
	})
	return ctx, func() {
		unlink()
		cancel()
	}
}
