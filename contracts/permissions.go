package contracts

// Role is what an account is in one domain, or [RoleServerAdmin].
type Role string

// The roles. An account of the kind agent can hold only [RoleAgent].
const (
	RoleServerAdmin Role = "server_admin" // runs the swarm, and sees no domain's content
	RoleAdmin       Role = "admin"
	RoleLearner     Role = "learner"
	RoleReader      Role = "reader"
	RoleAgent       Role = "agent"
)

// Permission is a row of the matrix.
type Permission string

// The permissions on the swarm as a whole.
const (
	MayUseSwarm        Permission = "use_swarm"         // see the swarm's status, manage one's own tokens; every account may
	MayManageSwarm     Permission = "manage_swarm"      // invite and remove members, back up, read all metrics
	MayManageAccounts  Permission = "manage_accounts"   // register, list, disable and reset accounts
	MayMakeServerAdmin Permission = "make_server_admin" // make a server admin, or unmake one
	MayCreateDomain    Permission = "create_domain"     // create a domain
	MayNameFirstAdmin  Permission = "name_first_admin"  // name a domain's first admin
	MayAdoptAsset      Permission = "adopt_asset"       // adopt a prompt or a formula for all domains
	MayImportDomain    Permission = "import_domain"     // import a domain's bundle from another swarm
)

// The permissions on what a domain knows.
const (
	MayAsk                Permission = "ask"                  // ask, answer a choice of one's own task, replay
	MayViewAnswers        Permission = "view_answers"         // view answers
	MayViewEvidence       Permission = "view_evidence"        // view the evidence of answers about tables
	MayGiveFeedback       Permission = "give_feedback"        // give feedback, include or leave out rows
	MayConfirmEvidence    Permission = "confirm_evidence"     // confirm an evidence row
	MayJudgeConcepts      Permission = "judge_concepts"       // give an opinion on a concept, change its state, tell two apart
	MayEditStructure      Permission = "edit_structure"       // edit structure
	MayInvestigate        Permission = "investigate"          // start an investigation or an evaluation
	MayJudgeKnowledge     Permission = "judge_knowledge"      // approve, confirm or reject knowledge
	MayConfirmQuestionSet Permission = "confirm_question_set" // confirm a question set
	MayResolveConflict    Permission = "resolve_conflict"     // resolve a conflict
)

// The permissions on a domain's work, and on the domain itself.
const (
	MayViewDomain      Permission = "view_domain"      // read settings, graph, schedules, findings, ledger, tiers and the list of tables
	MayReadWork        Permission = "read_work"        // read tasks, locks, events, approvals, proposals and knowledge
	MayCoordinate      Permission = "coordinate"       // submit, claim, lock, publish, propose, vote, assert, request approval, keep state; cancel or retry one's own task
	MayCurate          Permission = "curate"           // declare or change a schedule; upload, read or delete a table; answer another's choice
	MayGovern          Permission = "govern"           // fire a schedule, set the gate, decide an approval
	MayManageDomain    Permission = "manage_domain"    // set the domain, create agents, declare contracts and subscriptions, cancel any task, break a lock, lift a quarantine
	MayAssignRoles     Permission = "assign_roles"     // assign roles and allowed data types
	MayResetDomain     Permission = "reset_domain"     // reset or export the domain
	MaySetModelPolicy  Permission = "set_model_policy" // set the model's spending and egress policy
	MayChooseCarryover Permission = "choose_carryover" // choose the source of a carry-over
)

// Decision is a cell of the matrix.
type Decision uint8

// The decisions.
const (
	Denied Decision = iota
	Allowed
	AllowedAndLearns // what the caller does may also change what the domain knows
)

var matrix = map[Permission]struct{ serverAdmin, admin, learner, reader, agent Decision }{
	MayUseSwarm:        {Allowed, Allowed, Allowed, Allowed, Allowed},
	MayManageSwarm:     {serverAdmin: Allowed},
	MayManageAccounts:  {serverAdmin: Allowed},
	MayMakeServerAdmin: {serverAdmin: Allowed},
	MayCreateDomain:    {serverAdmin: Allowed},
	MayNameFirstAdmin:  {serverAdmin: Allowed},
	MayAdoptAsset:      {serverAdmin: Allowed},
	MayImportDomain:    {serverAdmin: Allowed},

	MayAsk:                {admin: AllowedAndLearns, learner: AllowedAndLearns, reader: Allowed, agent: Allowed},
	MayViewAnswers:        {admin: Allowed, learner: Allowed, reader: Allowed, agent: Allowed},
	MayViewEvidence:       {admin: Allowed, learner: Allowed},
	MayGiveFeedback:       {admin: AllowedAndLearns, learner: AllowedAndLearns},
	MayConfirmEvidence:    {admin: AllowedAndLearns, learner: AllowedAndLearns},
	MayJudgeConcepts:      {admin: AllowedAndLearns, learner: AllowedAndLearns},
	MayEditStructure:      {admin: AllowedAndLearns, learner: AllowedAndLearns},
	MayInvestigate:        {admin: AllowedAndLearns, learner: AllowedAndLearns},
	MayJudgeKnowledge:     {admin: AllowedAndLearns, learner: AllowedAndLearns},
	MayConfirmQuestionSet: {admin: AllowedAndLearns, learner: AllowedAndLearns},
	MayResolveConflict:    {admin: Allowed},

	MayViewDomain:      {admin: Allowed, learner: Allowed, reader: Allowed, agent: Allowed},
	MayReadWork:        {admin: Allowed, learner: Allowed, agent: Allowed},
	MayCoordinate:      {admin: Allowed, learner: Allowed, agent: Allowed},
	MayCurate:          {admin: Allowed, learner: Allowed},
	MayGovern:          {admin: Allowed},
	MayManageDomain:    {admin: Allowed},
	MayAssignRoles:     {admin: Allowed},
	MayResetDomain:     {admin: Allowed},
	MaySetModelPolicy:  {admin: Allowed},
	MayChooseCarryover: {admin: Allowed},
}

// Decide reads the matrix. A role or a permission that it lacks is denied.
func Decide(role Role, permission Permission) Decision {
	row := matrix[permission]
	switch role {
	case RoleServerAdmin:
		return row.serverAdmin
	case RoleAdmin:
		return row.admin
	case RoleLearner:
		return row.learner
	case RoleReader:
		return row.reader
	case RoleAgent:
		return row.agent
	default:
		return Denied
	}
}
