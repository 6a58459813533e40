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

// The permissions.
const (
	MayUseSwarm        Permission = "use_swarm"         // see the swarm's status, manage one's own tokens; every account may
	MayManageSwarm     Permission = "manage_swarm"      // invite and remove members, back up, read all metrics
	MayManageAccounts  Permission = "manage_accounts"   // register accounts, create domains
	MayViewDomain      Permission = "view_domain"       // read the domain's settings
	MayAsk             Permission = "ask"               // list and answer the choices of one's own tasks
	MayReadWork        Permission = "read_work"         // read tasks and locks
	MayCoordinate      Permission = "coordinate"        // submit, claim, lock, keep state; cancel or retry one's own task
	MayAnswerForOthers Permission = "answer_for_others" // answer the choice of another's task
	MayManageDomain    Permission = "manage_domain"     // set the domain, assign roles, create agents, cancel any task, break a lock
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
	MayViewDomain:      {admin: Allowed, learner: Allowed, reader: Allowed, agent: Allowed},
	MayAsk:             {admin: AllowedAndLearns, learner: AllowedAndLearns, reader: Allowed, agent: Allowed},
	MayReadWork:        {admin: Allowed, learner: Allowed, agent: Allowed},
	MayCoordinate:      {admin: Allowed, learner: Allowed, agent: Allowed},
	MayAnswerForOthers: {admin: Allowed, learner: Allowed},
	MayManageDomain:    {admin: Allowed},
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
