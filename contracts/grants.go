package contracts

import "slices"

// MayBeBuiltin has no row in the matrix. An operation that needs it is for the
// built-in agents to which it is granted, and [Operations] leaves it out.
const MayBeBuiltin Permission = "be_builtin"

// grant lets some built-in agents, or with no name all, call an operation under
// the fence of any task, whatever its requester's role. They stay within the
// task's allowed_types.
func grant[In, Out any](op Op[In, Out], agents ...BuiltinAgent) Op[In, Out] {
	op.granted, op.grantees = true, agents
	return op
}

// The handlers of the writes hold an agent to its pairs, and to its own items.
var (
	_ = grant(TaskSubmit)
	_ = grant(EventPublish)
	_ = grant(TaskGet, AgentDialogue)
	_ = grant(KnowledgeGet)
	_ = grant(KnowledgeList)
	_ = grant(KnowledgeSearch)
	_ = grant(KnowledgeHistory)
	_ = grant(KnowledgeTransition, AgentStructure, AgentMeaning)
)

// GrantedTo reports whether a built-in agent may call the operation beyond the
// role of its task's requester.
// It is for moot's own packages, and promises nothing.
func (o *Operation) GrantedTo(agent BuiltinAgent) bool {
	return o.granted && (len(o.grantees) == 0 || slices.Contains(o.grantees, agent))
}

// BuiltinOperations lists the operations that only built-in agents may call, by name.
// It is for moot's own packages, and promises nothing.
func BuiltinOperations() []*Operation {
	return operationsThat(func(op *Operation) bool { return op.permission == MayBeBuiltin })
}

// personal are the permissions by which people decide.
var personal = []Permission{
	MayJudgeKnowledge, MayResolveConflict, MayConfirmQuestionSet, MayConfirmEvidence, MayGovern,
	MayManageDomain, MayAssignRoles, MayResetDomain, MaySetModelPolicy, MayChooseCarryover,
}

// Personal reports a write that is a person's decision. A built-in agent makes
// it only under a request that lends it the permission: see [BuiltinRequest].
func (o *Operation) Personal() bool { return o.Writes() && slices.Contains(personal, o.permission) }
