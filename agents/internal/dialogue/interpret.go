package dialogue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"github.com/moot/moot/agents/internal/interpreter"
	"github.com/moot/moot/agents/internal/model"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// secondOpinion is how long an answer that A1 has planned waits for the model.
const secondOpinion = 5 * time.Second

// interpret is step 3. It ends with a plan, a choice or a refusal.
func (t *turn) interpret(ctx context.Context) error {
	if t.query.Plan != nil {
		t.reading, t.answer.PlannedBy = interpreter.Reading{Plan: t.query.Plan}, cmp.Or(t.query.PlannedBy, contracts.ByAsker)
		if t.answer.PlannedBy == contracts.ByModel {
			t.note("A language model drafted this plan. Check that the steps are what you meant.")
		}
		return t.recallOrigin(ctx)
	}
	previous, skipped := t.thread.before(t.job.Request.RequestID)
	request := interpreter.Request{Text: t.query.Text, Table: t.query.Table, Previous: previous, Chosen: map[string]string{}}
	for {
		var err error
		if t.reading, err = t.askInterpreter(ctx, request); err != nil {
			return err
		}
		choice := t.reading.Choice
		if choice == nil {
			break
		}
		// What is remembered is tried once, lest a choice that comes again go round for ever.
		option, settled, err := t.settle(ctx, choice, request.Chosen[choice.Slot] == "")
		if err != nil {
			return err
		}
		if !settled {
			t.ask(choice.Question, choice.Options)
			return nil
		}
		request.Chosen[choice.Slot] = option
	}

	drafted := t.askModel(ctx, request)
	switch {
	case t.reading.Plan != nil:
		t.answer.PlannedBy, t.rival = contracts.ByInterpreter, drafted
	case drafted.Plan != nil:
		t.answer.PlannedBy, t.reading = contracts.ByModel, drafted
	default:
		t.answer.KnownWords, t.answer.UnknownWords = t.reading.Known, t.reading.Unknown
		t.turnDown(t.reading.Reason)
		return nil
	}
	t.out.Notes = append(t.out.Notes, t.reading.Notes...)
	if slots := t.reading.Slots; slots != nil && len(slots.Turns) > 1 {
		if t.noteOutdated(ctx); skipped {
			t.note("The question before got no answer, so this one follows on from %q.", slots.Turns[len(slots.Turns)-2])
		}
	}
	return nil
}

// askInterpreter calls A1 in process, with the envelopes that a task would have.
func (t *turn) askInterpreter(ctx context.Context, request interpreter.Request) (reading interpreter.Reading, err error) {
	if err := contracts.CheckPair(contracts.AgentDialogue, contracts.RequestInterpretQuery, contracts.AgentInterpreter); err != nil {
		return reading, err
	}
	envelope, tables := t.job.Request, t.loaded.Catalog
	envelope.RequestID, envelope.CauseRef = envelope.RequestID+"/interpret", envelope.RequestID
	envelope.RequestType, envelope.FormatVersion = contracts.RequestInterpretQuery, 1
	envelope.Requester.InternalUserID = string(contracts.AgentDialogue)
	if envelope.RequestPayload, err = json.Marshal(request); err != nil {
		return reading, err
	}
	result, err := help(ctx, t.Agent, unitInterpreter, func(context.Context) (contracts.Result, error) {
		return t.Interpreter(tables, envelope), nil
	})
	if err == nil && (result.ResultStatus == contracts.ResultFailed || json.Unmarshal(result.ResultPayload, &reading) != nil) {
		err = &failure{unit: unitInterpreter}
	}
	return reading, err
}

// Interpret is A1's end of interpret_query.
func Interpret(tables *sheet.Catalog, envelope contracts.Request) contracts.Result {
	result := contracts.Result{RequestID: envelope.RequestID, TraceID: envelope.TraceID, ResultStatus: contracts.ResultFailed}
	var request interpreter.Request
	err := cmp.Or(
		contracts.CheckPair(contracts.BuiltinAgent(envelope.Requester.InternalUserID), envelope.RequestType, contracts.AgentInterpreter),
		json.Unmarshal(envelope.RequestPayload, &request))
	if err != nil {
		result.Reason = err.Error()
		return result
	}
	reading := interpreter.Interpret(tables, request)
	result.ResultPayload, _ = json.Marshal(reading) // it holds only text and numbers
	switch {
	case reading.Plan != nil:
		result.ResultStatus, result.UserNotesList = contracts.ResultOK, reading.Notes
	case reading.Choice != nil:
		result.ResultStatus = contracts.ResultNeedsUser
	default:
		result.ResultStatus, result.Reason = contracts.ResultPartial, reading.Reason
	}
	return result
}

// askModel gives the model's plan, if the domain has a model and that gave one.
func (t *turn) askModel(ctx context.Context, request interpreter.Request) interpreter.Reading {
	if t.modelless = t.byAgent(); t.modelless {
		return interpreter.Reading{}
	}
	ctx, stop := within(ctx, toDoWithout)
	defer stop()
	if t.reading.Plan != nil {
		ctx, stop = context.WithTimeout(ctx, secondOpinion)
		defer stop()
	}
	tables := t.loaded.Catalog
	request.Chosen = maps.Clone(request.Chosen)
	drafted, err := help(ctx, t.Agent, unitModel, func(ctx context.Context) (interpreter.Reading, error) {
		return t.Model.Draft(ctx, t.job.Client(), tables, request)
	})
	// A second opinion that is of no use takes nothing from the answer.
	if t.modelless = errors.Is(err, model.ErrNone) && len(request.Chosen) == 0; t.reading.Plan == nil || !errors.Is(err, model.ErrUnusable) {
		t.doWithoutModel(err)
	}
	return drafted
}

// doWithoutModel says why the built-in way answers. A model that is down or slow
// is no failure of the answer; a fault in the code that calls it is.
func (t *turn) doWithoutModel(err error) {
	failed, isFailure := errors.AsType[*failure](err)
	switch {
	case err == nil || errors.Is(err, model.ErrNone):
	case isFailure && !failed.late:
		t.modelless = true
		t.blame(failed)
	case errors.Is(err, model.ErrUnusable):
		t.note("T%s.", err.Error()[1:])
	case errors.Is(err, model.ErrUnavailable):
		t.modelless = true
		t.note("T%s.", err.Error()[1:])
	default:
		t.modelless = true
		t.note("The language model is not available: it was too slow.")
	}
}
