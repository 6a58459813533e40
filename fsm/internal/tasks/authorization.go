package tasks

import (
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// ladder has the roles, each of which may do all that those before it may.
var ladder = []contracts.Role{contracts.RoleReader, contracts.RoleAgent, contracts.RoleLearner, contracts.RoleAdmin}

// inherit lets the decision on a request travel with the work that its holder
// delegates. Whoever merely names a task as a cause gets nothing from it. A
// built-in agent acts on the decision, so it gets no more than the holder's own.
func (r *request) inherit(tx *store.Tx, c *ops.Call, child *task) error {
	if child.ancestors == "" || child.housekeeping {
		return nil
	}
	parent := load(tx, seqOf(child.ancestors[len(child.ancestors)-keySize:]))
	if parent == nil || parent.state != claimed || parent.holder != c.Caller.Account {
		return nil
	}
	first := requests.Get(tx, keyOf(parent.seq))
	if child.builtin {
		r.lower(first.role, first.learn)
		r.person = first.person
	} else {
		r.role, r.learn = first.role, first.learn
	}
	return r.confine(first.allowedTypes, c.Caller.Account, parent.id)
}

func (r *request) lower(role contracts.Role, learn bool) {
	if slices.Index(ladder, role) < slices.Index(ladder, r.role) {
		r.role = role
	}
	r.learn = r.learn && learn
}

// confine leaves the request the data types that a parent task has too.
func (r *request) confine(parents []string, holder, parentID string) error {
	if len(parents) == 0 {
		return nil
	}
	own := r.allowedTypes
	r.allowedTypes = slices.DeleteFunc(parents, func(kind string) bool { return len(own) > 0 && !slices.Contains(own, kind) })
	if len(r.allowedTypes) == 0 { // which would mean all
		return contracts.ErrDenied.Errorf("%q is allowed none of the data types of task %q, and so cannot delegate it: release it, or ask an admin of the domain",
			holder, parentID)
	}
	return nil
}

// resume is for an account that sets a built-in task going again, by an answer
// or a retry. The task keeps no more than that account may now. Its data types
// are within the account's, or that would not have found it.
func (t *task) resume(tx *store.Tx, p *ops.Principal, answered bool) error {
	if !t.builtin {
		return nil
	}
	r := requests.Get(tx, keyOf(t.seq))
	r.lower(p.Role, p.Learns())
	if !p.Builtin && (answered || r.person != "") {
		r.person = p.Account
	}
	requests.Put(tx, keyOf(t.seq), r)
	pair, _ := contracts.LookupBuiltinRequest(t.kind)
	return r.allows(pair)
}

// ActUnder gives a built-in agent the authorization of the task that it holds
// under a fence.
func ActUnder(tx *store.Tx, p *ops.Principal, fence uint64) error {
	l := leases.Get(tx, fence)
	if l == nil || l.Holder != p.Account || l.Kind != leases.OfTask {
		return leases.Stale(fence)
	}
	t, r := load(tx, seqOf(l.ID)), requests.Get(tx, store.Key(l.ID))
	p.Role, p.AllowedTypes, p.Under = r.role, r.allowedTypes, &ops.Mandate{Task: t.id, TraceID: t.traceID, Learn: r.learn, Person: r.person}
	if pair, _ := contracts.LookupBuiltinRequest(t.kind); r.person != "" {
		p.Under.Lent = pair.Lends
	}
	return nil
}

// seenBy reports whether the task's label lets a principal know of it.
func (t *task) seenBy(tx *store.Tx, p *ops.Principal) bool {
	return !t.labelled || len(p.AllowedTypes) == 0 || p.Sees(requests.Get(tx, keyOf(t.seq)).label)
}

// withhold takes out of a shown task what the principal may not know. A task that
// is hidden gets here only as the answer of a write, such as a claim or a repeat.
func (t *task) withhold(p *ops.Principal, r *request, out *contracts.Task) {
	switch {
	case !p.Sees(r.label):
		out.Request.RequestPayload, out.Request.ThreadID, out.DedupKey = nil, "", ""
		out.Progress, out.Answers, out.Result, out.LastFailure = nil, nil, nil, ""
	case t.builtin && !p.Builtin && !p.May(contracts.MayViewEvidence):
		if t.namesRows() {
			out.Request.RequestPayload = nil
		}
		if out.Progress = nil; out.Result != nil {
			out.Result.EvidenceList = out.Result.EvidenceList[:0:0]
		}
	}
}
