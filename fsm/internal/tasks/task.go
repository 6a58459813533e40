// Package tasks keeps tasks through their whole life, from submit to retention.
//
// A task has a number in its domain, which is its order of submission. Its
// small record is rewritten at each step; its payloads are written once, in
// rows of their own. Every change of state goes through task.move, which keeps
// the queue, the indexes, the counts and the timers in step with the record.
//
// The package makes no compatibility promise.
package tasks

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Register adds the area's operations. A domain may have maxUnfinished tasks
// that are not finished.
func Register(r *ops.Registry, maxUnfinished int64) {
	limit := capacity(maxUnfinished)
	ops.Write(r, contracts.TaskSubmit, limit.submit, showSubmitted)
	ops.Write(r, contracts.TaskClaim, claim, showClaimed)
	ops.Write(r, contracts.TaskComplete, complete, showCompleted)
	ops.Write(r, contracts.TaskCancel, cancel, showOne[contracts.CancelTask])
	ops.Write(r, contracts.TaskRetry, limit.retry, showOne[contracts.RetryTask])
	ops.Write(r, contracts.ChoiceAnswer, answerChoice, showOne[contracts.AnswerChoice])
	ops.Write(r, contracts.TaskBid, placeBid, showBid)
	ops.Read(r, contracts.TaskBiddable, biddable)
	ops.Ask(r, contracts.TaskSubmit, askSubmit)
	ops.Ask(r, contracts.TaskComplete, askComplete)
	ops.Read(r, contracts.TaskGet, get)
	ops.Read(r, contracts.TaskList, list)
	ops.Read(r, contracts.TaskCount, count)
	ops.Read(r, contracts.ChoiceList, listChoices)
	limit.registerErrands(r)
	limit.registerQuestions(r)
}

// state is stored, and is part of keys. Zero is no task at all.
type state uint8

const (
	queued state = iota + 1
	claimed
	waiting
	done
	canceled
	bidding
)

var stateNames = [...]contracts.TaskState{
	queued: contracts.TaskQueued, claimed: contracts.TaskClaimed, waiting: contracts.TaskWaiting,
	done: contracts.TaskDone, canceled: contracts.TaskCanceled, bidding: contracts.TaskBidding,
}

func (s state) finished() bool   { return s == done || s == canceled }
func (s state) unfinished() bool { return s != 0 && !s.finished() }

var tasks = store.DomainTable[task](store.Tasks) // by number

type task struct {
	seq uint64 // from the key

	id, kind    string
	state       state
	requester   string
	traceID     string
	priority    int
	attempt     int
	maxAttempts int

	holder, worker, member string
	fence                  uint64

	notBefore, deadline, finishedAt int64
	// A queued task is blocked by dependencies, or else delayed by a timer, or
	// else in the queue.
	blockers int
	delayed  bool

	status      contracts.ResultStatus // empty if it has no result
	lastFailure string
	setbacks    []setback
	dedupKey    string
	duplicates  int
	completions []uint64 // the latest fences under which it was completed

	cause string
	// ancestors is the keys of its root and of each task down to its parent.
	ancestors                  string
	earlier                    uint64 // the task that joined its family before it, if that is not the root
	hasChildren, hasDependents bool
	named                      bool // by its submitter
	// above is the depth of its root, which is not zero if an event set that off.
	// Canceling the tasks in the first detached bytes of ancestors spares it.
	above, detached int

	origin          string // the id of the subscription that made it
	schedule        string // the schedule whose fire made it
	builtin, silent bool
	negotiated      bool   // it has a deal
	paced           bool   // its deadline is a question's default one
	heldUnder       uint64 // its row in heldIn

	// Of a built-in task.
	receiver     contracts.BuiltinAgent
	lane         string
	housekeeping bool

	labelled bool // its request has a label

	delegate    string // the account that last claimed it, if it is a child
	answersEdge bool   // an edge.observed set it off, or a task that led to it

	// The sizes of its other rows as JSON, so that a claim need not read them.
	// Zero means that there is no such row.
	requestSize, progressSize, answersSize int
}

func (t *task) Fields(c *store.Codec) {
	store.String(c, 1, &t.id)
	store.String(c, 2, &t.kind)
	store.Uint(c, 3, &t.state)
	store.String(c, 4, &t.requester)
	store.String(c, 5, &t.traceID)
	store.Int(c, 6, &t.priority)
	store.Int(c, 7, &t.attempt)
	store.Int(c, 8, &t.maxAttempts)
	store.String(c, 9, &t.holder)
	store.String(c, 10, &t.worker)
	store.String(c, 11, &t.member)
	store.Uint(c, 12, &t.fence)
	store.Int(c, 13, &t.notBefore)
	store.Int(c, 14, &t.deadline)
	store.Int(c, 15, &t.finishedAt)
	store.Int(c, 16, &t.blockers)
	store.Bool(c, 17, &t.delayed)
	store.String(c, 18, &t.status)
	store.String(c, 19, &t.lastFailure)
	store.String(c, 20, &t.dedupKey)
	store.Int(c, 21, &t.duplicates)
	store.Uints(c, 22, &t.completions)
	store.String(c, 23, &t.cause)
	store.String(c, 24, &t.ancestors)
	store.Bool(c, 25, &t.hasChildren)
	store.Bool(c, 26, &t.hasDependents)
	store.Bool(c, 27, &t.named)
	store.Int(c, 28, &t.requestSize)
	store.Int(c, 29, &t.progressSize)
	store.Int(c, 30, &t.answersSize)
	store.Int(c, 40, &t.above)
	store.Int(c, 41, &t.detached)
	store.String(c, 42, &t.origin)
	store.Bool(c, 43, &t.builtin)
	store.Bool(c, 44, &t.silent)
	store.Uint(c, 45, &t.heldUnder)
	store.String(c, 46, &t.delegate)
	store.Bool(c, 47, &t.answersEdge)
	store.String(c, 50, &t.schedule)
	store.Bool(c, 60, &t.negotiated)
	store.Bool(c, 70, &t.labelled)
	store.String(c, 71, &t.receiver)
	store.String(c, 72, &t.lane)
	store.Bool(c, 73, &t.housekeeping)
	store.Bool(c, 80, &t.paced)
	store.Uint(c, 81, &t.earlier)
	store.List(c, 82, &t.setbacks)
}

// number is a record that points at a task.
type number struct{ seq uint64 }

func (n *number) Fields(c *store.Codec) { store.Uint(c, 1, &n.seq) }

const keySize = 8

func keyOf(seq uint64) store.Key { return store.K().Uint(seq) }

// seqOf reads a task's key, which is also its id for leases and timers.
func seqOf[S ~string](key S) uint64 {
	parts := store.Parts(key)
	return parts.Uint()
}

func load(tx *store.Tx, seq uint64) *task {
	t := tasks.Get(tx, keyOf(seq))
	if t != nil {
		t.seq = seq
	}
	return t
}

func (t *task) save(tx *store.Tx) { tasks.Put(tx, keyOf(t.seq), t) }

func (t *task) emit(tx *store.Tx, eventType, principal string) {
	if t.silent {
		return
	}
	e := store.Event{Type: eventType, Subject: t.id, Principal: principal, TraceID: t.traceID, CauseRef: t.cause, Task: t.id}
	if contracts.LookupEventType(eventType) != nil {
		e.Payload = ops.Object{}.Text("request_id", t.id).Text("request_type", t.kind).TextIfAny("result_status", string(t.status)).String()
		if t.labelled {
			e.DataTypes = requests.Get(tx, keyOf(t.seq)).label
		}
	}
	tx.Emit(e)
}
