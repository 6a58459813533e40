package knowledge

import (
	"cmp"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

var (
	conflicts = store.DomainTable[conflict](store.Conflicts) // by seq
	// conflictIndex is by key, status and seq. Either of the first two may be anything.
	conflictIndex = store.DomainTable[store.Empty](store.ConflictIndex)
	conflictTally = store.DomainTable[tally](store.ConflictCount) // one row
)

type tally struct{ last, open int64 }

func (y *tally) Fields(c *store.Codec) {
	store.Int(c, 1, &y.last)
	store.Int(c, 2, &y.open)
}

// CountOpenConflicts counts the domain's conflicts that are not resolved.
func CountOpenConflicts(tx *store.Tx) int64 { return conflictTally.GetOrZero(tx, nil).open }

func countOpen(tx *store.Tx, by int64) {
	if by != 0 {
		y := conflictTally.Get(tx, nil)
		y.open += by
		conflictTally.Put(tx, nil, y)
	}
}

const anything = ""

// sidesOnRecord keeps ledger entries small, which stay for ever.
const sidesOnRecord = 4

// conflict lasts from an item's second side until the item is updated or
// reverted. In between it opens and closes as support changes.
type conflict struct {
	seq        uint64
	id, key    string
	status     contracts.ConflictStatus
	rule       contracts.ConflictRule
	reason     string
	winner     string
	openedAt   int64
	resolvedAt int64
	resolvedBy string

	// The last pick, by an admin's name or a proposal's id. It holds again when a challenge ends.
	pickedHash, pickedBy, pickedReason string
	pickedRule                         contracts.ConflictRule

	// The last vote.
	proposal     string
	motion       string   // the side that it is on
	ballot       []string // the sides that the voters were told of
	motionReason string
	outcome      contracts.Outcome
	closure      contracts.Closure

	// What the item had when it moved on. Until then the item has it.
	sides []side
	shown string

	label []string // the item's, when it opened
}

func (c *conflict) Fields(f *store.Codec) {
	store.Uint(f, 1, &c.seq)
	store.String(f, 2, &c.id)
	store.String(f, 3, &c.key)
	store.String(f, 4, &c.status)
	store.String(f, 5, &c.rule)
	store.String(f, 6, &c.reason)
	store.String(f, 7, &c.winner)
	store.Int(f, 8, &c.openedAt)
	store.Int(f, 9, &c.resolvedAt)
	store.String(f, 10, &c.resolvedBy)
	store.String(f, 11, &c.pickedHash)
	store.String(f, 12, &c.pickedBy)
	store.String(f, 13, &c.pickedReason)
	store.String(f, 14, &c.pickedRule)
	store.String(f, 15, &c.proposal)
	store.String(f, 16, &c.motion)
	store.Strings(f, 17, &c.ballot)
	store.String(f, 18, &c.motionReason)
	store.String(f, 19, &c.outcome)
	store.String(f, 20, &c.closure)
	store.List(f, 21, &c.sides)
	store.String(f, 22, &c.shown)
	store.Strings(f, 23, &c.label)
}

func seqKey(seq uint64) store.Key { return store.K().Uint(seq) }

func indexKey(key string, status contracts.ConflictStatus) store.Key {
	return under(key).Str(string(status))
}

func lookUpConflict(tx *store.Tx, id string) *conflict {
	if seq, err := ops.NumberIn(id); err == nil {
		if c := conflicts.Get(tx, seqKey(seq)); c != nil && c.id == id {
			return c
		}
	}
	return nil
}

func findConflict(tx *store.Tx, call *ops.Call, id string) (*conflict, error) {
	if c := lookUpConflict(tx, id); c != nil && call.Caller.Sees(c.label) {
		return c, nil
	}
	return nil, contracts.ErrNotFound.Errorf("this domain has no conflict %q: check the id against conflict.list", id)
}

func (c *conflict) superseded() bool { return len(c.sides) > 0 }

func (c *conflict) ruling() verdict { return verdict{c.pickedHash, c.pickedRule, c.pickedReason} }

func (c *conflict) waitKey(tx *store.Tx) store.WaitKey {
	return tx.Domain().WaitKey(store.Conflicts, c.id)
}

func (c *conflict) save(tx *store.Tx) {
	conflicts.Put(tx, seqKey(c.seq), c)
	tx.WakeAll(c.waitKey(tx))
}

// openConflict gives the item a conflict, which has no status until it is settled.
func (e *edit) openConflict(seed [16]byte) {
	y := conflictTally.GetOrZero(e.tx, nil)
	y.last++
	conflictTally.Put(e.tx, nil, y)
	e.conflict = uint64(y.last)
	e.dispute = &conflict{seq: e.conflict, id: ops.NumberedID(e.conflict, seed), key: e.key, openedAt: e.tx.Now, label: e.label}
	conflictIndex.Put(e.tx, indexKey(e.key, anything).Uint(e.conflict), &store.Empty{})
	conflictIndex.Put(e.tx, indexKey(anything, anything).Uint(e.conflict), &store.Empty{})
}

// settle makes the item and its conflict follow a verdict.
func (e *edit) settle(v verdict, news bool) {
	e.shown, e.disputed = v.shown, v.rule == ""
	e.dispute.decide(e, v, news)
	e.dispute.save(e.tx)
}

// decide takes a verdict. That goes on record if it has another status, rule or
// winner than the last one, or is news anyway: a wider lead alone is not.
func (c *conflict) decide(e *edit, v verdict, news bool) {
	status, winner := contracts.ConflictResolved, v.shown
	if v.rule == "" {
		status, winner = contracts.ConflictOpen, ""
	}
	if c.reason = v.reason; !news && status == c.status && v.rule == c.rule && winner == c.winner {
		return
	}
	payload := func() ops.Object {
		return ops.Object{}.Text("id", c.id).Text("key", c.key).Text("status", string(status))
	}
	if c.status == "" || status == contracts.ConflictOpen && c.status != status {
		e.publish(contracts.EventConflictOpened, c.id, payload())
	}
	c.setStatus(e.tx, status)
	c.rule, c.winner, c.resolvedAt, c.resolvedBy = v.rule, winner, 0, ""
	detail := ops.Object{}.Text("id", c.id).Text("reason", v.reason).JSON("sides", summary(ranked(e.sides, v.shown)[:min(len(e.sides), sidesOnRecord)]))
	if status == contracts.ConflictOpen {
		e.seal().Append(e.tx, contracts.LedgerConflictOpened, e.by, c.key, detail)
		return
	}
	switch c.resolvedAt = e.tx.Now; v.rule {
	case contracts.ByAdmin:
		c.resolvedBy = c.pickedBy
	case contracts.ByRevert:
		c.resolvedBy = e.by
	case contracts.ByVote:
		detail = detail.Text("proposal_id", c.pickedBy)
	}
	c.resolvedBy = cmp.Or(c.resolvedBy, contracts.SystemAccount)
	// An earlier pick that holds again is not that admin's doing now.
	actor := ""
	if c.resolvedBy == e.by {
		actor = e.by
	}
	e.seal().Append(e.tx, contracts.LedgerConflictResolved, actor, c.key, detail.Text("rule", string(v.rule)).Text("winner", winner))
	e.publish(contracts.EventConflictResolved, c.id, payload().Text("rule", string(v.rule)).Text("winner", winner))
}

func (c *conflict) setStatus(tx *store.Tx, status contracts.ConflictStatus) {
	for _, key := range []string{anything, c.key} {
		if c.status != "" {
			conflictIndex.Delete(tx, indexKey(key, c.status).Uint(c.seq))
		}
		conflictIndex.Put(tx, indexKey(key, status).Uint(c.seq), &store.Empty{})
	}
	if c.status == contracts.ConflictOpen {
		countOpen(tx, -1)
	}
	if c.status = status; status == contracts.ConflictOpen {
		countOpen(tx, 1)
	}
}

// summary is what the rules weigh, as a JSON list without a value.
func summary(sides []side) string {
	var objects []string
	for _, s := range sides {
		objects = append(objects, s.summary().String())
	}
	return "[" + strings.Join(objects, ",") + "]"
}

func (s *side) summary() ops.Object {
	return ops.Object{}.Text("value_hash", s.hash).Text("tier", string(s.tier)).Number("supporters", int64(len(s.supporters))).Number("evidence", int64(len(s.evidence)))
}
