package meaning

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/moot/moot/agents/internal/definitions"
	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	pendingPrefix   = "document/"
	mostDefinitions = 500 // of one document
	mostAsked       = 20  // in one reading of it
)

// pending is a document with definitions that no table has borne out yet.
type pending struct {
	Name string `json:"name"`
	// Asked says for each of their terms whether people have been asked about it.
	Asked map[string]bool `json:"asked"`
}

func (w *work) takeDocument(ctx context.Context, in contracts.DocumentEvent) error {
	if err := w.readQuestions(ctx); err != nil {
		return err
	}
	if err := w.readDocument(ctx, in.Name, nil); err != nil {
		return err
	}
	return w.commitAfterDrafts(ctx)
}

// commitAfterDrafts writes the concepts before the notes of what is left to do,
// so that a death between the two loses nothing.
func (w *work) commitAfterDrafts(ctx context.Context) error {
	notes := w.batch.Calls
	w.batch.Calls = nil
	if err := w.commit(ctx); err != nil {
		return err
	}
	w.batch.Calls = notes
	return w.flush(ctx)
}

// retryDocuments tries again what could not be resolved before a table came or changed.
func (w *work) retryDocuments(ctx context.Context) error {
	for item, err := range client.All(ctx, w.client, contracts.StateList, contracts.ListState{Prefix: pendingPrefix}) {
		var left pending
		if err == nil && json.Unmarshal(item.Value, &left) == nil {
			if err = w.readQuestions(ctx); err == nil {
				err = w.readDocument(ctx, left.Name, &left)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readDocument takes all of a document's definitions, or only those that are left.
func (w *work) readDocument(ctx context.Context, name string, left *pending) error {
	key := pendingPrefix + digest(name)
	got, err := client.Do(ctx, w.client, contracts.DocumentGet, contracts.GetDocument{Name: name})
	if errors.Is(err, contracts.ErrNotFound) {
		if len(w.job.Authorization.AllowedTypes) == 0 { // to others it may only be hidden
			writes.Add(&w.batch, contracts.StateDelete, contracts.DeleteState{Key: key})
		}
		return nil
	} else if err != nil {
		return err
	}
	sayings, explicit := w.sayingsOf(got.Document, left)
	sorted, now, asked := w.sort(sayings), pending{name, map[string]bool{}}, 0
	for _, i := range sorted.order {
		s, term := sayings[i], spelling(sayings[i].name)
		err := w.defineAmong(ctx, sorted, i)
		if err == nil {
			continue
		} else if !refused(err) {
			return err
		}
		_, circular := errors.AsType[circle](err)
		problem := problemIn(err)
		worth := explicit[i] || circular || problem != nil && len(problem.Tables)+len(problem.Options) > 0
		// A glossary also explains columns, in words that are not meant to be calculated.
		worth = worth && len(w.view.Tables) > 0 && w.tableWithColumn(s.name) == ""
		if now.Asked[term] = left != nil && left.Asked[term]; worth && !now.Asked[term] && asked < mostAsked {
			w.askAbout(s, fmt.Sprintf("The document %q", name), err)
			now.Asked[term], asked = true, asked+1
		}
	}
	for _, q := range w.openQuestions() {
		if _, still := now.Asked[spelling(q.Term)]; q.Document == name && !still {
			w.close(q.ID)
		}
	}
	switch {
	case len(now.Asked) == 0:
		writes.Add(&w.batch, contracts.StateDelete, contracts.DeleteState{Key: key})
	case left == nil || !same(*left, now):
		writes.Add(&w.batch, contracts.StatePut, contracts.PutState{Key: key, Value: writes.Encode(now)})
	}
	return nil
}

func (w *work) sayingsOf(doc contracts.Document, left *pending) (sayings []saying, explicit []bool) {
	found := definitions.Find(doc.Text)
	if len(found) > mostDefinitions {
		w.note("Only the first %d definitions of %q were read. Register the others as a document of their own.", mostDefinitions, doc.Name)
	}
	for _, d := range found[:min(len(found), mostDefinitions)] {
		s := saying{
			name: d.Term, synonyms: d.Names, words: d.Words, onlyType: doc.DataType, passing: !d.Explicit && len(d.Names) == 0,
			evidence: contracts.ConceptEvidence{Source: contracts.SourceDocument, Said: brief(d.Term + ": " + d.Words), Document: doc.Name},
		}
		// An entry about a column adds its other names, and nothing else.
		if w.tableWithColumn(d.Term) != "" {
			if d.SameWord && w.tableWithColumn(d.Words) == "" {
				d.Names = append(d.Names, d.Words)
			}
			if len(d.Names) == 0 {
				continue
			}
			s.name, s.synonyms, s.words, s.evidence.Said = d.Names[0], d.Names[1:], d.Term, brief(d.Names[0]+": "+d.Term)
		}
		if left != nil {
			_, waits := left.Asked[spelling(d.Term)]
			// What a person has defined meanwhile is the answer to the document's question.
			if !waits || slices.ContainsFunc(w.before.called(s.name, ""), func(e entry) bool { return e.Says.Source != contracts.SourceColumn }) {
				continue
			}
		}
		if len(s.words) <= contracts.MaxQuestionBytes && checkNames(&contracts.Concept{Name: tidy(s.name)}) == nil {
			sayings, explicit = append(sayings, s), append(explicit, d.Explicit)
		}
	}
	return sayings, explicit
}
