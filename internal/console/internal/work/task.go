package work

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

// A page has only so many of a task's dependencies, options, notes and the like.
const mostListed = 30

type taskView struct {
	contracts.Task
	MayCancel, MayRetry, MayAnswer bool
	Question                       *contracts.Question
	// Answer and Origin are links: to the page of a question's answer, and to what made the task.
	Answer, Origin string
	Delayed        bool
	Attempts       []attempt
	Dependencies   []dependency
	Awards         []award
	Tree           tree
	// Evidence is the result's list as one payload.
	Evidence, Envelopes json.RawMessage
	// Cut says that only the download has all of it.
	Cut bool
}

type attempt struct {
	contracts.FailedAttempt
	Outcome string
}

// dependency has no Task once that is no longer kept.
type dependency struct {
	ID   string
	Task *contracts.Task
}

// award is the detail of a ledger's entry.
type award struct {
	Time   time.Time `json:"-"`
	Round  int       `json:"round"`
	Winner bid       `json:"winner"`
	Losing []bid     `json:"losing_bids"`
}

type bid struct {
	contracts.Award
	Reputation int `json:"reputation"`
}

func getTask(v *site.Visit, id string) (contracts.Task, error) {
	got, err := v.Client.TaskGet(v.Context(), contracts.GetTask{RequestID: id})
	return got.Task, err
}

// askedTask forgives the spaces around an id that was pasted.
func askedTask(v *site.Visit) (contracts.Task, error) {
	id := v.Query("id")
	task, err := getTask(v, id)
	if trimmed := strings.TrimSpace(id); err != nil && trimmed != id {
		task, err = getTask(v, trimmed)
	}
	if errors.Is(err, contracts.ErrNotFound) {
		err = contracts.ErrNotFound.Errorf("there is no task %q here: check the id and the domain; finished tasks go when their retention ends", id)
	}
	return task, err
}

func showTask(v *site.Visit) error {
	task, err := askedTask(v)
	if err != nil {
		return err
	}
	v.Title = task.Request.RequestType + " " + shortID(task.Request.RequestID)
	view := taskView{Task: task, Attempts: attemptsOf(task), Delayed: !task.State.Finished() && time.Until(task.NotBefore) > 0}
	view.offer(v)
	if view.Tree, err = treeAround(v, task); err != nil {
		return err
	}
	if err := errors.Join(view.readDependencies(v), view.readAwards(v), view.cut()); err != nil {
		return err
	}
	if task.State.Finished() && view.Tree.Unfinished == 0 {
		v.Page().Every = 0
	}
	return site.Render(v, "task", view)
}

// offer decides on the page's controls and links.
func (t *taskView) offer(v *site.Visit) {
	builtin, _ := contracts.LookupBuiltinRequest(t.Request.RequestType)
	own := t.Request.Requester.InternalUserID == v.Me.Account.Name
	controls := v.May(contracts.MayManageDomain) || own && t.Subscription == "" && !builtin.Housekeeping
	t.MayCancel = controls && v.Can(contracts.TaskCancel.Operation) && !t.State.Finished()
	t.MayRetry = controls && v.Can(contracts.TaskRetry.Operation) && t.State.Finished() && outcomeOf(t.Task) != string(contracts.TaskDone)
	if t.State == contracts.TaskWaiting && t.Result != nil {
		if question, err := contracts.ParseQuestion(t.Result.ResultPayload); err == nil {
			t.Question, t.MayAnswer = &question, v.Can(contracts.ChoiceAnswer.Operation) && (own || v.May(contracts.MayCurate))
		}
	}
	if t.Request.RequestType == contracts.RequestExecuteQuery {
		t.Answer = v.LinkIfOpen("answer", "id", t.Request.RequestID)
	}
	if t.Schedule != "" {
		t.Origin = v.LinkIfOpen("schedule", "name", t.Schedule)
	} else if t.Subscription != "" {
		t.Origin = v.LinkIfOpen("subscriptions")
	}
}

// attemptsOf adds the attempt that runs, or that gave the result, to those that failed.
func attemptsOf(task contracts.Task) (all []attempt) {
	for _, failed := range task.FailedAttempts {
		all = append(all, attempt{failed, string(contracts.ResultFailed)})
	}
	last := attempt{contracts.FailedAttempt{Attempt: task.Attempt, Holder: task.Holder, Worker: task.Worker, EndedAt: task.FinishedAt}, outcomeOf(task)}
	if task.Result != nil {
		last.Reason = task.Result.Reason
	}
	if task.Holder != "" && (task.State == contracts.TaskClaimed || task.State == contracts.TaskDone) {
		all = append(all, last)
	}
	return all
}

func (t *taskView) readDependencies(v *site.Visit) error {
	for _, id := range t.DependsOn[:min(len(t.DependsOn), mostListed)] {
		switch task, err := getTask(v, id); {
		case errors.Is(err, contracts.ErrNotFound):
			t.Dependencies = append(t.Dependencies, dependency{ID: id})
		case err != nil:
			return err
		default:
			t.Dependencies = append(t.Dependencies, dependency{id, &task})
		}
	}
	return nil
}

func (t *taskView) readAwards(v *site.Visit) error {
	if t.Auction == nil || !v.Can(contracts.LedgerList.Operation) {
		return nil
	}
	entries, err := v.Client.LedgerList(v.Context(), contracts.ListLedger{
		Kinds: []string{string(contracts.LedgerAward)}, Subject: t.Request.RequestID, NewestFirst: true, Limit: 5,
	})
	for _, entry := range entries.Items {
		// The ledger outlasts an earlier task that had the same id.
		if found := (award{Time: entry.Time}); !entry.Time.Before(t.SubmittedAt) && json.Unmarshal(entry.Detail, &found) == nil {
			t.Awards = append(t.Awards, found)
		}
	}
	return err
}

// cut spells the envelopes, and then shortens the lists that have no small limit.
func (t *taskView) cut() (err error) {
	t.Envelopes, err = jsonv2.Marshal(struct {
		Request contracts.Request `json:"request"`
		Result  *contracts.Result `json:"result,omitzero"`
	}{t.Request, t.Result})
	t.Cut = len(t.Envelopes)+len(t.Progress) > shownLength/2 || len(t.DependsOn) > mostListed || len(t.Answers) > mostListed
	t.Answers = t.Answers[max(0, len(t.Answers)-mostListed):]
	if r := t.Result; r != nil && err == nil {
		t.Cut = t.Cut || max(len(r.UserNotesList), len(r.FailedUnitsList)) > mostListed
		r.UserNotesList, r.FailedUnitsList = r.UserNotesList[:min(len(r.UserNotesList), mostListed)], r.FailedUnitsList[:min(len(r.FailedUnitsList), mostListed)]
		t.Evidence, err = jsonv2.Marshal(r.EvidenceList)
	}
	return err
}

func downloadTask(v *site.Visit) error {
	task, err := askedTask(v)
	if err != nil {
		return err
	}
	text, err := jsonv2.Marshal(task)
	if err != nil {
		return err
	}
	return v.Download("task.json", "application/json", func(w io.Writer) error {
		_, err := w.Write(append(text, '\n'))
		return err
	})
}
