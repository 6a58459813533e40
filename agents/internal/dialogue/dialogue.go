// Package dialogue is A0: it runs a question about tables from start to end, and
// is the only agent that answers the user. Each of its six steps has a file.
//
// An attempt keeps nothing in memory that the next needs. The thread is in the
// swarm, and the answers to choices are on the task, so any node can carry on.
package dialogue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/interpreter"
	"github.com/moot/moot/agents/internal/model"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Slots is how many questions one node works on at once.
const Slots = 32

// Model drafts plans and sentences. See [model.Model].
type Model interface {
	Draft(context.Context, *client.Client, *sheet.Catalog, interpreter.Request) (interpreter.Reading, error)
	Word(context.Context, *client.Client, model.Wording) (string, error)
}

// Agent answers the questions of all domains.
type Agent struct {
	Tables *catalog.Catalog
	// Interpreter is A1. It takes a request of the type interpret_query.
	Interpreter func(*sheet.Catalog, contracts.Request) contracts.Result
	Model       Model
	StartSpan   StartSpan
	Logger      *slog.Logger

	results cache
	helpers sync.WaitGroup
}

// Wait returns once the helpers that ran past their deadlines have ended.
func (a *Agent) Wait() { a.helpers.Wait() }

// turn is one attempt at a question.
type turn struct {
	*Agent
	job      *agents.Job
	progress *progress

	query  contracts.Query
	thread *thread
	// open has the answers to choices that this attempt has not come upon yet.
	open []contracts.Answer

	view   *catalog.View
	picked []string // the tables that are loaded
	said   string   // the question, and the turns that it follows on
	loaded *catalog.Loaded
	// edits are the asker's answers to the doubts whose questions are settled.
	edits   []contracts.EditStructure
	settled []string

	// chosen has the asker's answers to choices that are to be remembered.
	chosen []contracts.Preference
	// origin is the answer that is run again, or that feedback is about.
	origin *earlier
	// moved are the rows that feedback includes or leaves out.
	moved []contracts.MarkedRow

	// reading is the one that is calculated, and rival the model's, if A1 has one too.
	reading, rival interpreter.Reading
	result         *calculator.Result
	decision       *contracts.Evidence
	// modelless says that the model is not worth asking again.
	modelless bool

	// out has a status once the steps before delivery have no more to do.
	out    agents.Result
	answer contracts.QueryAnswer
}

type step struct {
	name string
	run  func(context.Context) error
}

// Handle takes any of A0's tasks.
func (a *Agent) Handle(ctx context.Context, job *agents.Job) (agents.Result, error) {
	switch job.Request.RequestType {
	case contracts.RequestExecuteQuery:
		return a.Answer(ctx, job)
	case contracts.RequestSubmitFeedback:
		return a.converse(ctx, job, "feedback", (*turn).takeFeedback)
	case contracts.RequestConfirmEvidence:
		return a.converse(ctx, job, "confirm", (*turn).confirmRows)
	}
	return a.heed(ctx, job)
}

// Answer is the handler of execute_query.
func (a *Agent) Answer(ctx context.Context, job *agents.Job) (agents.Result, error) {
	return a.converse(ctx, job, "authorize", (*turn).authorize)
}

// converse runs the steps, of which the first reads the request.
func (a *Agent) converse(ctx context.Context, job *agents.Job, name string, first func(*turn, context.Context) error) (_ agents.Result, err error) {
	t := &turn{Agent: a, job: job, progress: follow(ctx, job, a.StartSpan), open: job.Answers}
	defer t.progress.close()
	ctx, end := t.progress.span(ctx, "question")
	defer func() { end(codeOf(err)) }()

	work, stop := within(ctx, toDeliver)
	defer stop()
	for _, s := range []step{
		{name, func(ctx context.Context) error { return first(t, ctx) }},
		{"retrieve", t.retrieve}, {"interpret", t.interpret}, {"calculate", t.calculate}, {"guard", t.guard},
	} {
		t.progress.reach(t.unfinished(s.name, overdue))
		err := t.take(work, s)
		if failed, ok := errors.AsType[*failure](err); ok {
			t.giveUp(s.name, failed)
		} else if err != nil {
			return agents.Result{}, err
		}
		if t.out.Status != "" {
			break
		}
	}
	if err := t.take(ctx, step{"deliver", t.deliver}); err != nil {
		return agents.Result{}, err
	}
	return t.out, nil
}

func (t *turn) take(ctx context.Context, s step) error {
	ctx, end := t.progress.span(ctx, s.name)
	err := s.run(ctx)
	end(codeOf(err))
	return err
}

func codeOf(err error) contracts.Code {
	failed, ok := errors.AsType[*failure](err)
	switch {
	case err == nil:
		return ""
	case ok && failed.late:
		return contracts.ReasonDeadline
	case ok:
		return contracts.ReasonHelperFailed
	}
	return contracts.AsError(err).Code
}

const overdue = "The deadline came"

// unfinished is the answer so far.
func (t *turn) unfinished(step, why string) contracts.QueryAnswer {
	sofar := t.answer
	sofar.Reached, sofar.Answer = step, fmt.Sprintf("%s in the step %q, so there is no whole answer.", why, step)
	sofar.ThreadID = cmp.Or(t.job.Request.ThreadID, t.job.Request.RequestID)
	return withLists(sofar)
}

func (t *turn) giveUp(step string, failed *failure) {
	t.answer = t.unfinished(step, "T"+failed.Error()[1:])
	t.blame(failed)
	t.out.Status, t.out.Reason = contracts.ResultPartial, string(codeOf(failed))
}

// blame names a helper that failed. The answer goes on, and ends as partial.
func (t *turn) blame(failed *failure) {
	t.out.FailedUnits = append(t.out.FailedUnits, string(failed.unit))
}

// decline ends the work without an answer.
func (t *turn) decline(reason, format string, args ...any) {
	t.out.Status, t.out.Reason, t.answer.Answer = contracts.ResultPartial, reason, fmt.Sprintf(format, args...)
}

func (t *turn) note(format string, args ...any) {
	t.out.Notes = append(t.out.Notes, fmt.Sprintf(format, args...))
}
