package meaning

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/definitions"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

var plainDefinition = regexp.MustCompile(`(?is)^\s*(?:(?:an?|the)\s+)?(.+?)(?:\s+(?:is|are|means?|equals|should be)\s+|\s*[=:]\s*)(.+?)[.\s]*$`)

// definitionsIn reads an opinion, which is a definition even where a document's sentence would not be.
func definitionsIn(text string) []definitions.Definition {
	if found := definitions.Find(text); len(found) > 0 {
		return found
	}
	if parts := plainDefinition.FindStringSubmatch(text); parts != nil {
		return []definitions.Definition{{Term: strings.Trim(parts[1], `"'“”`), Words: parts[2]}}
	}
	return nil
}

// define drafts a concept. If it refuses, the book is as it was.
func (w *work) define(ctx context.Context, s saying) error {
	if err := checkNames(&contracts.Concept{Name: tidy(s.name)}); err != nil {
		return err
	}
	c, err := w.resolve(ctx, s)
	if err != nil {
		return err
	}
	return w.settle(ctx, s, c)
}

// settle drafts a resolved concept as new, as support, as an update or as a rival.
func (w *work) settle(ctx context.Context, s saying, c contracts.Concept) error {
	e := w.book[w.book.freeKey(c.Table, c.Name)]
	if known := w.book.called(c.Name, c.Table); len(known) > 0 {
		e = known[max(0, slices.IndexFunc(known, stands))]
		c.Name, c.Synonyms, c.Off = e.Says.Name, e.Says.Synonyms, e.Says.Off && w.person() == ""
	} else if e.Key = w.book.freeKey(c.Table, c.Name); len(w.book) >= contracts.MaxConcepts {
		return contracts.ErrTooLarge.Errorf("the domain has %d concepts, the most that it may have: change one that it has", len(w.book))
	}
	was, agrees := e, alike(e.Says.Value, c.Value) && e.Says.DataType == c.DataType
	switch {
	case agrees && !stands(was) && w.person() == "":
		return nil // people have judged this very meaning
	case agrees:
		e.Says.Off = c.Off
		c = e.Says
	}
	if !agrees || w.person() != "" || w.mayUpdate(was, s) {
		c = withNames(c, s.synonyms)
	}
	e.Says, e.Tier = c, cmp.Or(s.tier, contracts.TierCandidate)
	if agrees && stands(was) && (s.tier == "" || s.tier == contracts.TierCandidate) {
		e.Tier = was.Tier
	}
	rival, err := w.rivals(ctx, was, &e, s, agrees)
	if err == nil {
		err = w.try(ctx, &e)
	}
	if err != nil {
		return err
	}
	d := w.put(e, s.evidence.Reason)
	d.rival, d.asserts, d.evidence = rival, true, append(d.evidence, s.evidence)
	if !rival && catalog.Confirmed(was.KnowledgeItem) && e.Tier == contracts.TierCandidate {
		d.demoted = fmt.Sprintf("%q was %s. Its new meaning is a candidate.", c.Name, was.Tier)
	}
	return nil
}

// try checks an entry in the book, and takes it out again.
func (w *work) try(ctx context.Context, e *entry) error {
	was, had := w.book[e.Key]
	defer func() {
		if w.book[e.Key] = was; !had {
			delete(w.book, e.Key)
		}
	}()
	w.book[e.Key] = *e
	if err := cmp.Or(w.checkNamesOf(*e), w.verify(ctx, e.Key)); err != nil {
		return err
	}
	e.Says.Kind = kindOf(w.book.expander().expand(e.Key).value)
	return nil
}

func (w *work) checkNamesOf(e entry) error {
	for _, name := range e.Says.Names() {
		if hasName(w.before[e.Key].Says.Synonyms, name) {
			continue
		}
		if column := columnCalled(w.view.Table(e.Says.Table), name); column != "" {
			return refuse("%q is a column of %q already, and a question could not tell the two apart: choose another name", column, e.Says.Table)
		}
		for _, other := range w.book.concepts() {
			if other.Key != e.Key && other.Says.Table == e.Says.Table && stands(other) && hasName(other.Says.Names(), name) {
				w.note(`%q names both %s and %s, so a question will ask which is meant. "moot concept tell-apart" ends that.`, name, e.Key, other.Key)
			}
		}
	}
	return checkNames(&e.Says)
}

