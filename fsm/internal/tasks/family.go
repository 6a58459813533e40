package tasks

import (
	"cmp"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

var (
	// descendants has each unfinished task that has a parent, by its reach. So
	// one prefix finds all below a task, even if those in between are gone.
	descendants = store.DomainTable[store.Empty](store.TaskDescendants)
	// families is by the root's number, and lasts while any of its tasks is kept.
	families = store.DomainTable[family](store.TaskFamilies)
)

type family struct {
	descendants, kept int
	latest            uint64 // the task that joined last
}

func (f *family) Fields(c *store.Codec) {
	store.Int(c, 1, &f.descendants)
	store.Int(c, 2, &f.kept)
	store.Uint(c, 3, &f.latest)
}

func (t *task) lineage() string { return t.ancestors + string(keyOf(t.seq)) }

// reach is the part of the lineage through which a cancellation comes down.
func (t *task) reach() string { return t.lineage()[t.detached:] }

func (t *task) depth() int { return t.above + len(t.ancestors)/keySize }

func (t *task) familyKey() store.Key { return store.Key(t.lineage()[:keySize]) }

func findParent(tx *store.Tx, c *ops.Call, causeRef string) (*task, error) {
	if causeRef != "" {
		return find(tx, c, "cause_ref", causeRef)
	}
	if c.Fence != 0 {
		if l := leases.Get(tx, c.Fence); l.Kind == leases.OfTask {
			return load(tx, seqOf(l.ID)), nil
		}
	}
	return nil, nil
}

// Cause gives the id and trace of the task that causeRef names, or else of the
// one that the call's fence holds, or nothing. Of the two it gives the id of the
// deeper, so that naming a cause does not take a worker out of its depth.
func Cause(tx *store.Tx, c *ops.Call, causeRef string) (id, traceID string) {
	t, _ := findParent(tx, c, causeRef) // an event's cause need not be a task
	if causeRef != "" {
		if held, _ := findParent(tx, c, ""); held != nil && (c.Caller.Builtin || t == nil || held.depth() > t.depth()) {
			return held.id, cmp.Or(t, held).traceID
		}
	}
	if t == nil {
		return "", ""
	}
	return t.id, t.traceID
}

// joinParent makes a new task a child, if its cause or the call's fence names a parent.
func (t *task) joinParent(tx *store.Tx, c *ops.Call, causeRef string) error {
	parent, err := findParent(tx, c, causeRef)
	if parent == nil {
		return err
	}
	if parent.state == canceled {
		return contracts.ErrConflict.Errorf("the parent task %q was canceled: stop that work, or retry it first", parent.id)
	}
	t.cause, t.ancestors, t.traceID = parent.id, parent.lineage(), cmp.Or(t.traceID, parent.traceID)
	if parent.deadline != 0 && (t.deadline == 0 || t.deadline > parent.deadline) {
		t.deadline = parent.deadline
	}
	t.above, t.detached, t.answersEdge = parent.above, parent.detached, parent.answersEdge
	return t.joinFamily(tx, parent)
}

func (t *task) checkDepth(limits contracts.Domain) error {
	if t.depth() <= limits.MaxDepth {
		return nil
	}
	return contracts.ErrDelegationLimit.Errorf(
		"the task would be at depth %d, and the domain allows %d: do the work in place, or have an admin raise max_depth", t.depth(), limits.MaxDepth)
}

func (t *task) joinFamily(tx *store.Tx, parent *task) error {
	limits := access.Settings(tx)
	if err := t.checkDepth(limits); err != nil {
		return err
	}
	f := families.GetOrZero(tx, t.familyKey())
	if f.descendants >= limits.MaxDescendants {
		return contracts.ErrDelegationLimit.Errorf(
			"the root of %q has the %d descendants that the domain allows: delegate less, or have an admin raise max_descendants", parent.id, limits.MaxDescendants)
	}
	// A new family starts with its root.
	families.Put(tx, t.familyKey(), &family{f.descendants + 1, max(f.kept, 1) + 1, t.seq})
	t.earlier = f.latest
	if !parent.hasChildren {
		parent.hasChildren = true
		parent.save(tx)
	}
	return nil
}

func (t *task) leaveFamily(tx *store.Tx) {
	if t.ancestors == "" && !t.hasChildren {
		return
	}
	f := families.Get(tx, t.familyKey())
	if f.kept--; f.kept == 0 {
		families.Delete(tx, t.familyKey())
	} else {
		families.Put(tx, t.familyKey(), f)
	}
}
