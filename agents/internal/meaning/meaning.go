// Package meaning is A7: it keeps a domain's concepts as knowledge items, takes
// them from columns, documents and opinions, and asks people when it is unsure.
//
// A concept refers to others by key, and is written out when it is read. So no
// item can make a question hang, whoever asserted it. A domain's tasks run one at
// a time, and each checks all its changes before it writes any.
package meaning

import (
	"context"
	"errors"
	"fmt"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/contracts"
)

// Slots is how many tasks one node works on at once.
const Slots = 8

// Agent serves all domains.
type Agent struct{ Catalog *catalog.Catalog }

// Handle is the handler of all the agent's tasks. It tells a person why a request
// cannot be done. Only what may pass is tried again.
func (a Agent) Handle(ctx context.Context, job *agents.Job) (agents.Result, error) {
	w := &work{catalog: a.Catalog, job: job, batch: writes.Batch{Job: job}, client: job.Client(), drafts: map[string]*draft{}}
	err := w.open(ctx)
	if err == nil {
		err = w.serve(ctx)
	}
	if refused(err) {
		return agents.Result{Status: contracts.ResultFailed, Reason: detail(err)}, nil
	}
	return w.result, err
}

func (w *work) serve(ctx context.Context) error {
	switch kind := w.job.Request.RequestType; kind {
	case contracts.RequestApplyNodeBatch:
		return w.applyBatch(ctx)
	case contracts.RequestPrecheckOpinion:
		return w.precheck(ctx)
	case contracts.RequestNodeDetail:
		return w.detail(ctx)
	case contracts.RequestResolveMeaningConflict:
		return w.resolveConflict(ctx)
	case contracts.RequestRevertKnowledge:
		return w.revert(ctx)
	case contracts.RequestMeaningOpinion:
		return w.takeCorrection(ctx)
	case contracts.RequestDeliberateCandidate:
		return w.deliberate(ctx)
	case contracts.EventDocumentRegistered.Name():
		return onEvent(ctx, w, w.takeDocument)
	case contracts.EventConnectivityBuilt.Name():
		return onEvent(ctx, w, w.takeTable)
	case contracts.EventStructureChanged.Name():
		return onEvent(ctx, w, w.takeStructure)
	case contracts.EventRepeatedRejection.Name():
		return onEvent(ctx, w, w.doubt)
	default:
		return agents.Permanent(fmt.Errorf("this release of %s does not serve %s", contracts.AgentMeaning, kind))
	}
}

// onEvent leaves no trace of what may not learn.
func onEvent[T any](ctx context.Context, w *work, handle func(context.Context, T) error) error {
	var event struct {
		Payload T `json:"payload"`
	}
	if err := w.job.Decode(&event); err != nil || !w.job.Authorization.Learn {
		return err
	}
	return handle(ctx, event.Payload)
}

func refuse(format string, args ...any) error { return contracts.ErrInvalid.Errorf(format, args...) }

// refused reports an error that another attempt would meet again.
func refused(err error) bool {
	if problem, ok := errors.AsType[*contracts.Error](err); ok {
		switch problem.Code {
		case contracts.ErrInvalid, contracts.ErrNotFound, contracts.ErrDenied, contracts.ErrConflict, contracts.ErrTooLarge:
			return true
		}
	}
	_, unreadable := errors.AsType[*catalog.Unreadable](err)
	_, circular := errors.AsType[circle](err)
	return unreadable || circular || problemIn(err) != nil
}

func detail(err error) string {
	if problem, ok := errors.AsType[*contracts.Error](err); ok {
		return problem.Detail
	}
	return err.Error()
}
