package tasks

import (
	"errors"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Tasks of the built-in types queue by their receiver, whatever their type, in
// lanes: see contracts.BuiltinProfile. A lane is open while it has a task ready and
// room for one more holder. A claim goes round the domains that have an open lane,
// and in each round its open lanes, so its cost does not depend on how many there are.
var (
	openLanes   = store.DomainTable[store.Empty](store.OpenLanes)  // by agent and lane
	laneLoads   = store.DomainTable[store.Count](store.LaneLoads)  // by agent and lane, while some are held
	openDomains = store.SwarmTable[store.Ref](store.OpenDomains)   // by agent and domain: the lane served last
	lastDomains = store.SwarmTable[store.Count](store.LastDomains) // by agent, while a domain is open: the one served last
	heldIn      = store.SwarmTable[store.Count](store.HeldIn)      // by fence: the domain
)

func (t *task) agentKey() store.Key { return store.K().Str(string(t.receiver)) }

func (t *task) laneKey() store.Key { return t.agentKey().Str(t.lane) }

// laneQueue is the prefix of a lane in the queue. No request type is empty.
func laneQueue(agent, lane string) store.Key { return store.K().Str("").Str(agent).Str(lane) }

func builtinWaitKey(agent string) store.WaitKey { return store.Swarm.WaitKey(store.OpenDomains, agent) }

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
	_, ready := queue.First(tx, laneQueue(string(t.receiver), t.lane))
	return ready != nil && laneLoads.GetOrZero(tx, t.laneKey()).N < int64(t.receiver.Profile().AtOnce)
}

func (t *task) domainKey(tx *store.Tx) store.Key {
	return t.agentKey().Uint(uint64(tx.Domain()))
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
		tx.WakeOne(builtinWaitKey(string(t.receiver)))
	case wasOpen:
		openLanes.Delete(tx, t.laneKey())
		if _, other := openLanes.First(tx, t.agentKey()); other != nil {
			return
		}
		openDomains.Delete(tx, t.domainKey(tx))
		if _, other := openDomains.First(tx, t.agentKey()); other == nil {
			lastDomains.Delete(tx, t.agentKey())
		}
	}
}

// around gives an agent's row after last, or else its first.
func around[R any, P store.Ptr[R]](tx *store.Tx, table store.Table[R, P], agent string, last store.Parts) (store.Parts, *R) {
	for key, row := range table.After(tx, store.K().Str(agent), last) {
		return key, row
	}
	return table.First(tx, store.K().Str(agent))
}

// nextInTurn moves an agent's turn on, binds the transaction to the domain that has
// it, and gives the task to hand out there, or nil.
func nextInTurn(tx *store.Tx, agent string) *task {
	last := lastDomains.GetOrZero(tx, store.K().Str(agent))
	key, served := around(tx, openDomains, agent, store.Parts(keyOf(uint64(last.N))))
	if served == nil {
		return nil
	}
	domain := key.Uint()
	tx.Bind(store.Domain(domain))
	lane, _ := around(tx, openLanes, agent, store.Parts(store.K().Str(served.ID)))
	served.ID = lane.Str()
	lastDomains.Put(tx, store.K().Str(agent), &store.Count{N: int64(domain)})
	openDomains.Put(tx, store.K().Str(agent).Uint(domain), served)
	head, _ := queue.First(tx, laneQueue(agent, served.ID))
	return load(tx, seqOf(head[len(head)-keySize:]))
}

// takeAnywhere is take for a built-in agent. It gives one task at most, of any
// of the agent's types, since a lane keeps its order across them.
func takeAnywhere(tx *store.Tx, c *ops.Call, in *contracts.ClaimTasks) (fences []uint64) {
	defer tx.Bind(tx.Domain())
	t := nextInTurn(tx, c.Caller.Account)
	if t == nil {
		return nil
	}
	t.holder, t.worker, t.member = c.Caller.Account, in.Worker, in.Member
	t.handOut(tx, c, in.Lease)
	return []uint64{t.fence}
}

func claimAnywhere(tx *store.Tx, c *ops.Call, in *contracts.ClaimTasks) *handout {
	fences := takeAnywhere(tx, c, in)
	if len(fences) == 0 {
		c.WaitOn = append(c.WaitOn, builtinWaitKey(c.Caller.Account))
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
