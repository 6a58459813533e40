package meaning

import (
	"cmp"
	"context"
	"slices"

	"github.com/moot/moot/contracts"
)

func (w *work) applyBatch(ctx context.Context) error {
	in, err := changesIn(w.job.Request.RequestPayload)
	if err != nil {
		return err
	}
	if err := w.draftBatch(ctx, in); err != nil {
		return err
	}
	for _, change := range in.Changes {
		if change.Action == contracts.ActionDismiss {
			w.closeQuestions(change.Name)
		}
	}
	return w.conclude(ctx, w.commit)
}

// conclude ends a person's request, which answers the open questions about its concepts.
func (w *work) conclude(ctx context.Context, write func(context.Context) error) error {
	if err := w.readQuestions(ctx); err != nil {
		return err
	}
	if err := write(ctx); err != nil {
		return err
	}
	for _, key := range w.order {
		c := w.book[key].Says
		w.closeQuestions(c.Names()...)
	}
	if err := w.flush(ctx); err != nil {
		return err
	}
	return w.report(ctx)
}

// draftBatch takes the definitions first, each after those that it uses, and
// then the other changes in their order.
func (w *work) draftBatch(ctx context.Context, in *contracts.ApplyConcepts) error {
	var sayings []saying
	var places []int
	blame := func(place int, err error) error {
		if len(in.Changes) == 1 || !refused(err) {
			return err
		}
		return refuse("nothing was changed, as change %d cannot be made: %s", place+1, detail(err))
	}
	for i := range in.Changes {
		in.Changes[i].Reason = cmp.Or(in.Changes[i].Reason, in.Reason)
		found, err := w.sayingsIn(in.Changes[i])
		if err != nil {
			return blame(i, err)
		}
		sayings, places = append(sayings, found...), append(places, slices.Repeat([]int{i}, len(found))...)
	}
	sorted := w.sort(sayings)
	for _, i := range sorted.order {
		if err := w.defineAmong(ctx, sorted, i); err != nil {
			return blame(places[i], cannotDefine(sayings[i].name, err))
		}
		if known := w.book.called(sayings[i].name, sayings[i].table); len(known) == 1 {
			if err := w.checkVersion(known[0].Key, in.Changes[places[i]].Version); err != nil {
				return blame(places[i], err)
			}
		}
	}
	for i, change := range in.Changes {
		if err := w.change(ctx, change); err != nil {
			return blame(i, err)
		}
	}
	return nil
}

func cannotDefine(name string, err error) error {
	if problem := problemIn(err); problem != nil {
		return refuse("%q cannot be defined in these words. %s", name, problem.Reason)
	}
	return err
}

func (w *work) sayingsIn(c contracts.ConceptChange) (sayings []saying, _ error) {
	if c.Action != contracts.ActionDefine {
		return nil, nil
	}
	s := saying{
		name: c.Name, synonyms: c.Synonyms, words: c.Means, value: c.Value, table: c.Table, tier: c.Tier, replace: c.Replace || c.Version != 0,
		evidence: contracts.ConceptEvidence{Source: contracts.SourceOpinion, Said: brief(cmp.Or(c.Text, c.Means, c.Name)), By: w.person(), Reason: c.Reason},
	}
	if c.Text == "" {
		return []saying{s}, nil
	}
	found := definitionsIn(c.Text)
	if c.Name != "" && (len(found) == 0 || !hasName([]string{found[0].Term}, c.Name)) { // the text is what the name means
		s.words = c.Text
		return []saying{s}, nil
	}
	for _, d := range found {
		s.name, s.words, s.synonyms = d.Term, d.Words, slices.Concat(c.Synonyms, d.Names)
		sayings = append(sayings, s)
	}
	if len(found) == 0 {
		return nil, refuse(`%q defines nothing: say it as "revenue is price times quantity" or "big order means quantity over 10"`, brief(c.Text))
	}
	return sayings, nil
}

// checkVersion lets a change pass that is made already, as another attempt finds it.
func (w *work) checkVersion(key string, seen uint64) error {
	if was, e := w.before[key], w.book[key]; seen != 0 && seen != was.Version && (!same(was.Says, e.Says) || was.Tier != e.Tier) {
		return contracts.ErrConflict.Errorf("%q is at version %d, not %d: look at it again with \"moot concept get\"", e.Says.Name, was.Version, seen)
	}
	return nil
}

