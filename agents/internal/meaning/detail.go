package meaning

import (
	"context"
	"encoding/json"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const shownChanges = 50

func (w *work) detail(ctx context.Context) error {
	if err := w.readQuestions(ctx); err != nil {
		return err
	}
	f := fieldsOf(w.job.Request.RequestPayload).named().also("name", "text")
	if len(f) == 0 {
		w.result.Payload = contracts.OpenQuestions{Questions: w.openQuestions()}
		return nil
	}
	in, err := read(contracts.ConceptGet, f, `{"name": "revenue"}, or {} for the open questions`)
	if err != nil {
		return err
	}
	e, err := w.book.find(in.Name, in.Table)
	if err != nil {
		return err
	}
	v, err := w.catalog.Open(ctx, w.client)
	if err != nil {
		return err
	}
	x := w.book.expander()
	out := contracts.ConceptDetail{
		Concept: w.book.known(v, x, e), UsedBy: w.book.usedBy(e.Key), Supporters: e.Supporters, Evidence: evidenceOf(e), ConflictID: e.ConflictID,
		Rivals: []contracts.RivalMeaning{}, Questions: w.openQuestions(e.Says.Names()...),
	}
	if expanded := x.expand(e.Key); expanded.err == nil {
		out.Expanded = &expanded.value
	}
	conflict, err := w.conflictOf(ctx, e)
	if err != nil {
		return err
	}
	for _, side := range conflict.Sides {
		if side.ValueHash != e.ValueHash {
			out.Rivals = append(out.Rivals, contracts.RivalMeaning{Means: brief(conceptIn(side.Value).Means), ValueHash: side.ValueHash, Tier: side.Tier, Supporters: side.Supporters})
		}
	}
	out.History, err = w.history(ctx, e.Key)
	w.result.Payload = out
	return err
}

// history gives an item's last changes.
func (w *work) history(ctx context.Context, key string) (last []contracts.ConceptVersion, _ error) {
	for change, err := range client.All(ctx, w.client, contracts.KnowledgeHistory, contracts.ListKnowledgeChanges{Key: key, Limit: contracts.MaxPageItems}) {
		if err != nil {
			return nil, err
		}
		c := conceptIn(change.Value)
		last = append(last[max(0, len(last)-shownChanges+1):], contracts.ConceptVersion{
			Time: change.Time, Change: change.Change, Principal: change.Principal, Version: change.Version, Tier: change.Tier,
			Means: brief(c.Means), Off: c.Off, Reason: change.Reason,
		})
	}
	return last, nil
}

func evidenceOf(e entry) []contracts.ConceptEvidence {
	all := []contracts.ConceptEvidence{}
	for _, raw := range e.Evidence {
		var piece contracts.ConceptEvidence
		if json.Unmarshal(raw, &piece) == nil && piece.Source != "" {
			piece.Said, piece.Reason = brief(piece.Said), brief(piece.Reason)
			all = append(all, piece)
		}
	}
	return all
}
