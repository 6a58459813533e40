package tasks

import (
	"cmp"
	"crypto/sha256"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/events"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Order is a task that a higher area submits on an account's behalf.
type Order struct {
	// Account is the requester. Its current role must allow Needs.
	Account string
	Needs   contracts.Permission
	// Task is checked already. Its CauseRef, if any, makes it an ordinary child.
	Task contracts.SubmitTask
	// Verdict is the one that the payload got in the call that stored it.
	Verdict ops.Verdict
	// BySwarm lifts the rule on who may send a built-in type.
	BySwarm bool
	// Trigger is set if an event sets the task off.
	Trigger *Trigger
	// Schedule is set if a fire does. It will hear of the task: see RunSeen.
	Schedule string
}

// Trigger is an event, and the subscription that it matched.
type Trigger struct {
	Subscription, SubscriptionID string
	Seq                          uint64
	EventType                    string
	// Cause is the id of the task that led to the event, if any. The new task is one
	// level below it, and shares neither its deadline nor its fate.
	Cause string
	// DataTypes is the event's label, which the task takes on.
	DataTypes contracts.DataTypes

	// Of an event that is for a built-in agent, and matched no subscription.
	receiver contracts.BuiltinAgent
	payload  []byte
	awaited  bool
}

// Submitter submits orders under a domain's limit of unfinished tasks.
type Submitter int64

// Submit queues a task in the transaction's domain and gives its id. After an
// error the caller must undo its writes, by failing too or with tx.Try.
func (s Submitter) Submit(tx *store.Tx, o Order) (string, error) {
	caller, err := access.ActAs(tx, o.Account)
	if err != nil {
		return "", err
	}
	if !caller.May(o.Needs) {
		return "", contracts.ErrDenied.Errorf("the task would run as %q, whose role is now %s: have an admin take it over", o.Account, caller.Role)
	}
	may := MaySubmit
	if o.Schedule != "" {
		may = MayFire
	}
	if err := may(&caller, o.Task.RequestType); err != nil && !o.BySwarm {
		return "", err
	}
	if o.Trigger != nil && !events.Sees(tx, &caller, o.Trigger.EventType) {
		return "", contracts.ErrDenied.Errorf("%q may not see events of the type %q: have an admin who may take the subscription over", o.Account, o.Trigger.EventType)
	}
	o.Task.FormatVersion, o.Task.MaxAttempts = cmp.Or(o.Task.FormatVersion, 1), cmp.Or(o.Task.MaxAttempts, contracts.DefaultMaxAttempts)
	call := &ops.Call{Caller: caller, Seed: orderSeed(tx), Verdict: o.Verdict, OnBehalf: true}
	made, err := capacity(s).add(tx, call, &o.Task, o.Trigger)
	if call.Unchecked {
		return "", contracts.ErrConflict.Errorf("the type %q got a schema after this payload was stored: store it again, so that it is checked", o.Task.RequestType)
	} else if err != nil {
		return "", err
	}
	t := load(tx, made.seq)
	if o.Schedule != "" {
		t.schedule, t.requestSize = o.Schedule, t.requestSize+ops.TextSize("schedule", o.Schedule)
		t.save(tx)
	}
	return t.id, nil
}

// orderSeed stands in for the proposer's randomness, which a timer or a reaction
// lacks. Ids need only differ.
func orderSeed(tx *store.Tx) [16]byte {
	seed := sha256.Sum256(store.K().Uint(uint64(tx.Domain())).Int(tx.Now).Uint(tallies.GetOrZero(tx, nil).lastSeq))
	return [16]byte(seed[:])
}

// place gives a new task its sort, and its place among the others.
func (t *task) place(tx *store.Tx, c *ops.Call, causeRef string, r *request, by *Trigger) error {
	sort, builtin := contracts.LookupBuiltinRequest(t.kind)
	if t.builtin, t.silent, t.housekeeping = builtin, sort.Silent, sort.Housekeeping; by == nil {
		return t.joinParent(tx, c, causeRef)
	}
	t.origin, r.sessionID = by.SubscriptionID, by.SubscriptionID
	r.subscription, r.eventSeq, r.eventType, r.label = by.Subscription, by.Seq, by.EventType, by.DataTypes
	cause := lookUp(tx, by.Cause)
	t.answersEdge = by.EventType == contracts.EdgeObserved || cause != nil && cause.answersEdge
	return t.follow(tx, cause, t.silent && !t.housekeeping || by.awaited)
}

// follow places a triggered task below its cause. The first in a chain starts a
// family of its own, so that a long-running task may publish any number of
// events; later ones join that family, which bounds loops that branch. No limit
// holds back a webhook's delivery, which sets nothing off, or an upload's reading.
func (t *task) follow(tx *store.Tx, cause *task, unlimited bool) error {
	if t.above = 1; cause != nil {
		t.cause, t.above = cause.id, cause.depth()+1
	}
	switch {
	case unlimited:
		return nil
	case cause == nil || cause.above == 0:
		return t.checkDepth(access.Settings(tx))
	}
	t.ancestors, t.above = cause.lineage(), cause.above
	t.detached = len(t.ancestors)
	return t.joinFamily(tx, cause)
}