func (w *work) change(ctx context.Context, c contracts.ConceptChange) error {
	switch c.Action {
	case contracts.ActionDefine:
		return nil
	case contracts.ActionDismiss:
		return w.checkDismissal(ctx, c.Name)
	default:
	}
	e, err := w.book.find(c.Name, c.Table)
	if err != nil && c.Action == contracts.ActionAddSynonym && w.tableWithColumn(c.Name) != "" {
		return w.nameColumn(ctx, c)
	} else if err != nil {
		return err
	}
	switch c.Action {
	case contracts.ActionAddSynonym:
		err = w.edit(ctx, e, withNames(e.Says, c.Synonyms), c.Reason)
	case contracts.ActionRemoveSynonym:
		if i := slices.IndexFunc(c.Synonyms, func(name string) bool { return !hasName(e.Says.Synonyms, name) }); i >= 0 && w.job.Attempt == 1 {
			return refuse("%q is no synonym of %q, whose synonyms are %q", c.Synonyms[i], e.Says.Name, e.Says.Synonyms)
		}
		err = w.edit(ctx, e, withoutNames(e.Says, c.Synonyms), c.Reason)
	case contracts.ActionOff, contracts.ActionOn:
		says := e.Says
		says.Off = c.Action == contracts.ActionOff
		err = w.edit(ctx, e, says, c.Reason)
	case contracts.ActionTellApart:
		err = w.tellApart(ctx, e, c)
	default:
		err = w.judge(ctx, e, c)
	}
	return cmp.Or(err, w.checkVersion(e.Key, c.Version))
}

// nameColumn gives a column other names, which makes a concept of them.
func (w *work) nameColumn(ctx context.Context, c contracts.ConceptChange) error {
	return cannotDefine(c.Synonyms[0], w.define(ctx, saying{
		name: c.Synonyms[0], synonyms: c.Synonyms[1:], words: c.Name, table: c.Table,
		evidence: contracts.ConceptEvidence{Source: contracts.SourceOpinion, Said: c.Name, By: w.person(), Reason: c.Reason},
	}))
}

// edit changes a concept's names or state. It keeps its tier.
func (w *work) edit(ctx context.Context, e entry, says contracts.Concept, reason string) error {
	if !same(e.Says, says) {
		if !stands(e) {
			return contracts.ErrConflict.Errorf("%q is %s: define or confirm it again first", e.Says.Name, e.Tier)
		}
		named := slices.Equal(e.Says.Names(), says.Names())
		if e.Says = says; !named {
			if err := w.checkNamesOf(e); err != nil {
				return err
			}
		}
		if err := cmp.Or(w.notRival(e), w.mayEdit(ctx, w.before[e.Key])); err != nil {
			return err
		}
	}
	d := w.put(e, reason)
	for _, piece := range evidenceOf(w.before[e.Key]) {
		if !d.asserts && !slices.Contains(d.evidence, piece) {
			d.evidence = append(d.evidence, piece)
		}
	}
	return nil
}

func (w *work) notRival(e entry) error {
	if d := w.drafts[e.Key]; d != nil && d.rival {
		return contracts.ErrConflict.Errorf("the new meaning of %q is a rival of one that others hold: give replace with it, or make this change after their conflict", e.Says.Name)
	}
	return nil
}

func (w *work) judge(ctx context.Context, e entry, c contracts.ConceptChange) error {
	to := map[contracts.ConceptAction]contracts.Tier{
		contracts.ActionConfirm: contracts.TierConfirmed, contracts.ActionApprove: contracts.TierApproved, contracts.ActionReject: contracts.TierRejected,
	}[c.Action]
	if w.notRival(e) != nil && to != contracts.TierRejected && w.mayReplace(ctx, w.before[e.Key]) == nil {
		w.drafts[e.Key].rival = false
	}
	if err := w.notRival(e); err != nil {
		return err
	}
	if to != contracts.TierRejected {
		if err := w.calculable(ctx, w.book, e.Key); err != nil {
			return err
		}
	}
	if e.Tier != contracts.TierApproved || to != contracts.TierConfirmed {
		e.Tier = to
	}
	w.put(e, c.Reason)
	return nil
}