// rivals reports whether a new meaning has to stand beside the old one.
func (w *work) rivals(ctx context.Context, was entry, e *entry, s saying, agrees bool) (bool, error) {
	if was = w.before[was.Key]; was.Version == 0 || agrees && same(was.Says, e.Says) && stands(was) {
		return false, nil
	}
	insists := s.replace || catalog.Confirmed(e.KnowledgeItem) && !agrees
	switch {
	case w.person() == "":
		if w.mayUpdate(was, s) {
			return false, nil
		}
	case agrees:
		return false, w.mayEdit(ctx, was)
	case insists:
		return false, w.mayReplace(ctx, was)
	case !was.Disputed && (!stands(was) || w.onlyMine(was)):
		if err := w.mayReplace(ctx, was); !refused(err) {
			return false, err
		}
	}
	// Those who mean the same support one side, in whatever words.
	conflict, err := w.conflictOf(ctx, was)
	for _, side := range conflict.Sides {
		if c := conceptIn(side.Value); alike(c.Value, e.Says.Value) && c.Table == e.Says.Table {
			e.Says = c
		}
	}
	return true, err
}

// onlyMine reports a meaning that no other person has given or raised.
func (w *work) onlyMine(e entry) bool {
	others := slices.DeleteFunc(slices.Clone(e.Supporters), func(name string) bool { return name == w.person() || name == string(contracts.AgentMeaning) })
	return len(others) == 0 && (e.Tier == contracts.TierCandidate || slices.Contains(e.Supporters, w.person()) || w.isAdmin())
}

// mayUpdate reports a candidate that A7 took from a column, or from the same document.
func (w *work) mayUpdate(e entry, s saying) bool {
	own := e.Says.Source == contracts.SourceColumn || e.Says.Document != "" && e.Says.Document == s.evidence.Document
	return own && e.Tier == contracts.TierCandidate && !e.Disputed && slices.Equal(e.Supporters, []string{string(contracts.AgentMeaning)})
}

// mayReplace refuses beforehand what the swarm would turn into a conflict.
func (w *work) mayReplace(ctx context.Context, e entry) error {
	if w.isAdmin() {
		return nil
	}
	if e.Tier == contracts.TierApproved {
		return contracts.ErrDenied.Errorf("%q is approved, and only an admin replaces its meaning: define it without replace or a tier, which opens a conflict", e.Says.Name)
	}
	conflict, err := w.conflictOf(ctx, e)
	picked, voting := conflict.Rule == contracts.ByAdmin || conflict.Rule == contracts.ByVote, conflict.Vote != nil && conflict.Vote.Outcome == contracts.OutcomeOpen
	if err == nil && (e.Disputed || picked && stands(e) || voting) {
		return contracts.ErrDenied.Errorf("%q has rival meanings, which are for an admin to decide: ask one to make this change", e.Says.Name)
	}
	return err
}

// mayEdit is about a change of names or state, which leaves the meaning as it is.
func (w *work) mayEdit(ctx context.Context, e entry) error {
	switch {
	case e.Disputed:
		return contracts.ErrConflict.Errorf(`%q has rival meanings: an admin first picks one with "moot concept resolve"`, e.Says.Name)
	case e.ConflictID == "":
		return nil
	case e.Tier == contracts.TierApproved && !w.isAdmin():
		return contracts.ErrDenied.Errorf("%q was approved over a rival meaning: ask an admin to make this change", e.Says.Name)
	}
	return w.mayReplace(ctx, e)
}

// conflictOf gives the zero conflict for an item without rivals.
func (w *work) conflictOf(ctx context.Context, e entry) (contracts.Conflict, error) {
	if e.ConflictID == "" {
		return contracts.Conflict{}, nil
	}
	got, err := client.Do(ctx, w.client, contracts.ConflictGet, contracts.GetConflict{ID: e.ConflictID})
	return got.Conflict, err
}
