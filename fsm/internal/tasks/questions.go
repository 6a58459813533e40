package tasks

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/roster"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

func (limit capacity) registerQuestions(r *ops.Registry) {
	ops.Errand(r, contracts.QuestionReplay.Operation, limit.replay, untilResult, showResult)
}

// submitPaced gives a question without a deadline the default one, which runs
// only while the question is worked on: a person needs longer to answer a choice.
func (limit capacity) submitPaced(tx *store.Tx, c *ops.Call, in *contracts.SubmitTask) (*submission, error) {
	if in.RequestType != contracts.RequestExecuteQuery || !in.Deadline.IsZero() {
		return limit.submit(tx, c, in)
	}
	if in.Deadline.In = contracts.Duration(contracts.DefaultQuestionTime); roster.Agentless(tx) {
		in.Deadline.In = 1 // so that the asker hears of it at once
	}
	s, err := limit.submit(tx, c, in)
	if err != nil {
		return nil, err
	}
	// A child may not outlast its parent's deadline.
	if t := load(tx, s.seq); s.queued && t.cause == "" {
		t.paced = true
		t.save(tx)
	}
	return s, nil
}

// pace moves the default deadline of an unfinished question. The caller saves the task.
func (t *task) pace(tx *store.Tx, span time.Duration) {
	if t.paced && t.deadline != 0 {
		t.timer(timers.TaskDeadline, t.deadline).Cancel(tx)
		t.deadline = tx.Now + span.Microseconds()
		t.timer(timers.TaskDeadline, t.deadline).Add(tx)
	}
}

// findQuestion finds the caller's own questions, and those whose tasks it may read.
// Feedback counts as a question, as it may have the answer that it led to.
func findQuestion(tx *store.Tx, c *ops.Call, id string) (*task, error) {
	t := lookUp(tx, id)
	if t == nil || t.kind != contracts.RequestExecuteQuery && !t.namesRows() || !t.seenBy(tx, &c.Caller) ||
		t.requester != c.Caller.Account && !c.Caller.May(contracts.MayReadWork) && c.Caller.Account != string(contracts.AgentDialogue) {
		return nil, contracts.ErrNotFound.Errorf(
			"there is no question %q that you may read: give the request_id of an answer; answers go when the domain's retention ends", id)
	}
	return t, nil
}

// GetQuestion gives the result of a question, for question.get.
func GetQuestion(tx *store.Tx, c *ops.Call, in *contracts.GetQuestion) (*contracts.OneResult, error) {
	t, err := findQuestion(tx, c, in.RequestID)
	if err != nil {
		return nil, err
	}
	c.WaitOn = untilResult(tx, &number{t.seq})
	out, err := showResult(tx, c, &number{t.seq})
	if err == nil && c.WaitOn != nil {
		out.Result.Reason = "the question is still being worked on: call again, with wait"
	}
	return out, err
}

// replay copies the plan into a new task, which so outlives the first.
func (limit capacity) replay(tx *store.Tx, c *ops.Call, input contracts.Input) (*number, error) {
	in, _ := input.(*contracts.ReplayQuestion)
	t, err := findQuestion(tx, c, in.RequestID)
	if err != nil {
		return nil, err
	}
	// What the plan holds is left to the agent, so that a later release's fields change nothing here.
	var query struct {
		Text      string         `json:"text,omitzero"`
		Plan      jsontext.Value `json:"plan"`
		Tables    jsontext.Value `json:"tables,omitzero"`
		PlannedBy string         `json:"planned_by,omitzero"`
		ReplayOf  string         `json:"replay_of"`
	}
	if t.state != done || json.Unmarshal([]byte(results.Get(tx, keyOf(t.seq)).payload), &query) != nil || query.Plan.Kind() != '{' {
		return nil, contracts.ErrConflict.Errorf("question %q has no plan to run again: it was declined or is not finished, so ask it anew", t.id)
	}
	if query.ReplayOf = t.id; in.On == contracts.ReplayNewest {
		query.Tables = nil
	}
	payload, err := json.Marshal(query)
	if err != nil {
		return nil, err
	}
	s, err := limit.submitPaced(tx, c, &contracts.SubmitTask{
		RequestType: contracts.RequestExecuteQuery, RequestPayload: payload, Deadline: in.Deadline, FormatVersion: 1, MaxAttempts: contracts.DefaultMaxAttempts,
	})
	if err != nil {
		return nil, err
	}
	return &number{s.seq}, nil
}

// explainOverdue gives a question that the swarm ended at its deadline the form
// of an answer, which no agent was there to give it.
func (t *task) explainOverdue(tx *store.Tx, r *result) {
	var note string
	switch {
	case t.state == waiting:
		note, r.payload = "Nobody answered the choice before the deadline: ask again.", ""
	case t.state == claimed || t.attempt > 0 || t.progressSize != 0:
		note, r.failedUnits = "The deadline came before the answer: ask again, with a later deadline.", []string{"dialogue"}
	case roster.Agentless(tx):
		note, r.failedUnits = "No node of the swarm runs the built-in agents: start one without --agents none.", []string{"dialogue"}
	default:
		note, r.failedUnits = "No node took the question before its deadline: give a later one, and see that a node with agents is up.", []string{"dialogue"}
	}
	if r.notes = []string{note}; r.payload == "" {
		payload, _ := json.Marshal(contracts.QueryAnswer{Answer: note, ThreadID: cmp.Or(requests.Get(tx, keyOf(t.seq)).threadID, t.id)}) // it holds only checked text
		r.payload, r.notes = string(payload), nil
	}
}
