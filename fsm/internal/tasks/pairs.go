package tasks

import (
	"cmp"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// MaySubmit refuses a request type that is moot's own, unless p is among its
// senders. A built-in agent sends no other.
func MaySubmit(p *ops.Principal, requestType string) error {
	r, builtin := contracts.LookupBuiltinRequest(requestType)
	switch {
	case !builtin && !p.Builtin:
		return nil
	case !builtin:
		return contracts.ErrDenied.Errorf("%q sends only the requests that contract.pairs lists for it, and %q is none", p.Account, requestType)
	case r.InProcess:
	case slices.Contains(r.Senders, contracts.BuiltinAgent(p.Account)), !p.Builtin && p.May(r.Users):
		return nil
	case !p.Builtin && r.Users != "":
		return contracts.ErrDenied.Errorf("%q has the role %s, which does not allow the request %s: ask an admin of the domain", p.Account, p.Role, r.Type)
	}
	return contracts.ErrDenied.Errorf("the request type %q is moot's own, and %q may not send it: pick another name for your own work", r.Type, p.Account)
}

// MayFire is MaySubmit for a schedule of p's.
func MayFire(p *ops.Principal, requestType string) error {
	if r, _ := contracts.LookupBuiltinRequest(requestType); r.Fired && !p.Builtin {
		return nil
	}
	return MaySubmit(p, requestType)
}

// mayClaim keeps each built-in type for its receivers, and those to such types.
func mayClaim(p *ops.Principal, in *contracts.ClaimTasks) error {
	if in == nil {
		return nil
	}
	for _, kind := range in.Types {
		if r, builtin := contracts.LookupBuiltinRequest(kind); (builtin || p.Builtin) && !slices.Contains(r.Receivers, contracts.BuiltinAgent(p.Account)) {
			return contracts.ErrDenied.Errorf("%q may not claim tasks of type %q: moot's own types are for its built-in agents, and no others are", p.Account, kind)
		}
	}
	return nil
}

// address gives a built-in task, whose authorization is settled, its receiver,
// its lane and its label.
func (t *task) address(tx *store.Tx, c *ops.Call, r *request, by *Trigger) (err error) {
	pair, _ := contracts.LookupBuiltinRequest(t.kind)
	payload := ops.JSON(r.payload)
	if t.housekeeping {
		t.receiver, payload = by.receiver, by.payload
	} else if t.receiver, err = pair.Receiver(payload); err != nil {
		return err
	}
	if err := r.allows(pair); err != nil {
		return err
	}
	profile := t.receiver.Profile()
	if profile.InProcess {
		return contracts.ErrInvalid.Errorf("%s is for %s, which takes no tasks: pick another name for your own work", t.kind, t.receiver)
	}
	t.lane = cmp.Or(t.origin, t.requester)
	// No account or subscription has a name with a colon.
	if profile.ByTable && contracts.TableIn(payload) != "" {
		t.lane = tableLane(contracts.TableIn(payload))
	} else if t.housekeeping || profile.OneLane {
		t.lane = "events:"
	}
	t.gather(tx)
	if t.kind == contracts.RequestExecuteQuery && c.Caller.Builtin { // see contracts.Request.Probes
		r.learn, t.silent = false, true
	}
	if t.receiver != contracts.AgentWebhooks { // which reads nothing but the event
		r.label = contracts.Reach(r.allowedTypes).With(r.label)
	}
	if by == nil && !c.Caller.Builtin && !c.OnBehalf && len(pair.Lends) > 0 {
		r.person = c.Caller.Account
	}
	return nil
}

// allows checks an authorization, which may be less than its sender's own.
func (r *request) allows(pair contracts.BuiltinRequest) error {
	if pair.Users != "" && contracts.Decide(r.role, pair.Users) == contracts.Denied || pair.Learns && !r.learn {
		return contracts.ErrDenied.Errorf("%s would run with the role %s, which does not allow it: have a learner or an admin ask for it", pair.Type, r.role)
	}
	return nil
}
