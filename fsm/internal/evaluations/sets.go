// Package evaluations keeps the question sets that A4 runs, and the questions
// that A8 suggests. A set is confirmed only while it is what a person confirmed.
//
// The package makes no compatibility promise.
package evaluations

import (
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/runs"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
)

var (
	sets  = store.DomainTable[set](store.QuestionSets)      // by name
	texts = store.DomainTable[text](store.QuestionSetTexts) // by name
	// floor has one row: the highest version of any set that was deleted.
	floor = store.DomainTable[store.Count](store.QuestionSetFloor)
)

type set struct {
	name                   string
	version                uint64
	count                  int
	updatedBy, confirmedBy string
	updatedAt, confirmedAt int64
	// given is the label that it was stored with, and taken that of its taken answers.
	given, taken []string
}

func (s *set) Fields(c *store.Codec) {
	store.String(c, 1, &s.name)
	store.Uint(c, 2, &s.version)
	store.Int(c, 3, &s.count)
	store.String(c, 4, &s.updatedBy)
	store.Int(c, 5, &s.updatedAt)
	store.String(c, 6, &s.confirmedBy)
	store.Int(c, 7, &s.confirmedAt)
	store.Strings(c, 8, &s.given)
	store.Strings(c, 9, &s.taken)
}

func (s *set) label() contracts.DataTypes { return contracts.DataTypes(s.given).With(s.taken) }

// text has the questions as they were stored, and as they are with taken answers.
type text struct{ given, current []question }

func (t *text) Fields(c *store.Codec) {
	store.List(c, 1, &t.given)
	store.List(c, 2, &t.current)
}

type question struct {
	text, table, expected, digest string
	decline, taken                bool
}

func (q *question) Fields(c *store.Codec) {
	store.String(c, 1, &q.text)
	store.String(c, 2, &q.table)
	store.String(c, 3, &q.expected)
	store.String(c, 4, &q.digest)
	store.Bool(c, 5, &q.decline)
	store.Bool(c, 6, &q.taken)
}

func stored(given []contracts.SetQuestion) (all []question) {
	for _, q := range given {
		all = append(all, question{q.Text, q.Table, string(q.Expected), q.Digest, q.Decline, q.Taken})
	}
	return all
}

type confirmer tasks.Submitter

// Register adds the area's operations.
func Register(r *ops.Registry, submitter tasks.Submitter) {
	ops.Write(r, contracts.QuestionSetPut, put, showPut)
	ops.Write(r, contracts.QuestionSetConfirm, confirmer(submitter).confirm, showConfirmed)
	ops.Linger(r, contracts.QuestionSetConfirm, func(tx *store.Tx, run *store.Ref) []store.WaitKey { return tasks.UntilResult(tx, run.ID) })
	ops.Write(r, contracts.QuestionSetTake, take, showTaken)
	ops.Write(r, contracts.QuestionSetDelete, remove, ops.NoAnswer)
	ops.Read(r, contracts.QuestionSetGet, get)
	ops.Read(r, contracts.QuestionSetList, list)
	runs.ServeList(r, contracts.AgentEvaluator, contracts.EvaluationList)
	runs.ServeGet(r, contracts.AgentEvaluator, contracts.EvaluationGet, func(run contracts.Run[contracts.Evaluation]) *contracts.OneEvaluation {
		return &contracts.OneEvaluation{Evaluation: run}
	})
	ops.Write(r, contracts.SuggestionPut, putSuggestions, ops.NoAnswer)
	ops.Read(r, contracts.SuggestionList, listSuggestions)
}

func keyOf(name string) store.Key { return store.K().Tail(name) }

func find(tx *store.Tx, c *ops.Call, name string) (*set, error) {
	s := sets.Get(tx, keyOf(name))
	if s == nil || !c.Caller.Sees(s.label()) {
		return nil, contracts.ErrNotFound.Errorf("there is no question set %q: question_set.list gives the names, and question_set.put makes one", name)
	}
	return s, nil
}

