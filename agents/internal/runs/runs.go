// Package runs is how A4 and A5 run once for a domain and target, however many
// triggers arrive, and keep the record of it.
//
// Every request and every fire is a task of its own, with its own authorization
// and result. For an agent whose profile has Gathers, the swarm holds each new task
// back that long, hands out those of a domain one at a time, and makes one task of
// a burst of data_updated (for one table) or knowledge_changed events.
//
// The handler calls [Once] with a target and a basis: a digest of all that the
// outcome depends on. If the target's last run had that basis, and had not ended
// when the task came, the task goes on that run's record and gets its report. A
// task that carries a change joins it at any time, as nothing has changed for it.
// Otherwise the work is done and kept. The basis is read before the work, so a
// change during a run gives the next task another one, and is never lost.
//
// A node that dies loses its lease, and the same task starts again elsewhere, ahead
// of the others. [ChildID] lets it find the children that it had.
//
// The swarm keeps the last 20 runs of a target, and 1,000 in all, under a label.
// People read them through a read that takes [contracts.ListRuns] and one that
// takes [contracts.GetRun]: see ServeList and ServeGet in fsm/internal/runs.
package runs

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Record is what an agent keeps of a run.
type Record[T any] struct {
	// Report is for a read of the run, and Brief for lists.
	Report, Brief T
	// Memo is for the agent's next run.
	Memo json.RawMessage
	// DataTypes is its label. Without any, it is all that the task could read.
	DataTypes contracts.DataTypes
}

// Kept is a run that the swarm has.
type Kept[T any] struct {
	contracts.Run[T]
	Memo json.RawMessage
}

// RanBy reports whether the run is the job's own, and not one that it joined.
func (k *Kept[T]) RanBy(job *agents.Job) bool {
	return k.Trigger.RequestID == job.Request.RequestID && k.Trigger.SubmittedAt.Equal(job.SubmittedAt)
}

// Once gives the run that serves the job, and calls work if there is none. work
// gets the target's last run under the same allowed_types, or nil.
func Once[T any](ctx context.Context, job *agents.Job, target, basis string, work func(last *Kept[T]) (Record[T], error)) (*Kept[T], error) {
	kind := job.Request.RequestType
	return OnceWhile(ctx, job, target, basis, kind == contracts.EventDataUpdated.Name() || kind == contracts.EventKnowledgeChanged.Name(), work)
}

// OnceWhile is [Once] for an agent that knows whether the last run still holds,
// and so serves also a job that came after it had ended.
func OnceWhile[T any](ctx context.Context, job *agents.Job, target, basis string, holds bool, work func(last *Kept[T]) (Record[T], error)) (*Kept[T], error) {
	basis = Digest(basis)
	found, err := client.Do(ctx, job.Client(), contracts.RunJoin, contracts.JoinRun{Target: target, Basis: basis, Late: holds})
	if err != nil {
		return nil, err
	}
	var last *Kept[T]
	if found.Last != nil {
		if last, err = decode[T](*found.Last); err != nil || found.Joined {
			return last, err
		}
	}
	record, err := work(last)
	if err != nil {
		return nil, err
	}
	return keep(ctx, job, contracts.KeepRun{Target: target, Basis: basis}, record)
}

// Read finds one of the agent's runs. Its error may be [contracts.ErrNotFound].
func Read[T any](ctx context.Context, job *agents.Job, which contracts.GetRun) (*Kept[T], error) {
	kept, err := client.Do(ctx, job.Client(), contracts.RunRead, which)
	if err != nil {
		return nil, err
	}
	return decode[T](kept)
}

// Amend replaces the record of a run, and leaves its triggers.
func Amend[T any](ctx context.Context, job *agents.Job, run contracts.Run[T], record Record[T]) (*Kept[T], error) {
	return keep(ctx, job, contracts.KeepRun{ID: run.ID, Target: run.Target}, record)
}

func keep[T any](ctx context.Context, job *agents.Job, in contracts.KeepRun, record Record[T]) (_ *Kept[T], err error) {
	if in.Report, err = json.Marshal(record.Report); err != nil {
		return nil, err
	}
	if in.Brief, err = json.Marshal(record.Brief); err != nil {
		return nil, err
	}
	in.Memo, in.DataTypes = record.Memo, record.DataTypes
	kept, err := client.Do(ctx, job.Client(), contracts.RunKeep, in)
	if err != nil {
		return nil, err
	}
	return decode[T](kept)
}

func decode[T any](kept contracts.KeptRun) (*Kept[T], error) {
	r := kept.Run
	out := &Kept[T]{contracts.Run[T]{ID: r.ID, Target: r.Target, Trigger: r.Trigger, Joined: r.Joined, JoinedBy: r.JoinedBy, FinishedAt: r.FinishedAt}, kept.Memo}
	return out, json.Unmarshal(r.Report, &out.Report)
}

// Digest hashes a value that has a JSON form.
func Digest[T any](value T) string {
	data, _ := json.Marshal(value) // the callers' values are of strings, numbers and flags
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:16])
}

// ChildID gives a request_id that every attempt at the job makes of the same words.
func ChildID(job *agents.Job, about ...string) string {
	return "run-" + Digest(append([]string{job.Request.RequestID, job.SubmittedAt.String()}, about...))
}
