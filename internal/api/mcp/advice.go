package mcp

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/moot/moot/contracts"
)

// byTool says how a model reaches an operation, if it can.
func byTool(op *contracts.Operation) string {
	switch op {
	case contracts.TaskGet.Operation:
		return "task_submit with only the request_id"
	case contracts.QuestionGet.Operation:
		return "question_ask with only the request_id"
	case contracts.ProposalGet.Operation:
		return "proposal_propose with only the id"
	case contracts.KnowledgeGet.Operation:
		return "knowledge_search with the key as prefix"
	case contracts.KnowledgeList.Operation:
		return "knowledge_search without a query"
	}
	if slices.ContainsFunc(tools(), func(t *tool) bool { return t.op == op }) {
		return toolName(op)
	}
	return ""
}

// landmarks finds quoted text, the joints between clauses, and what may name an operation.
var landmarks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[:;] |, (?:and|or) |\b[a-z_]+\.[a-z_]+\b|(?i:idempotency.key)`)
})

// forModel rewrites one of moot's own sentences for a reader that has only the
// tools. Operations get their tools' names. Advice is dropped if it needs a
// command, a header or another operation: a model with a shell would try it. The
// first clause is the cause, and always stays, as does what users wrote in quotes.
func forModel(text string) string {
	var kept, clause strings.Builder
	joint, usable, at := "", true, 0
	finish := func(next string) {
		if usable || kept.Len() == 0 {
			kept.WriteString(joint + clause.String())
			joint = next
		} else if joint != ": " {
			joint = next
		}
		clause.Reset()
		usable = true
	}
	for _, span := range landmarks().FindAllStringIndex(text, -1) {
		clause.WriteString(text[at:span[0]])
		mark := text[span[0]:span[1]]
		at = span[1]
		if strings.HasSuffix(mark, " ") {
			finish(mark)
			continue
		}
		mark, reachable := translate(mark)
		clause.WriteString(mark)
		usable = usable && reachable
	}
	clause.WriteString(text[at:])
	finish("")
	return kept.String()
}

func translate(mark string) (_ string, reachable bool) {
	if strings.HasPrefix(mark, `"`) {
		return mark, !strings.HasPrefix(mark, `"moot `)
	}
	op, err := contracts.Lookup(mark)
	if err != nil {
		return mark, !strings.HasPrefix(strings.ToLower(mark), "idempotency")
	}
	way := byTool(op)
	return cmp.Or(way, mark), way != ""
}

// wayOut says what to do after a refusal whose detail does not.
func wayOut(op *contracts.Operation, problem *contracts.Error) string {
	switch problem.Code {
	case contracts.ErrStaleFence:
		return "That task or lock is no longer yours, and another agent may have it: stop that work. task_claim or lock_acquire gives a new one."
	case contracts.ErrLockHeld:
		if problem.Fence != 0 {
			return "Your account holds it already, under error.fence. Go on only if it was you who took it: another client may have the same account."
		}
		return `Leave alone what it guards. Call lock_acquire again with wait "50s", or do other work first.`
	case contracts.ErrNoGate:
		return "Do not act. Tell your user that nothing can be approved until an admin sets up the domain's approval gate."
	case contracts.ErrApprovalPending:
		return `Do not act yet. Tell your user that an admin has to decide, and call approval_use again with wait "50s".`
	case contracts.ErrApprovalRejected:
		return "Do not act, and do not ask again for the same plan. Tell your user."
	case contracts.ErrApprovalExpired, contracts.ErrApprovalRevoked, contracts.ErrApprovalUsed:
		return "Do not act. If the step is still needed, call approval_request again."
	case contracts.ErrPlanChanged:
		return "Do not act. Give exactly the action and plan that you gave approval_request, or call that again for the new plan."
	case contracts.ErrDenied, contracts.ErrUnauthenticated:
		return "Trying again does not help: tell your user."
	case contracts.ErrDelegationLimit:
		return "Do this part yourself."
	case contracts.ErrOverloaded:
		return "Nothing was done. Try again in a moment."
	case contracts.ErrNoQuorum:
		return "Nothing was done, and no lease can be renewed meanwhile. Try again in a moment; if it lasts, tell your user."
	case contracts.ErrOutcomeUnknown:
		return afterUnknown(op)
	default:
		return ""
	}
}

func afterUnknown(op *contracts.Operation) string {
	switch op {
	case contracts.TaskSubmit.Operation:
		return "It may have been done. A repeat is safe if you gave a request_id or a dedup_key; without one it may queue a second task."
	case contracts.ApprovalUse.Operation:
		return "The approval may have been spent. Call approval_use again, and act only if that succeeds."
	case contracts.ApprovalRequest.Operation, contracts.ProposalPropose.Operation:
		return "It may have been done. A repeat may open a second one: go on with the id that the repeat gives."
	default:
		return "It may have been done. Make the same call again."
	}
}
