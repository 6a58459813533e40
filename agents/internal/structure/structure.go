// Package structure is A6: it profiles uploaded tables, finds their joins, keeps
// both as knowledge, and applies people's edits.
//
// It keeps no state of its own. Each step compares what the data shows with what
// the knowledge items say and writes the difference, so any node can repeat it.
package structure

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

// Handle is the handler of all the agent's tasks.
func (a Agent) Handle(ctx context.Context, job *agents.Job) (result agents.Result, err error) {
	w := &work{catalog: a.Catalog, job: job, batch: writes.Batch{Job: job}, client: job.Client()}
	switch kind := job.Request.RequestType; kind {
	case contracts.EventUploadComplete.Name():
		return result, onEvent(ctx, job, w.takeUpload)
	case contracts.EventTableDeleted.Name():
		return result, onEvent(ctx, job, w.forget)
	case contracts.EventDocumentRegistered.Name():
		return result, onEvent(ctx, job, w.takeDocument)
	case contracts.EventKnowledgeChanged.Name():
		return result, onEvent(ctx, job, w.follow)
	case contracts.RequestReanalyzeData:
		result.Payload, err = w.reanalyze(ctx)
		return result, err
	case contracts.RequestRevertKnowledge:
		return onRequest(ctx, w, contracts.StructureRevert, w.revert)
	case contracts.EventCarryoverReady.Name():
		return result, w.takeSource(ctx)
	case contracts.RequestStructureEdit:
		return onRequest(ctx, w, contracts.StructureEdit, w.edit)
	case contracts.RequestStructureConfirm:
		return onRequest(ctx, w, contracts.StructureConfirm, w.confirm)
	default:
		return result, agents.Permanent(fmt.Errorf("this release of %s does not serve %s", contracts.AgentStructure, kind))
	}
}

// notice is the payload of an event about a table, a document or an item.
type notice struct {
	Table    string `json:"table"`
	Version  uint64 `json:"version"`
	Upload   string `json:"upload"`
	DataType string `json:"data_type"`
	Name     string `json:"name"`
	Key      string `json:"key"`
	// ownWork says that a task caused the event.
	ownWork bool
}

func onEvent(ctx context.Context, job *agents.Job, handle func(context.Context, notice) error) error {
	var event struct {
		Payload  notice `json:"payload"`
		CauseRef string `json:"cause_ref"`
	}
	if err := job.Decode(&event); err != nil {
		return err
	}
	event.Payload.ownWork = event.CauseRef != ""
	return handle(ctx, event.Payload)
}

// onRequest tells a person why a request cannot be done. Only what may pass is tried again.
func onRequest[In any](ctx context.Context, w *work, op contracts.Op[In, contracts.OneResult], handle func(context.Context, *In) error) (agents.Result, error) {
	in, err := op.Decode(w.job.Request.RequestPayload)
	if err == nil {
		err = handle(ctx, any(in).(*In))
	}
	if unreadable, ok := errors.AsType[*catalog.Unreadable](err); ok {
		err = refuse("the file cannot be read in that way: %s", unreadable.Reason)
	}
	if problem, ok := errors.AsType[*contracts.Error](err); ok {
		switch problem.Code {
		case contracts.ErrInvalid, contracts.ErrNotFound, contracts.ErrDenied, contracts.ErrConflict, contracts.ErrTooLarge:
			return agents.Result{Status: contracts.ResultFailed, Reason: problem.Detail}, nil
		}
	}
	if err != nil {
		return agents.Result{}, err
	}
	return w.outcome(), nil
}

func refuse(format string, args ...any) error { return contracts.ErrInvalid.Errorf(format, args...) }
