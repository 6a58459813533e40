package contracts

import (
	"encoding/json"
	"time"
)

// Request is the envelope in which work is asked for.
type Request struct {
	RequestID      string          `json:"request_id" help:"The task's name in its domain."`
	RequestType    string          `json:"request_type" help:"The kind of work."`
	FormatVersion  int             `json:"format_version" help:"The version of the payload's format."`
	DomainID       string          `json:"domain_id" help:"The domain."`
	Requester      Requester       `json:"requester" help:"Who asked."`
	TraceID        string          `json:"trace_id" help:"Shared by a task and its descendants."`
	ThreadID       string          `json:"thread_id,omitzero" help:"The conversation that it belongs to."`
	CauseRef       string          `json:"cause_ref" help:"The parent task, or empty."`
	RequestPayload json.RawMessage `json:"request_payload" help:"Any JSON."`
	Deadline       *time.Time      `json:"deadline" help:"When the task ends as partial, or null."`
}

// Requester says who asked for a task.
type Requester struct {
	InternalUserID string `json:"internal_user_id,omitzero" help:"The account of the token that submitted it."`
	SessionID      string `json:"session_id" help:"The submitter's own label for its session; the token's id if it gave none."`
}

// ResultStatus says how work ended.
type ResultStatus string

// The statuses.
const (
	ResultOK        ResultStatus = "ok"
	ResultPartial   ResultStatus = "partial"
	ResultNeedsUser ResultStatus = "needs_user"
	ResultFailed    ResultStatus = "failed"
)

// Result is the envelope in which work is answered.
type Result struct {
	RequestID       string            `json:"request_id" help:"The task."`
	ResultStatus    ResultStatus      `json:"result_status" help:"ok, partial, needs_user or failed."`
	ResultPayload   json.RawMessage   `json:"result_payload" help:"Any JSON."`
	EvidenceList    []json.RawMessage `json:"evidence_list" help:"What the result rests on."`
	UserNotesList   []string          `json:"user_notes_list" help:"Remarks for the person who asked."`
	FailedUnitsList []string          `json:"failed_units_list" help:"The parts of the work that failed."`
	Reason          string            `json:"reason" help:"Why it is not ok."`
	TraceID         string            `json:"trace_id" help:"The request's trace."`
}

// TaskState is where a task is in its life.
type TaskState string

// The states. A task that waits for its not_before, its back-off or its
// dependencies is queued, and so is one that waits for the winner of its bidding.
const (
	TaskQueued   TaskState = "queued"
	TaskBidding  TaskState = "bidding"
	TaskClaimed  TaskState = "claimed"
	TaskWaiting  TaskState = "waiting" // for the answer to a choice
	TaskDone     TaskState = "done"
	TaskCanceled TaskState = "canceled"
)

// Finished reports whether the task will not run again, unless it is retried.
func (s TaskState) Finished() bool { return s == TaskDone || s == TaskCanceled }

// Authorization is what the requester was allowed when it submitted the task.
// A child that the task's holder submits carries it on.
type Authorization struct {
	Role         Role     `json:"role" help:"The requester's role."`
	Learn        bool     `json:"learn" help:"Whether the work may change what the domain knows."`
	AllowedTypes []string `json:"allowed_types" help:"The data types that the requester is limited to; empty for all."`
}

// FailedAttempt is an attempt whose lease expired, or that failed and was tried again.
type FailedAttempt struct {
	Attempt int       `json:"attempt" help:"Its number, from 1."`
	Holder  string    `json:"holder" help:"The account that held the task."`
	Worker  string    `json:"worker,omitzero" help:"Its label for its process."`
	Reason  string    `json:"reason" help:"The first 200 characters of why it ended."`
	EndedAt time.Time `json:"ended_at" help:"When."`
}

// Task is a request, what became of it, and in the end its result.
type Task struct {
	Request        Request          `json:"request" help:"What was asked."`
	Authorization  Authorization    `json:"authorization" help:"What the requester was allowed."`
	State          TaskState        `json:"state" help:"queued, bidding, claimed, waiting, done or canceled."`
	Attempt        int              `json:"attempt" help:"The attempts so far, the running one included."`
	MaxAttempts    int              `json:"max_attempts" help:"The attempts after which it fails."`
	Priority       int              `json:"priority,omitzero" help:"Higher goes first."`
	Holder         string           `json:"holder,omitzero" help:"The account that holds it, or that gave its result."`
	Worker         string           `json:"worker,omitzero" help:"The holder's label for its process."`
	Member         string           `json:"member,omitzero" help:"The member that the holder said it runs on."`
	Fence          uint64           `json:"fence,omitzero" help:"The fence of that hold."`
	LeaseExpiresAt time.Time        `json:"lease_expires_at,omitzero" help:"While claimed: when the lease ends unless it is renewed."`
	TraceParent    TraceParent      `json:"traceparent,omitzero" help:"While claimed: the W3C traceparent under which the worker continues the trace."`
	Progress       json.RawMessage  `json:"progress,omitzero" help:"What a holder last reported."`
	Answers        []Answer         `json:"answers,omitzero" help:"The choices that were answered, oldest first."`
	Result         *Result          `json:"result,omitzero" help:"The result, once it is done; while it is waiting, the question."`
	LastFailure    string           `json:"last_failure,omitzero" help:"Why the last attempt did not end it, or why it was canceled."`
	FailedAttempts []FailedAttempt  `json:"failed_attempts,omitzero" help:"From task.get: the last 10 attempts that ended without a result, oldest first."`
	DedupKey       string           `json:"dedup_key,omitzero" help:"As submitted."`
	Duplicates     int              `json:"duplicates,omitzero" help:"The submissions that its dedup_key absorbed."`
	DependsOn      []string         `json:"depends_on,omitzero" help:"As submitted."`
	Needs          *Needs           `json:"needs,omitzero" help:"As submitted."`
	Units          map[string][]int `json:"units,omitzero" help:"While claimed: the numbers of its units on the member, from 0, for each resource of which it needs at most 256."`
	Auction        *Auction         `json:"auction,omitzero" help:"Where its bidding stands."`
	WhyUnclaimed   string           `json:"why_unclaimed,omitzero" help:"Why no worker has taken it, if the swarm can tell."`
	Subscription   string           `json:"subscription,omitzero" help:"The subscription that made it."`
	Schedule       string           `json:"schedule,omitzero" help:"The schedule whose fire submitted it."`
	NotBefore      time.Time        `json:"not_before,omitzero" help:"It is not handed out before this time."`
	SubmittedAt    time.Time        `json:"submitted_at" help:"When it was submitted."`
	FinishedAt     time.Time        `json:"finished_at,omitzero" help:"When it was done or canceled."`
}
