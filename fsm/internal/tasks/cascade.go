package tasks

import (
	"fmt"

	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// cascades has the finished tasks whose descendants or dependents have not all
// been dealt with, by number. A row says all that is needed, because its task
// may be removed first.
var cascades = store.DomainTable[cascade](store.TaskCascades)

type cascade struct {
	id      string
	failure string // for its dependents, or empty if they may run
	lineage string // if its descendants are to be canceled
}

func (j *cascade) Fields(c *store.Codec) {
	store.String(c, 1, &j.id)
	store.String(c, 2, &j.failure)
	store.String(c, 3, &j.lineage)
}

// startCascade notes what follows from the task's end, if anything does.
func (t *task) startCascade(tx *store.Tx, cancelDescendants bool) bool {
	cancelDescendants = cancelDescendants && t.hasChildren
	if !cancelDescendants && !t.hasDependents {
		return false
	}
	job := &cascade{id: t.id, failure: t.failure()}
	if cancelDescendants {
		job.lineage = t.reach()
	}
	cascades.Insert(tx, keyOf(t.seq), job)
	return true
}

// runCascades works until the command is busy, and leaves the rest to a timer.
// The oldest task goes first, so a descendant is canceled before a canceled
// sibling can make it fail.
func runCascades(tx *store.Tx) {
	for {
		key, job := cascades.First(tx, nil)
		if job == nil {
			return
		}
		if tx.Busy() {
			timers.Timer{Due: tx.Now, Kind: timers.TaskCascade}.Set(tx)
			return
		}
		if !job.cancelDescendant(tx) && !settleDependent(tx, seqOf(key), job.failure) {
			cascades.Delete(tx, store.Key(key))
		}
	}
}

// Cascade is the callback of timers.TaskCascade.
func Cascade(tx *store.Tx, _ string) { runCascades(tx) }

func (j *cascade) cancelDescendant(tx *store.Tx) bool {
	if j.lineage == "" {
		return false
	}
	rest, row := descendants.First(tx, store.Key(j.lineage))
	if row == nil {
		return false
	}
	t := load(tx, seqOf(rest[len(rest)-keySize:]))
	t.cancel(tx, "", fmt.Sprintf("its ancestor %q was canceled", j.id))
	t.startCascade(tx, false)
	return true
}
