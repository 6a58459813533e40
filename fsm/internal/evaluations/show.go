package evaluations

import (
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
)

func (s *set) summary() contracts.QuestionSet {
	out := contracts.QuestionSet{
		Name: s.name, Version: s.version, Confirmed: s.confirmedBy != "", Count: s.count,
		UpdatedBy: s.updatedBy, UpdatedAt: ops.Time(s.updatedAt), ConfirmedBy: s.confirmedBy, ConfirmedAt: ops.Time(s.confirmedAt),
	}
	if !slices.Contains(s.given, contracts.AnyDataType) {
		out.DataTypes = s.given
	}
	return out
}

func (s *set) show(tx *store.Tx) contracts.QuestionSet {
	out := s.summary()
	for _, q := range texts.Get(tx, keyOf(s.name)).current {
		out.Questions = append(out.Questions, contracts.SetQuestion{
			Text: q.text, Table: q.table, Expected: ops.JSON(q.expected), Decline: q.decline, Taken: q.taken, Digest: q.digest,
		})
	}
	return out
}

func get(tx *store.Tx, c *ops.Call, in *contracts.GetQuestionSet) (*contracts.OneQuestionSet, error) {
	s, err := find(tx, c, in.Name)
	if err != nil {
		return nil, err
	}
	return &contracts.OneQuestionSet{QuestionSet: s.show(tx)}, nil
}

func list(tx *store.Tx, c *ops.Call, in *contracts.ListQuestionSets) (*contracts.Page[contracts.QuestionSet], error) {
	pager := ops.NewPager[contracts.QuestionSet](in.Limit)
	for _, s := range sets.After(tx, nil, store.Parts(in.After)) {
		if c.Caller.Sees(s.label()) && !pager.Add(s.summary(), s.name, 0) {
			break
		}
	}
	return pager.Page(), nil
}

func showPut(tx *store.Tx, c *ops.Call, in *contracts.PutQuestionSet, _ *store.Empty) (*contracts.OneQuestionSet, error) {
	return get(tx, c, &contracts.GetQuestionSet{Name: in.Name})
}

func showTaken(tx *store.Tx, c *ops.Call, in *contracts.TakeAnswers, _ *store.Empty) (*contracts.OneQuestionSet, error) {
	return get(tx, c, &contracts.GetQuestionSet{Name: in.Name})
}

func showConfirmed(tx *store.Tx, c *ops.Call, in *contracts.ConfirmQuestionSet, run *store.Ref) (*contracts.OneQuestionSet, error) {
	out, err := get(tx, c, &contracts.GetQuestionSet{Name: in.Name})
	if err == nil {
		out.Result = tasks.ResultOf(tx, c, run.ID)
	}
	return out, err
}
