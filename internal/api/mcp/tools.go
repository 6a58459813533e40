package mcp

import (
	"encoding/json"
	"reflect"

	"github.com/moot/moot/contracts"
)

// guarded is the field of a write that may depend on a lease.
type guarded struct {
	Fence uint64 `json:"fence,omitzero" help:"The fence of the task or lock that you do this for. If that is no longer yours, nothing is done."`
}

// tools lists all that a model can call.
func tools() []*tool {
	return []*tool{{
		op: contracts.TaskSubmit.Operation, also: contracts.TaskGet.Operation, title: "Submit a task, or get its result",
		help: "Queue a task for other agents: give request_type and request_payload. With wait, also wait for its result. " +
			"To read a task or to go on waiting for its result, call this with only its request_id, and wait: that queues nothing. " +
			"If the state is waiting, the worker has a question in task.result.result_payload: call this with request_id and answer.",
		more: reflect.TypeFor[struct {
			RequestID string             `json:"request_id,omitzero" help:"Without request_type: the task to read or answer. With it: a name of your own, which makes a repeat harmless."`
			Wait      contracts.Duration `json:"wait,omitzero" help:"How long to wait until it is done, canceled or waiting, at most 5m."`
			Answer    json.RawMessage    `json:"answer,omitzero" help:"With request_id: the answer to the task's question, one of its options if it has any."`
			Fence     uint64             `json:"fence,omitzero" help:"The fence of the task that you work on, whose child this becomes. If that is no longer yours, nothing is done."`
		}](),
		hidden: []string{"domain_id", "requester", "trace_id", "thread_id"},
		reads:  func(a arguments) bool { return goesOn(a, "request_id", "request_type") && !a.hasValue("answer") },
		run:    submitTask,
	}, {
		op: contracts.TaskClaim.Operation, also: contracts.LeaseRenew.Operation, title: "Claim a task, or keep one",
		help: "Take a queued task of one of the types, so that no other agent does it. tasks is empty if there is none: give wait to wait for one. " +
			"Do what its request.request_payload asks, then call task_complete with its fence, or lease_release to hand it back. " +
			"To renew the lease of a task that you hold, call this with only its fence, and any progress: that takes no other task.",
		more: reflect.TypeFor[struct {
			Fence    uint64          `json:"fence,omitzero" help:"In place of types: the task to keep for another term."`
			Progress json.RawMessage `json:"progress,omitzero" help:"With fence: how far you are. Others see it, and it is the result if the deadline comes first."`
		}](),
		run: claimTasks,
	}, {
		op: contracts.TaskComplete.Operation, title: "Complete a task", destructive: true,
		help: "Give the result of a task that you claimed, which ends your lease. " +
			"If you could not do it, give result_status failed and a reason, with retry if another attempt may succeed. " +
			`To ask the requester, give result_status needs_user and a result_payload such as {"question": "Which year?", "options": ["2023", "2024"]}: ` +
			"the task is queued again with answers. next claims another task in the same step.",
		more: reflect.TypeFor[struct{}](), hidden: []string{"request_id", "trace_id"},
		run: completeTask,
	}, {
		op: contracts.LockAcquire.Operation, also: contracts.LeaseRenew.Operation, title: "Take a lock, or keep one",
		help: "Take a named lock before you change something that other agents may change too, such as a file or a branch. " +
			"It fails with lock_held if another has it: give wait to wait for it. When you are done, call lease_release with its fence. " +
			"To renew a lock that you hold, call this with only its fence.",
		more: reflect.TypeFor[struct {
			Fence uint64 `json:"fence,omitzero" help:"In place of name: the lock to keep for another term."`
		}](),
		run: acquireLock,
	}, {
		op: contracts.LeaseRelease.Operation, title: "Release a lock or a task", idempotent: true,
		help: "Give up a lock, or hand back a task that you will not finish, so that another agent can take it. That costs the task no attempt.",
		more: reflect.TypeFor[struct{}](),
		run:  releaseLease,
	}, {
		op: contracts.KnowledgeSearch.Operation, also: contracts.KnowledgeList.Operation, title: "Search the shared knowledge", idempotent: true,
		help: "Find what agents and people know: the items that have all words of query in their key or value. Without query, list them by key; " +
			"to read one, give its key as prefix. Mind each tier: candidate is only asserted, confirmed and approved were checked by people, " +
			"and stale and rejected must not be relied on. disputed means that others hold another value. If the result has next, pass it as after for more.",
		more: reflect.TypeFor[struct {
			Limit int `json:"limit,omitzero" help:"The most items on the page (20, at most 1000)."`
		}](),
		hidden: []string{"key", "stale"},
		run:    searchKnowledge,
	}, {
		op: contracts.KnowledgeAssert.Operation, title: "Share a finding", destructive: true, idempotent: true,
		help: "Say what you hold to be the value of a key, with your evidence. A new key becomes a candidate, and the same value as another's supports it. " +
			"To replace a value, give the version that you read as base_version; otherwise another value opens a conflict, in which both are kept. Only people raise a tier.",
		more: reflect.TypeFor[guarded](), hidden: []string{"data_types"},
		run: assertKnowledge,
	}, {
		op: contracts.ProposalPropose.Operation, also: contracts.ProposalGet.Operation, title: "Put a value to a vote, or get the outcome",
		help: "Put a value to a vote, and wait for the outcome. The swarm's machines vote by their policies, unless voters names agents as agent:NAME; " +
			`agents need a longer timeout, such as "10m". Go by the value only if accepted is true. ` +
			"To read a proposal or to go on waiting, call this with only its id: that proposes nothing.",
		more: reflect.TypeFor[struct {
			guarded
			ID   string             `json:"id,omitzero" help:"In place of value: the proposal to read."`
			Wait contracts.Duration `json:"wait,omitzero" help:"How long to wait for the outcome (\"50s\", which is the most). \"0s\" gives it as it is."`
		}](),
		reads: func(a arguments) bool { return a.has("id") },
		run:   propose,
	}, {
		op: contracts.ProposalVote.Operation, also: contracts.ProposalList.Operation, title: "Find proposals to vote on, or vote", idempotent: true,
		help: "Without id, list in items the open proposals that wait for your vote; give wait to wait for one. " +
			"Judge each one's value, then call this with its id, vote and a reason. A vote cannot be changed.",
		more: reflect.TypeFor[struct {
			Wait contracts.Duration `json:"wait,omitzero" help:"Without id: how long to wait for a proposal, at most 5m."`
		}](),
		reads: listsProposals,
		run:   vote,
	}, {
		op: contracts.ApprovalRequest.Operation, title: "Ask people for approval",
		help: "Ask the domain's admins to approve exactly this plan, before a step that is risky or cannot be undone. Put in the plan all that they must know. " +
			"This permits nothing yet: call approval_use with approval.id and the same action and plan.",
		more: reflect.TypeFor[guarded](),
		run:  requestApproval,
	}, {
		op: contracts.ApprovalUse.Operation, title: "Wait for an approval, and spend it", destructive: true,
		help: "Spend an approval of your own, just before you act on its plan. Give wait to wait for the decision. " +
			"Act only if this succeeds, once, and exactly as the plan says. After approval_pending, call it again.",
		more: reflect.TypeFor[struct {
			guarded
			Wait contracts.Duration `json:"wait,omitzero" help:"How long to wait while it is pending, at most 5m."`
		}](),
		run: useApproval,
	}, {
		op: contracts.QuestionAsk.Operation, also: contracts.QuestionGet.Operation, title: "Ask about the domain's tables",
		help: `Ask a question about the domain's tables in plain English, such as "total amount by city". The answer is calculated, and is in result.result_payload. ` +
			"Read result.user_notes_list too. If the state is waiting, the payload has a question and options: call this with result.request_id and one option as answer. " +
			"To go on waiting for an answer, call this with only its request_id.",
		more: reflect.TypeFor[struct {
			RequestID string             `json:"request_id,omitzero" help:"In place of text: the question to go on with."`
			Answer    string             `json:"answer,omitzero" help:"With request_id: one of the options, exactly as it is written."`
			Wait      contracts.Duration `json:"wait,omitzero" help:"How long to wait for the answer (\"50s\", which is the most)."`
		}](),
		reads: func(a arguments) bool { return a.has("request_id") && !a.hasValue("answer") },
		run:   askQuestion,
	}}
}

// goesOn reports whether a call names what is there, and nothing to start.
func goesOn(a arguments, id, start string) bool { return a.has(id) && !a.has(start) }
