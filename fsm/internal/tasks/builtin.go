package tasks

import (
	"cmp"
	"errors"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Tasks of the built-in types queue in lanes, one for each subscription or
// requester. A lane is open while it has a task ready and room for one more
// holder. A claim goes round the domains that have an open lane, and in each
// round its open lanes, so its cost does not depend on how many there are.
var (
	openLanes   = store.DomainTable[store.Empty](store.OpenLanes)  // by type and lane
	laneLoads   = store.DomainTable[store.Count](store.LaneLoads)  // by type and lane, while some are held
	openDomains = store.SwarmTable[store.Ref](store.OpenDomains)   // by type and domain: the lane served last
	lastDomains = store.SwarmTable[store.Count](store.LastDomains) // by type, while a domain is open: the one served last
	heldIn      = store.SwarmTable[store.Count](store.HeldIn)      // by fence: the domain
)

func (t *task) lane() string { return cmp.Or(t.origin, t.requester) }

func (t *task) laneKey() store.Key { return store.K().Str(t.kind).Str(t.lane()) }

func builtinWaitKey(kind string) store.WaitKey { return store.Swarm.WaitKey(store.OpenDomains, kind) }

// MaySubmit refuses a request type that is moot's own, unless p is among its senders.
func MaySubmit(p *ops.Principal, requestType string) error {
	r, builtin := contracts.LookupBuiltinRequest(requestType)
	if !builtin || slices.Contains(r.Senders, contracts.BuiltinAgent(p.Account)) || !p.Builtin && r.Users != "" && p.May(r.Users) {
		return nil
	}
	return contracts.ErrDenied.Errorf("the request type %q is moot's own, and %q may not send it: pick another name for your own work", r.Type, p.Account)
}

// mayClaim keeps each built-in type for its receiver, and that to those types.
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

// countHold notes that a built-in task is about to start or stop being claimed.
func (t *task) countHold(tx *store.Tx, to state) {
	if (t.state == claimed) == (to == claimed) {
		return
	}
	load := laneLoads.GetOrZero(tx, t.laneKey())
	if to == claimed {
		load.N, t.heldUnder = load.N+1, t.fence
		heldIn.Insert(tx, keyOf(t.fence), &store.Count{N: int64(tx.Domain())})
	} else {
		heldIn.Delete(tx, keyOf(t.heldUnder))
		load.N, t.heldUnder = load.N-1, 0
	}
	if load.N == 0 {
		laneLoads.Delete(tx, t.laneKey())
	} else {
		laneLoads.Put(tx, t.laneKey(), load)
	}
}

func (t *task) laneHasWork(tx *store.Tx) bool {
	r, _ := contracts.LookupBuiltinRequest(t.kind)
	_, ready := queue.First(tx, t.laneKey())
	return ready != nil && laneLoads.GetOrZero(tx, t.laneKey()).N < int64(r.Receivers[0].Profile().AtOnce)
}

func (t *task) domainKey(tx *store.Tx) store.Key {
	return store.K().Str(t.kind).Uint(uint64(tx.Domain()))
}

// reviewLane opens or closes the task's lane, and with it the domain.
func (t *task) reviewLane(tx *store.Tx) {
	wasOpen := openLanes.Get(tx, t.laneKey()) != nil
	switch open := t.laneHasWork(tx); {
	case open:
		if !wasOpen {
			openLanes.Insert(tx, t.laneKey(), nothing)
		}
		if openDomains.Get(tx, t.domainKey(tx)) == nil {
			openDomains.Insert(tx, t.domainKey(tx), &store.Ref{})
		}
		tx.WakeOne(builtinWaitKey(t.kind))
	case wasOpen:
		openLanes.Delete(tx, t.laneKey())
		if _, other := openLanes.First(tx, store.K().Str(t.kind)); other != nil {
			return
		}
		openDomains.Delete(tx, t.domainKey(tx))
		if _, other := openDomains.First(tx, store.K().Str(t.kind)); other == nil {
			lastDomains.Delete(tx, store.K().Str(t.kind))
		}
	}
}

// around gives a type's row after last, or else its first.
func around[R any, P store.Ptr[R]](tx *store.Tx, table store.Table[R, P], kind string, last store.Parts) (store.Parts, *R) {
	for key, row := range table.After(tx, store.K().Str(kind), last) {
		return key, row
	}
	return table.First(tx, store.K().Str(kind))
}

// nextInTurn moves a type's turn on, binds the transaction to the domain that has
// it, and gives the task to hand out there, or nil.
func nextInTurn(tx *store.Tx, kind string) *task {
	last := lastDomains.GetOrZero(tx, store.K().Str(kind))
	key, served := around(tx, openDomains, kind, store.Parts(keyOf(uint64(last.N))))
	if served == nil {
		return nil
	}
	domain := key.Uint()
	tx.Bind(store.Domain(domain))
	lane, _ := around(tx, openLanes, kind, store.Parts(store.K().Str(served.ID)))
	served.ID = lane.Str()
	lastDomains.Put(tx, store.K().Str(kind), &store.Count{N: int64(domain)})
	openDomains.Put(tx, store.K().Str(kind).Uint(domain), served)
	head, _ := queue.First(tx, store.K().Str(kind).Str(served.ID))
	return load(tx, seqOf(head[len(head)-keySize:]))
}

// takeAnywhere is take for a built-in agent. It gives one task at most. The
// seed picks the type to look at first, so that none starves another.
func takeAnywhere(tx *store.Tx, c *ops.Call, in *contracts.ClaimTasks) (fences []uint64) {
	defer tx.Bind(tx.Domain())
	for i := range in.Types {
		if t := nextInTurn(tx, in.Types[(i+int(c.Seed[0]))%len(in.Types)]); t != nil {
			t.holder, t.worker, t.member = c.Caller.Account, in.Worker, in.Member
			t.handOut(tx, c, in.Lease)
			return []uint64{t.fence}
		}
	}
	return nil
}

func claimAnywhere(tx *store.Tx, c *ops.Call, in *contracts.ClaimTasks) *handout {
	fences := takeAnywhere(tx, c, in)
	if len(fences) == 0 {
		for _, kind := range in.Types {
			c.WaitOn = append(c.WaitOn, builtinWaitKey(kind))
		}
	}
	return &handout{fences: fences}
}

// EnterHold binds the transaction to the domain of a built-in agent's task, if
// that is held under the fence.
func EnterHold(tx *store.Tx, fence uint64) bool {
	domain := heldIn.Get(tx, keyOf(fence))
	if domain != nil {
		tx.Bind(store.Domain(domain.N))
	}
	return domain != nil
}

func showClaimedAnywhere(tx *store.Tx, c ops.Call, h *handout) *contracts.Claimed {
	defer tx.Bind(tx.Domain())
	out := &contracts.Claimed{Tasks: []contracts.Task{}}
	for _, fence := range h.fences {
		if EnterHold(tx, fence) {
			c.Caller.Domain = access.Settings(tx).Name
			task, _ := load(tx, seqOf(leases.Get(tx, fence).ID)).show(tx, &c)
			out.Tasks = append(out.Tasks, task)
		}
	}
	return out
}

// AuthorizationUnder gives that of the task which holder holds under a fence.
func AuthorizationUnder(tx *store.Tx, holder string, fence uint64) (contracts.Authorization, error) {
	l := leases.Get(tx, fence)
	if l == nil || l.Holder != holder || l.Kind != leases.OfTask {
		return contracts.Authorization{}, leases.Stale(fence)
	}
	r := requests.Get(tx, store.Key(l.ID))
	return contracts.Authorization{Role: r.role, Learn: r.learn, AllowedTypes: r.allowedTypes}, nil
}

// auditLane checks what the tables of lanes say about a built-in task.
func (t *task) auditLane(tx *store.Tx) error {
	open := t.laneHasWork(tx)
	if open != (openLanes.Get(tx, t.laneKey()) != nil) || open && openDomains.Get(tx, t.domainKey(tx)) == nil {
		return errors.New("its lane is open without work, or closed with it")
	}
	if t.state == claimed && (heldIn.Get(tx, keyOf(t.fence)) == nil || laneLoads.Get(tx, t.laneKey()) == nil) {
		return errors.New("its hold is not counted")
	}
	return nil
}
