package meaning

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	questionPrefix = "question/"
	mostQuestions  = 200
)

// openQuestion is kept in the agent's private state.
type openQuestion struct {
	contracts.MeaningQuestion
	Label contracts.DataTypes `json:"data_types"`
}

func digest(parts ...string) string {
	sum := sha256.Sum256(writes.Encode(parts))
	return fmt.Sprintf("%x", sum[:8])
}

func (w *work) readQuestions(ctx context.Context) error {
	if w.questions != nil {
		return nil
	}
	w.questions = map[string]openQuestion{}
	for item, err := range client.All(ctx, w.client, contracts.StateList, contracts.ListState{Prefix: questionPrefix, Limit: contracts.MaxPageItems}) {
		var q openQuestion
		if err != nil {
			return err
		} else if json.Unmarshal(item.Value, &q) == nil {
			w.questions[q.ID] = q
		}
	}
	return nil
}

// openQuestions gives those that the task may know of: about some terms or ids, or all.
func (w *work) openQuestions(about ...string) []contracts.MeaningQuestion {
	found := []contracts.MeaningQuestion{}
	for _, q := range w.questions {
		if q.Label.Within(w.job.Authorization.AllowedTypes) && (len(about) == 0 || hasName(about, q.Term) || slices.Contains(about, q.ID)) {
			found = append(found, q.MeaningQuestion)
		}
	}
	slices.SortFunc(found, func(a, b contracts.MeaningQuestion) int {
		return cmp.Or(a.AskedAt.Compare(b.AskedAt), cmp.Compare(a.Term, b.Term), cmp.Compare(a.ID, b.ID))
	})
	return found
}

// ask puts a question to people, unless it is open already. The oldest makes room.
// Without a label it is as secret as anything that the task could read.
func (w *work) ask(q contracts.MeaningQuestion, label contracts.DataTypes) {
	if len(label) == 0 {
		label = contracts.Reach(w.job.Authorization.AllowedTypes)
	}
	q.Term = brief(q.Term)
	q.ID, q.AskedAt = digest(append([]string{spelling(q.Term), q.Table, q.Key, q.Document}, label...)...), w.job.SubmittedAt
	if open, known := w.questions[q.ID]; known && open.Question == q.Question {
		w.asked = append(w.asked, open.MeaningQuestion)
		return
	} else if !known && len(w.questions) >= mostQuestions {
		var oldest openQuestion
		for _, other := range w.questions {
			if oldest.ID == "" || other.AskedAt.Before(oldest.AskedAt) {
				oldest = other
			}
		}
		w.close(oldest.ID)
	}
	w.questions[q.ID], w.asked = openQuestion{q, label}, append(w.asked, q)
	writes.Add(&w.batch, contracts.StatePut, contracts.PutState{Key: questionPrefix + q.ID, Value: writes.Encode(w.questions[q.ID])})
	writes.Publish(&w.batch, contracts.EventDeliberationQuestion, q.ID, q, label)
}

func (w *work) close(id string) {
	delete(w.questions, id)
	writes.Add(&w.batch, contracts.StateDelete, contracts.DeleteState{Key: questionPrefix + id})
}

func (w *work) closeQuestions(about ...string) {
	for _, q := range w.openQuestions(about...) {
		w.close(q.ID)
	}
}

func (w *work) checkDismissal(ctx context.Context, about string) error {
	if err := w.readQuestions(ctx); err != nil || len(w.openQuestions(about)) > 0 || w.job.Attempt > 1 {
		return err
	}
	return contracts.ErrNotFound.Errorf(`no question about %q is open: "moot concept questions" lists those that are`, about)
}

// askAbout turns the reason why a definition was refused into a question.
func (w *work) askAbout(s saying, where string, cause error) {
	q := contracts.MeaningQuestion{
		Term: s.name, Table: s.table, Document: s.evidence.Document,
		Question: fmt.Sprintf("What does %q mean? %s says %q, which I cannot use: %s", brief(s.name), where, brief(s.words), brief(detail(cause))),
	}
	if problem := problemIn(cause); problem != nil {
		q.Options = slices.Concat(problem.Tables, problem.Options)
	}
	w.ask(q, nil)
}

// takeCorrection takes what a person said in feedback. It is not their judgement,
// so it replaces nothing that another source gave.
func (w *work) takeCorrection(ctx context.Context) error {
	var in contracts.MeaningOpinion
	if err := w.job.Decode(&in); err != nil || tidy(in.Text) == "" {
		return refuse(`meaning_opinion needs a payload such as {"text": "revenue is price times quantity"}`)
	}
	if err := w.readQuestions(ctx); err != nil {
		return err
	}
	s := saying{name: in.Term, words: in.Text, evidence: contracts.ConceptEvidence{Source: contracts.SourceFeedback, Said: brief(in.Text), By: in.Person}}
	if found := definitionsIn(in.Text[:min(len(in.Text), contracts.MaxQuestionBytes)]); len(found) > 0 && checkNames(&contracts.Concept{Name: found[0].Term}) == nil {
		s.name, s.words, s.synonyms = found[0].Term, found[0].Words, found[0].Names
	} else if len(found) > 0 {
		s.words = found[0].Words // as in "it is price times quantity"
	}
	if w.view.Table(in.Table) != nil {
		s.table = in.Table
	}
	if s.name == "" {
		term := cmp.Or(in.Question, in.Text)
		w.ask(contracts.MeaningQuestion{Term: term, Table: s.table, Question: fmt.Sprintf(
			"The answer to %q was corrected with %q. Which word has another meaning, and what is that?", brief(in.Question), brief(in.Text))}, nil)
	} else if err := w.defineNear(ctx, s); refused(err) {
		w.askAbout(s, "A correction", err)
	} else if err != nil {
		return err
	}
	return w.conclude(ctx, w.commit)
}

// defineNear tries the table of the corrected answer first.
func (w *work) defineNear(ctx context.Context, s saying) error {
	err := w.define(ctx, s)
	if problemIn(err) != nil && s.table != "" {
		if s.table = ""; w.define(ctx, s) == nil {
			return nil
		}
	}
	return err
}

// doubt asks whether a concept is right. Only a person may lower its tier.
func (w *work) doubt(ctx context.Context, in contracts.RepeatedRejection) error {
	if err := w.readQuestions(ctx); err != nil {
		return err
	}
	e, err := w.book.find(in.Key, "")
	if err != nil {
		w.ask(contracts.MeaningQuestion{Term: in.Key, Question: fmt.Sprintf("Answers about %q were rejected three times. What does it mean?", brief(in.Key))}, nil)
		return w.flush(ctx)
	}
	w.ask(contracts.MeaningQuestion{Term: e.Says.Name, Table: e.Says.Table, Key: e.Key, Question: fmt.Sprintf(
		"Answers that take %q as %q were rejected three times. Is that what it means? Confirm it, define it anew, or switch it off.", e.Says.Name, brief(e.Says.Means),
	)}, contracts.DataTypes{e.Says.DataType})
	return w.flush(ctx)
}
