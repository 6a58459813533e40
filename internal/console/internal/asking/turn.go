package asking

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/chart"
	"github.com/moot/moot/internal/console/internal/site"
)

// turn is a question, and how it stands.
type turn struct {
	contracts.OneResult
	contracts.QueryAnswer
	ID string
	// Task is nil for a visitor who may not read tasks.
	Task *contracts.Task
	// Sources and Decision are empty for one who may not see evidence.
	Sources  []source
	Decision *contracts.Evidence
	Own      bool

	Charts []chart.Chart
	Grid   *grid
	// Noted is what came of the feedback that was just given.
	Noted []string
}

// source is the evidence in one table.
type source struct {
	contracts.Evidence
	Counted int
}

func loadTurn(v *site.Visit, id string) (*turn, error) {
	if id == "" {
		return nil, contracts.ErrNotFound.Errorf("the address names no question: ask one, and follow the links under its answer")
	}
	got, err := v.Client.QuestionGet(v.Context(), contracts.GetQuestion{RequestID: id})
	if err != nil {
		return nil, err
	}
	// Who may not read tasks is given only their own questions.
	t := &turn{OneResult: got, ID: id, Own: !v.May(contracts.MayReadWork)}
	_ = json.Unmarshal(got.Result.ResultPayload, &t.QueryAnswer) // one that failed or still runs has no payload
	for _, raw := range got.Result.EvidenceList {
		var entry contracts.Evidence
		switch err := json.Unmarshal(raw, &entry); {
		case err == nil && entry.Kind == contracts.EvidenceDecision:
			t.Decision = &entry
		case err == nil && entry.RowCount != nil:
			t.Sources = append(t.Sources, source{entry, *entry.RowCount})
		}
	}
	return t, nil
}

// present adds what the card of a turn shows, with some rows of the result.
func (t *turn) present(v *site.Visit, skip, rows int) error {
	t.Charts, t.Grid = chart.Of(t.QueryAnswer), gridOf(t, skip, rows)
	if noted := v.Query("noted"); noted != "" && v.Query("about") == t.ID {
		if feedback, err := loadTurn(v, noted); err == nil {
			t.Noted = append([]string{feedback.Answer}, feedback.Result.UserNotesList...)
		}
	}
	if !v.Can(contracts.TaskGet.Operation) {
		return nil
	}
	got, err := v.Client.TaskGet(v.Context(), contracts.GetTask{RequestID: t.ID})
	if site.Absent(err) {
		return nil
	}
	if err != nil {
		return err
	}
	t.Task, t.Own = &got.Task, got.Task.Request.Requester.InternalUserID == v.Me.Account.Name
	var query contracts.Query
	_ = json.Unmarshal(got.Task.Request.RequestPayload, &query) // that of feedback has no text
	t.Text = cmp.Or(t.Text, query.Text)
	if t.Running() {
		var sofar contracts.QueryAnswer
		_ = json.Unmarshal(got.Task.Progress, &sofar) // a quick step reports nothing
		t.Reached = sofar.Reached
	}
	return nil
}

// Running reports a question that waits for no person, and has no result yet.
func (t *turn) Running() bool { return !t.State.Finished() && t.State != contracts.TaskWaiting }

// Calculated reports an answer that has a plan and its result.
func (t *turn) Calculated() bool {
	return t.State == contracts.TaskDone && t.Plan != nil && len(t.Columns) > 0
}

// Judgeable reports whether feedback can be given, as it can on a declined question.
func (t *turn) Judgeable() bool {
	return t.State == contracts.TaskDone && (t.Plan != nil || t.Result.Reason == contracts.ReasonDeclined)
}

// PlanData is the plan as JSON.
func (t *turn) PlanData() (json.RawMessage, error) { return json.Marshal(t.Plan) }

// WeakestTier is the least certain of the knowledge that the answer used.
func (t *turn) WeakestTier() contracts.Tier {
	for _, tier := range []contracts.Tier{contracts.TierCandidate, contracts.TierConfirmed, contracts.TierApproved} {
		if slices.ContainsFunc(t.Knowledge, func(k contracts.KnowledgeUsed) bool { return k.Tier == tier }) {
			return tier
		}
	}
	return ""
}

// Disputed reports whether any of that knowledge had an open conflict.
func (t *turn) Disputed() bool {
	return slices.ContainsFunc(t.Knowledge, func(k contracts.KnowledgeUsed) bool { return k.Disputed })
}

// stage is one of the six steps of a question that runs.
type stage struct {
	Title         string
	Done, Current bool
}

var stepNames = []string{"authorize", "retrieve", "interpret", "calculate", "guard", "deliver"}

// Stages has no current one while it is not known how far the work has come.
func (t *turn) Stages() (stages []stage) {
	at := slices.Index(stepNames, t.Reached)
	if t.State != contracts.TaskClaimed {
		at = -1 // it was reached by an attempt that has ended
	}
	for i, name := range stepNames {
		stages = append(stages, stage{strings.ToUpper(name[:1]) + name[1:], i < at, i == at})
	}
	return stages
}

// follow keeps a page live for as long as its turns can change. It hears of
// tasks only while one is unfinished, since a busy domain ends many.
func follow(v *site.Visit, turns ...*turn) {
	page := v.Page()
	if v.Can(contracts.EventStream.Operation) {
		page.Events = slices.Concat(page.Events, outdating)
	}
	for _, t := range turns {
		switch {
		case t.Running():
			page.Events = slices.Concat(page.Events, []string{contracts.EventProgress.Name(), contracts.EventTaskDone.Name(), contracts.EventChoiceOpened.Name()})
			page.Every = time.Second
		case t.State == contracts.TaskWaiting:
			page.Events = slices.Concat(page.Events, []string{contracts.EventChoiceAnswered.Name(), contracts.EventTaskCanceled.Name()})
		}
	}
}
