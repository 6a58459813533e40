package fsm

import (
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
)

// BuiltinToken is the Token of a built-in agent's commands: its name, padded
// with zeros. Nobody can find a bearer token with that SHA-256, so no door can
// act as the agent.
func BuiltinToken(agent contracts.BuiltinAgent) (token [32]byte) {
	copy(token[:], agent)
	return token
}

// BuiltinWaitKeys gives the last wait key of each built-in agent's calls.
func BuiltinWaitKeys() (keys []WaitKey) {
	for _, agent := range builtinAgents {
		keys = append(keys, access.WaitKey(string(agent)))
	}
	return keys
}

var builtinAgents = func() (all []contracts.BuiltinAgent) {
	for _, profile := range contracts.BuiltinProfiles() {
		if !profile.InProcess {
			all = append(all, profile.Agent)
		}
	}
	return all
}()

// authorize finds who acts in a command, and whether they may. memo may be nil.
func authorize(tx *store.Tx, memo *access.Memo, c *Command, op *contracts.Operation) (p ops.Principal, err error) {
	switch agent := builtinOf(c); {
	case agent != "":
		return authorizeBuiltin(tx, agent, c, op)
	case c.Input == nil: // Undeliver names a call that was authorized, without its input
		return access.Identify(tx, c.Token, op, c.Domain)
	case c.Helps && !op.Writes():
		return access.Identify(tx, c.Token, op, c.Domain)
	case memo != nil:
		p, err = memo.Authorize(tx, c.Token, op, c.Domain, c.Input)
	default:
		p, err = access.Authorize(tx, c.Token, op, c.Domain, c.Input)
	}
	if err != nil && p.Role != "" && onlyAsks(&p, c.Input) {
		return p, p.Only.Check(op, c.Input)
	}
	return p, err
}

// onlyAsks reports a task.submit that needs no more than its built-in type does,
// such as a reader's question: it has no field that reaches another task.
func onlyAsks(p *ops.Principal, in contracts.Input) bool {
	task, ok := in.(*contracts.SubmitTask)
	if !ok || task.CauseRef != "" || task.DedupKey != "" || len(task.DependsOn) > 0 {
		return false
	}
	pair, _ := contracts.LookupBuiltinRequest(task.RequestType)
	return p.May(pair.Users)
}

// builtinOf gives the built-in agent whose command this is, or the empty name.
func builtinOf(c *Command) contracts.BuiltinAgent {
	if c.Token[len(c.Token)-1] == 0 {
		for _, agent := range builtinAgents {
			if c.Token == BuiltinToken(agent) {
				return agent
			}
		}
	}
	return ""
}

// ownAffairs are what a built-in agent may do in any domain, on nobody's behalf.
var ownAffairs = []*contracts.Operation{
	contracts.TaskClaim.Operation, contracts.TaskComplete.Operation,
	contracts.LeaseRenew.Operation, contracts.LeaseRelease.Operation, contracts.LeaseCheck.Operation,
	contracts.StateGet.Operation, contracts.StatePut.Operation, contracts.StateList.Operation, contracts.StateDelete.Operation,
}

// authorizeBuiltin is access.Authorize for a built-in agent, which has no role
// but that of the task under whose fence it calls, and what contracts grants it.
func authorizeBuiltin(tx *store.Tx, agent contracts.BuiltinAgent, c *Command, op *contracts.Operation) (ops.Principal, error) {
	tx.Bind(store.Swarm)
	p := ops.Principal{Account: string(agent), Kind: contracts.KindAgent, Builtin: true, Domain: c.Domain, Role: contracts.RoleAgent}
	switch {
	case op == contracts.TaskClaim.Operation:
		return p, nil
	case op.SwarmWide():
		return p, contracts.ErrDenied.Errorf("%s is not for built-in agents", op.Name())
	}
	switch err := access.EnterFor(tx, c.Domain, op); {
	case err != nil:
		return p, err
	case slices.Contains(ownAffairs, op):
		return p, nil
	case c.Fence == 0:
		return p, contracts.ErrDenied.Errorf("a built-in agent may call %s only under the fence of a task that it holds", op.Name())
	}
	if err := tasks.ActUnder(tx, &p, c.Fence); err != nil {
		return p, err
	}
	switch {
	case op.GrantedTo(agent), op.Personal() && p.Borrows(op.Permission()):
	case !p.May(op.Permission()):
		return p, contracts.ErrDenied.Errorf("the task's requester had the role %s, which does not allow %s", p.Role, op.Name())
	case op.Personal():
		return p, contracts.ErrDenied.Errorf("%s is a person's decision, and no person has asked for it in this task", op.Name())
	}
	return p, nil
}
