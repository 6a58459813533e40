package knowledge

import (
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// edit is one change to an item, from its reading to its records.
type edit struct {
	*item
	tx            *store.Tx
	by            string // empty for a vote
	task, traceID string
	dispute       *conflict // the item's, or nil

	was         side // the one that it showed; zero for a new item
	wasDisputed bool
	replaced    bool // it started afresh, so even the same value is a new version
}

func begin(tx *store.Tx, it *item, by, task, traceID string) *edit {
	e := &edit{item: it, tx: tx, by: by, task: task, traceID: traceID, wasDisputed: it.disputed}
	if s := it.current(); s != nil {
		e.was = *s
		e.was.supporters = nil
	}
	if it.conflict != 0 {
		e.dispute = conflicts.Get(tx, seqKey(it.conflict))
	}
	return e
}

func (a *area) begin(tx *store.Tx, c *ops.Call, it *item) *edit {
	task, traceID := a.causeOf(tx, c, "")
	return begin(tx, it, actor(&c.Caller), task, traceID)
}

// replace leaves the item with one side. Its conflict keeps the sides that it had.
func (e *edit) replace(s side) {
	if c := e.dispute; c != nil {
		c.withdraw(e.tx)
		c.sides, c.shown = slices.Clone(e.sides), e.shown
		c.save(e.tx)
	}
	s.overruled, s.challenges = false, false
	e.sides, e.shown, e.replaced = []side{s}, s.hash, true
	e.dispute, e.conflict, e.disputed, e.picked = nil, 0, false, false
}

func (e *edit) seal() ledger.Seal { return ledger.Seal{DataTypes: e.label, Seed: e.seed} }

// setTier records each change of tier, also that of a side which is not shown.
func (e *edit) setTier(s *side, to contracts.Tier, what contracts.Change, reason string) {
	e.seal().Append(e.tx, contracts.LedgerKnowledgeTransition, e.by, e.key, ops.Object{}.Text("change", string(what)).Number("version", int64(e.version)).
		Text("value_hash", s.hash).Text("from", string(s.tier)).Text("to", string(to)).TextIfAny("reason", reason))
	if s.tier = to; to == contracts.TierRejected {
		rejections.Put(e.tx, under(e.key).Tail(s.hash), &store.Empty{})
	} else {
		rejections.Delete(e.tx, under(e.key).Tail(s.hash))
	}
}

// commit runs the rules, stores the item, and puts the change on record. Of the
// change it needs only what was done, to which side, and why.
func (e *edit) commit(ch change) {
	if e.dispute != nil {
		e.settle(e.weigh(e.dispute.ruling()), ch.what == contracts.ChangeChallenged)
	}
	now := e.current()
	newVersion := e.replaced || now.hash != e.was.hash
	if newVersion {
		e.nextVersion(ch)
	}
	if now.tier != e.was.tier {
		byTier.Delete(e.tx, tierKey(e.was.tier, e.key))
		byTier.Put(e.tx, tierKey(now.tier, e.key), &store.Empty{})
	}
	e.changes++
	e.updatedAt = e.tx.Now
	items.Put(e.tx, keyOf(e.key), e.item)
	e.remember(ch)
	if newVersion || now.tier != e.was.tier || e.disputed != e.wasDisputed {
		e.publish(contracts.EventKnowledgeChanged, e.key, ops.Object{}.Text("key", e.key).Number("version", int64(e.version)).Text("tier", string(now.tier)).
			Text("value_hash", now.hash).Bool("disputed", e.disputed).Text("change", string(ch.what)))
	}
}

func (e *edit) nextVersion(ch change) {
	if e.version > 0 {
		versions.Put(e.tx, under(e.key).Uint(e.version), &e.was)
	} else {
		e.version = floor(e.tx)
	}
	e.version++
	e.seal().Append(e.tx, contracts.LedgerKnowledgeTransition, e.by, e.key, ops.Object{}.Text("change", string(ch.what)).Number("version", int64(e.version)).
		Text("value_hash", e.shown).TextIfAny("previous_hash", e.was.hash).TextIfAny("from", string(e.was.tier)).Text("to", string(e.current().tier)).
		TextIfAny("reason", ch.reason))
}

func (e *edit) publish(kind *contracts.EventType, subject string, payload ops.Object) {
	e.tx.Emit(store.Event{Type: kind.Name(), Subject: subject, Principal: e.by, TraceID: e.traceID, CauseRef: e.task, Task: e.task, Payload: payload.String(), DataTypes: e.label})
}
