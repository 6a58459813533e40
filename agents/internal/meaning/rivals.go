package meaning

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// tellApart leaves two concepts without a name in common.
func (w *work) tellApart(ctx context.Context, e entry, c contracts.ConceptChange) error {
	if c.Other == "" {
		return w.splitRival(ctx, e, c)
	}
	rest := book{}
	for key, other := range w.book {
		if key != e.Key {
			rest[key] = other
		}
	}
	other, err := rest.find(c.Other, "")
	if err != nil {
		return err
	}
	says := withoutNames(other.Says, append(e.Says.Names(), c.NewName))
	says.Name = cmp.Or(tidy(c.NewName), says.Name)
	switch {
	case hasName(e.Says.Names(), says.Name):
		return refuse("both would still be called %q: give new_name for %s", says.Name, other.Key)
	case same(says, other.Says) && w.job.Attempt == 1:
		return refuse("%s and %s have no name in common: there is nothing to tell apart", e.Key, other.Key)
	case slices.ContainsFunc(w.book.called(says.Name, says.Table), func(third entry) bool { return third.Key != other.Key }):
		return refuse("%q has a concept %q already: give another new_name", says.Table, says.Name)
	}
	w.put(e, c.Reason)
	return w.edit(ctx, other, says, c.Reason)
}

// splitRival makes the strongest rival meaning a concept of its own.
func (w *work) splitRival(ctx context.Context, e entry, c contracts.ConceptChange) error {
	conflict, err := w.conflictOf(ctx, e)
	if err != nil {
		return err
	}
	taken := len(w.book.called(c.NewName, e.Says.Table)) > 0
	i := slices.IndexFunc(conflict.Sides, func(s contracts.Side) bool {
		return s.ValueHash != e.ValueHash && s.Tier != contracts.TierStale && s.Tier != contracts.TierRejected && conceptIn(s.Value).Name != ""
	})
	switch {
	case taken && w.job.Attempt > 1:
		return nil
	case i < 0:
		return refuse("%q has no rival meaning: give other, the concept to tell it from", e.Says.Name)
	case taken:
		return refuse("%q has a concept %q already: give another new_name", e.Says.Table, c.NewName)
	}
	side := conflict.Sides[i]
	says := conceptIn(side.Value)
	says.Name, says.Synonyms = tidy(c.NewName), nil
	said := saying{evidence: contracts.ConceptEvidence{Source: contracts.SourceOpinion, Said: brief(says.Means), By: w.person(), Reason: c.Reason}}
	if err := w.settle(ctx, said, says); err != nil {
		return err
	}
	// It was not wrong, so it is stale, which costs its supporters nothing.
	writes.Add(&w.batch, contracts.KnowledgeTransition, contracts.TransitionKnowledge{
		Key: e.Key, Version: e.Version, To: contracts.TierStale, Side: writes.Encode(side.ValueHash), Reason: cmp.Or(c.Reason, "it has a name of its own now"),
	})
	w.put(e, c.Reason)
	return nil
}

func (w *work) resolveConflict(ctx context.Context) error {
	f := fieldsOf(w.job.Request.RequestPayload).named().also("pick", "winner choice means")
	in, err := read(contracts.ConceptResolve, f, `{"name": "revenue", "pick": "price times quantity"}`)
	if err != nil {
		return err
	}
	e, err := w.book.find(in.Name, in.Table)
	if err != nil {
		return err
	}
	conflict, err := w.conflictOf(ctx, e)
	if err != nil {
		return err
	}
	side, err := pick(e, conflict.Sides, in.Pick)
	if err != nil {
		return err
	}
	if err := w.admit(ctx, e, side.Value); err != nil {
		return err
	}
	writes.AddOnce(&w.batch, contracts.ConflictResolve, contracts.ResolveConflict{ID: conflict.ID, Pick: writes.Encode(side.ValueHash), Reason: in.Reason})
	return w.conclude(ctx, w.announce)
}

func pick(e entry, sides []contracts.Side, given json.RawMessage) (contracts.Side, error) {
	const leastDigits = 8
	var text string
	_ = json.Unmarshal(given, &text) // what is not a text is a side's value
	var offered []string
	var found []contracts.Side
	for _, side := range sides {
		c := conceptIn(side.Value)
		offered = append(offered, c.Means+" ("+side.ValueHash[:leastDigits]+")")
		if len(text) >= leastDigits && strings.HasPrefix(side.ValueHash, text) || c.Name != "" && (strings.EqualFold(tidy(text), c.Means) || same(c, conceptIn(given))) {
			found = append(found, side)
		}
	}
	switch {
	case len(sides) == 0:
		return contracts.Side{}, refuse(`%q has no rival meanings: "moot concept define" changes the one that it has`, e.Says.Name)
	case len(found) != 1:
		return contracts.Side{}, refuse("pick fits %d of the meanings of %q: give the words or the hash of one of %s", len(found), e.Says.Name, strings.Join(offered, "; "))
	}
	return found[0], nil
}

// admit checks a value that the swarm is to bring in by itself.
func (w *work) admit(ctx context.Context, e entry, value json.RawMessage) error {
	if e.Says = conceptIn(value); e.Says.Name == "" {
		return refuse("that value of %s is no concept: take another", e.Key)
	}
	w.put(e, "")
	return w.verify(ctx, e.Key)
}

func (w *work) revert(ctx context.Context) error {
	f := fieldsOf(w.job.Request.RequestPayload).named()
	// As in knowledge.revert, version beside to is the one that the caller has seen.
	var seen uint64
	if f["to"] != nil && json.Unmarshal(f["version"], &seen) == nil {
		delete(f, "version")
	}
	in, err := read(contracts.ConceptRevert, f.also("version", "to to_version"), `{"target": "A7", "name": "revenue", "version": 1}`)
	if err != nil {
		return err
	}
	// A value that is no concept must not keep its item from being reverted.
	e, known := w.book[in.Name]
	if !known {
		if e, err = w.book.find(in.Name, in.Table); err != nil {
			return err
		}
	}
	version := cmp.Or(in.Version, e.Version-1)
	old, err := w.valueAt(ctx, e, version)
	if err != nil {
		return err
	}
	if err := w.admit(ctx, e, old); err != nil {
		return err
	}
	writes.AddOnce(&w.batch, contracts.KnowledgeRevert, contracts.RevertKnowledge{Key: e.Key, Version: cmp.Or(seen, e.Version), To: version, Reason: in.Reason})
	return w.conclude(ctx, w.announce)
}

func (w *work) valueAt(ctx context.Context, e entry, version uint64) (json.RawMessage, error) {
	if version == 0 || version >= e.Version {
		return nil, refuse(`%s is at version %d, and that is no earlier one: "moot concept get" has its history`, e.Key, e.Version)
	}
	for change, err := range client.All(ctx, w.client, contracts.KnowledgeHistory, contracts.ListKnowledgeChanges{Key: e.Key}) {
		if err != nil || change.Version == version {
			return change.Value, err
		}
	}
	return nil, contracts.ErrNotFound.Errorf(`%s has no version %d: "moot concept get" has its history`, e.Key, version)
}