func put(tx *store.Tx, c *ops.Call, in *contracts.PutQuestionSet) (*store.Empty, error) {
	label, err := c.Caller.Label(in.DataTypes)
	if err != nil {
		return nil, err
	}
	old, questions := sets.Get(tx, keyOf(in.Name)), stored(in.Questions)
	switch {
	case old == nil && sets.Len(tx) >= contracts.MaxQuestionSets:
		return nil, contracts.ErrConflict.Errorf("the domain has %d question sets: delete one, or add the questions to one", contracts.MaxQuestionSets)
	case old == nil:
		old = &set{version: uint64(floor.GetOrZero(tx, nil).N)}
	case !c.Caller.Sees(old.label()):
		return nil, contracts.ErrConflict.Errorf("the name %q is taken: give the set another", in.Name)
	case len(label) == 0 || slices.Equal(label, old.given):
		t := texts.Get(tx, keyOf(in.Name))
		if label = old.label(); slices.Equal(questions, t.given) || slices.Equal(questions, t.current) {
			return &store.Empty{}, nil
		}
	}
	if len(label) == 0 {
		label = contracts.Reach(c.Caller.AllowedTypes)
	}
	sets.Put(tx, keyOf(in.Name), &set{name: in.Name, version: old.version + 1, count: len(questions), updatedBy: c.Caller.Account, updatedAt: tx.Now, given: label})
	texts.Put(tx, keyOf(in.Name), &text{questions, questions})
	return &store.Empty{}, nil
}

// confirm gives the id of the first run's task. To confirm again takes the answers anew.
func (submitter confirmer) confirm(tx *store.Tx, c *ops.Call, in *contracts.ConfirmQuestionSet) (*store.Ref, error) {
	s, err := find(tx, c, in.Name)
	if err != nil {
		return nil, err
	}
	if in.Version != 0 && in.Version != s.version {
		return nil, contracts.ErrConflict.Errorf("question set %q is at version %d, not %d: read it again, and confirm that", s.name, s.version, in.Version)
	}
	if t := texts.Get(tx, keyOf(s.name)); !slices.Equal(t.given, t.current) {
		s.version, s.taken = s.version+1, nil
		texts.Put(tx, keyOf(s.name), &text{t.given, t.given})
	}
	s.confirmedBy, s.confirmedAt = c.Caller.Account, tx.Now
	sets.Put(tx, keyOf(s.name), s)
	s.record(tx, c, contracts.LedgerQuestionSetConfirmed)
	id, err := tasks.Submitter(submitter).Submit(tx, tasks.Order{Account: c.Caller.Account, Needs: contracts.MayInvestigate, Task: contracts.SubmitTask{
		RequestType: contracts.RequestRunEvaluation, RequestPayload: ops.JSON(ops.Object{}.Text("name", s.name).String()), TraceID: c.Trace.TraceID(),
	}})
	return &store.Ref{ID: id}, err
}

func (s *set) record(tx *store.Tx, c *ops.Call, kind contracts.LedgerKind) {
	ledger.Seal{DataTypes: s.label(), Seed: string(c.Seed[:])}.Append(tx, kind, c.Caller.Account, s.name,
		ops.Object{}.Number("version", int64(s.version)).Number("questions", int64(s.count)))
}

// take never changes what is expected already.
func take(tx *store.Tx, c *ops.Call, in *contracts.TakeAnswers) (*store.Empty, error) {
	s, err := find(tx, c, in.Name)
	if err != nil {
		return nil, err
	}
	if s.version != in.Version || s.confirmedBy == "" || len(in.Questions) != s.count {
		return nil, contracts.ErrConflict.Errorf("question set %q was changed during its run: confirm it again", s.name)
	}
	t := texts.Get(tx, keyOf(s.name))
	for i, answer := range stored(in.Questions) {
		if q := &t.current[i]; q.expected == "" && !q.decline {
			q.expected, q.digest, q.decline, q.taken = answer.expected, answer.digest, answer.decline, answer.taken
		}
	}
	s.taken = in.DataTypes.With(s.taken)
	sets.Put(tx, keyOf(s.name), s)
	texts.Put(tx, keyOf(s.name), t)
	return &store.Empty{}, nil
}

func remove(tx *store.Tx, c *ops.Call, in *contracts.DeleteQuestionSet) (*store.Empty, error) {
	s, err := find(tx, c, in.Name)
	if err != nil {
		return nil, err
	}
	s.drop(tx)
	runs.Forget(tx, contracts.AgentEvaluator, s.name)
	s.record(tx, c, contracts.LedgerQuestionSetDeleted)
	return &store.Empty{}, nil
}

func (s *set) drop(tx *store.Tx) {
	sets.Delete(tx, keyOf(s.name))
	texts.Delete(tx, keyOf(s.name))
	floor.Put(tx, nil, &store.Count{N: max(int64(s.version), floor.GetOrZero(tx, nil).N)})
}
