package meaning

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/contracts"
)

func same[T any](a, b T) bool { return bytes.Equal(writes.Encode(a), writes.Encode(b)) }

// commit writes the drafts, and announces what has really changed.
func (w *work) commit(ctx context.Context) error {
	for _, key := range w.order {
		e, d := w.book[key], w.drafts[key]
		if w.write(w.before[key], e, d); d.demoted != "" && e.Tier == contracts.TierCandidate {
			w.note("%s", d.demoted)
		}
	}
	return w.announce(ctx)
}

func (w *work) write(was, e entry, d *draft) {
	version, tier, changed := was.Version, was.Tier, !same(was.Says, e.Says)
	move := func(to contracts.Tier) {
		writes.Add(&w.batch, contracts.KnowledgeTransition, contracts.TransitionKnowledge{Key: e.Key, Version: version, To: to, Reason: d.reason})
	}
	if changed || d.asserts {
		in := contracts.AssertKnowledge{Key: e.Key, Value: writes.Encode(e.Says), DataTypes: contracts.DataTypes{e.Says.DataType}}
		if !changed {
			in.Value = was.Value
		}
		for _, piece := range d.evidence {
			if changed || len(was.Evidence)+len(in.Evidence) < contracts.MaxEvidence {
				in.Evidence = append(in.Evidence, writes.Encode(piece))
			}
		}
		if d.rival {
			writes.Add(&w.batch, contracts.KnowledgeAssert, in)
			return
		}
		// Learners may name and switch an approved concept, and to the swarm that is a new value.
		if changed && tier == contracts.TierApproved && w.person() != "" && !w.isAdmin() {
			move(contracts.TierConfirmed)
		}
		in.BaseVersion = version
		if writes.Add(&w.batch, contracts.KnowledgeAssert, in); changed || !stands(was) {
			version, tier = version+1, contracts.TierCandidate
		}
	}
	if e.Tier != tier {
		move(e.Tier)
	}
}

// announce sends the writes, and reads what the rules have made of them.
func (w *work) announce(ctx context.Context) error {
	if err := w.flush(ctx); err != nil || len(w.order) == 0 {
		return err
	}
	now, err := readBook(ctx, w.client)
	if err != nil {
		return err
	}
	// An earlier attempt may have died between its writes and its events.
	again := w.job.Attempt > 1
	for _, key := range w.order {
		was, e := w.before[key], now[key]
		label := contracts.DataTypes{e.Says.DataType}
		event := contracts.ConceptEvent{Key: key, Table: e.Says.Table, Names: e.Says.Names(), Version: e.Version, Tier: e.Tier, State: stateOf(e), UsedBy: now.usedBy(key)}
		if was.Version > 0 && (stateOf(was) != stateOf(e) || was.Tier != e.Tier) || again {
			writes.Publish(&w.batch, contracts.EventNodeStateChanged, key, event, label)
		}
		if was.Says.Off = e.Says.Off; !same(was.Says, e.Says) || again {
			writes.Publish(&w.batch, contracts.EventMeaningChanged, key, event, label)
		}
		if w.drafts[key].rival && stands(was) && (!e.UpdatedAt.Equal(was.UpdatedAt) || again) {
			w.announceRival(was, w.book[key], e)
		}
	}
	w.book = now
	return w.flush(ctx)
}

func (w *work) announceRival(was, rival, now entry) {
	outcome := fmt.Sprintf("By the conflict rules, answers follow %q", now.Says.Means)
	if now.Disputed {
		outcome = fmt.Sprintf("Answers follow %q until an admin decides", now.Says.Means)
	}
	text := fmt.Sprintf(`%q has rival meanings: %q and %q. %s. An admin picks one with "moot concept resolve".`, now.Says.Name, was.Says.Means, rival.Says.Means, outcome)
	w.note("%s", text)
	writes.Publish(&w.batch, contracts.EventMeaningConflict, now.Key, contracts.MeaningConflict{Key: now.Key, Detail: text, Table: now.Says.Table}, contracts.DataTypes{now.Says.DataType})
}

func stateOf(e entry) string {
	switch {
	case !stands(e):
		return string(cmp.Or(e.Tier, contracts.TierStale))
	case e.Says.Off:
		return "off"
	}
	return "on"
}
