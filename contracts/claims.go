package contracts

import (
	"cmp"
	"encoding/json"
)

// The operations by which a worker takes and finishes tasks.
var (
	TaskClaim = declare[ClaimTasks, Claimed]("task.claim", write|shrinks, MayCoordinate,
		"Take queued tasks under a lease, or wait for one.")
	TaskComplete = declare[CompleteTask, Completed]("task.complete", write|shrinks, MayCoordinate,
		"Give the result of a claimed task, and perhaps take the next.")
)

// ClaimTasks is the input of task.claim. Among all the types, a higher
// priority goes first, and then the task that was submitted first.
//
// A repeat under the same idempotency key gives those of the tasks that are
// still held under the fences of the first answer, and never a later fence.
type ClaimTasks struct {
	Types  []string `json:"types" help:"The request types that the worker does."`
	Lease  Duration `json:"lease,omitzero" help:"How long each task is held without a renewal (30s; 1s to 1h)."`
	Wait   Duration `json:"wait,omitzero" help:"How long to wait if there is no task, at most 5m."`
	Max    int      `json:"max,omitzero" help:"The most tasks to take (1, at most 1000)."`
	Worker string   `json:"worker,omitzero" help:"A label for the process."`
	Member string   `json:"member,omitzero" help:"The name of the member that the process runs on. Without it, the claim gets no task that has needs."`
}

func (in *ClaimTasks) prepare() error {
	if len(in.Types) == 0 {
		return ErrInvalid.Errorf(`types is missing: list the request types to claim, such as ["review"]`)
	}
	return cmp.Or(
		checkNames("types", &in.Types, maxNames),
		checkLease("lease", &in.Lease),
		checkWait("wait", in.Wait),
		checkCount("max", &in.Max, 1, MaxPageItems),
		optionalName("worker", in.Worker),
		optionalName("member", in.Member),
	)
}

func (in *ClaimTasks) waitField() *Duration { return &in.Wait }

// Claimed is the output of task.claim.
type Claimed struct {
	Tasks []Task `json:"tasks" help:"The tasks, each with its own fence. Empty if there is none."`
}

// CompleteTask is the input of task.complete. A repeat by the same holder gives
// the first outcome, or conflict if the result differs; its next is a new claim
// unless it has the same idempotency key.
type CompleteTask struct {
	Fence           uint64            `json:"fence" help:"The fence that came with the task."`
	ResultStatus    ResultStatus      `json:"result_status,omitzero" help:"ok (the default), partial, needs_user or failed."`
	ResultPayload   json.RawMessage   `json:"result_payload,omitzero" help:"Any JSON, up to 1 MiB. With needs_user it has question and options."`
	EvidenceList    []json.RawMessage `json:"evidence_list,omitzero" help:"What the result rests on."`
	UserNotesList   []string          `json:"user_notes_list,omitzero" help:"Remarks for the person who asked."`
	FailedUnitsList []string          `json:"failed_units_list,omitzero" help:"The parts of the work that failed."`
	Reason          string            `json:"reason,omitzero" help:"Why it is not ok."`
	RequestID       string            `json:"request_id,omitzero" help:"If given, it must be the fence's task."`
	TraceID         string            `json:"trace_id,omitzero" help:"If given, it must be the task's trace."`
	Retry           bool              `json:"retry,omitzero" help:"With failed: queue the task again after a back-off, if it has attempts left."`
	RetryAfter      Duration          `json:"retry_after,omitzero" help:"With retry: the back-off. By default it doubles from 1s to 5m."`
	Next            *ClaimTasks       `json:"next,omitzero" help:"A claim to make in the same step."`
}

func (in *CompleteTask) prepare() error {
	in.ResultStatus = cmp.Or(in.ResultStatus, ResultOK)
	err := cmp.Or(
		checkFence(in.Fence),
		checkChoice("result_status", in.ResultStatus, ResultOK, ResultPartial, ResultNeedsUser, ResultFailed),
		checkPayload("result_payload", &in.ResultPayload),
		checkText("reason", in.Reason),
		optionalName("request_id", in.RequestID),
		optionalName("trace_id", in.TraceID),
	)
	for i := range in.EvidenceList {
		err = cmp.Or(err, checkPayload("evidence_list", &in.EvidenceList[i]))
	}
	if err == nil && in.Retry && in.ResultStatus != ResultFailed {
		err = ErrInvalid.Errorf(`retry is only for a failure: set result_status to "failed", or leave retry out`)
	}
	if err == nil && in.RetryAfter != 0 && !in.Retry {
		err = ErrInvalid.Errorf("retry_after is only for a retry: set retry, or leave retry_after out")
	}
	if err == nil && in.ResultStatus == ResultNeedsUser {
		_, err = ParseQuestion(in.ResultPayload)
	}
	if err == nil && in.Next != nil {
		if problem := AsError(in.Next.prepare()); problem != nil {
			err = problem.Code.Errorf("in next, %s", problem.Detail)
		}
	}
	return err
}

func (in *CompleteTask) waitField() *Duration {
	if in.Next == nil {
		return nil
	}
	return &in.Next.Wait
}

// Completed is the output of task.complete.
type Completed struct {
	Task Task     `json:"task" help:"The task that was completed."`
	Next *Claimed `json:"next,omitzero" help:"The outcome of the claim, if one was asked for."`
}
