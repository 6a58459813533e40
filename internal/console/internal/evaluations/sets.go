package evaluations

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
	"github.com/moot/moot/internal/questions"
)

type setView struct {
	contracts.QuestionSet
	// Runs has the newest first.
	Runs []run
}

func withRuns(v *site.Visit, set contracts.QuestionSet, most int) (setView, error) {
	if !v.Can(contracts.EvaluationList.Operation) {
		return setView{QuestionSet: set}, nil
	}
	page, err := v.Client.EvaluationList(v.Context(), contracts.ListRuns{Target: set.Name, Limit: most})
	return setView{set, page.Items}, err
}

type setsView struct {
	Sets []setView
	// Runnable reports that a set is confirmed.
	Runnable bool
}

// listSets gives a reader the quality figures, which is all that a reader may see here.
func listSets(v *site.Visit) error {
	if !v.Can(contracts.QuestionSetList.Operation) {
		return showQuality(v)
	}
	page, err := v.Client.QuestionSetList(v.Context(), contracts.ListQuestionSets{Limit: contracts.MaxQuestionSets})
	if err != nil {
		return err
	}
	var view setsView
	for _, set := range page.Items {
		row, err := withRuns(v, set, 1)
		if err != nil {
			return err
		}
		view.Sets, view.Runnable = append(view.Sets, row), view.Runnable || set.Confirmed
	}
	return site.Render(v, "question sets", view)
}

func showSet(v *site.Visit) error {
	one, err := v.Client.QuestionSetGet(v.Context(), contracts.GetQuestionSet{Name: v.Query("name")})
	if err != nil {
		return err
	}
	view, err := withRuns(v, one.QuestionSet, contracts.MaxRunsOfTarget)
	if err != nil {
		return err
	}
	v.Title = view.Name
	return site.Render(v, "question set", view)
}

func putSet(v *site.Visit) error {
	name, text, err := v.ParseText()
	if err != nil {
		return err
	}
	in := contracts.PutQuestionSet{Name: name, DataTypes: v.List("data_types")}
	if in.Questions, err = questions.Read([]byte(text)); err != nil {
		return contracts.ErrInvalid.Errorf("the questions cannot be read, so nothing was stored: %v", err)
	}
	if _, err := v.Client.QuestionSetPut(v.Context(), in, v.Key()); err != nil {
		return err
	}
	return v.Done(v.Link("question-set", "name", name))
}
