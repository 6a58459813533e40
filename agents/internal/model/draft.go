package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	openai "github.com/sashabaranov/go-openai"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/interpreter"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	maxQuestionBytes = 4 << 10 // with the turns before it
	maxPlanBytes     = 16 << 10
	maxObjectsTried  = 64
)

var errDeclined = errors.New("it could not answer this from the tables either")

// Draft asks the model for the plan of a question that A1 has declined. The
// catalog must hold only what the asker may see. The reading has a plan that is
// ready to run, its slots and keys, and a note that the model drafted it.
func (m *Model) Draft(ctx context.Context, c *client.Client, catalog *sheet.Catalog, request interpreter.Request) (interpreter.Reading, error) {
	turns, chosen := turnsOf(catalog, request)
	// The options of a choice may be cells, and a plan that ignored the choice would be wrong.
	if chosen || len(catalog.Tables) == 0 || len(strings.Join(turns, "")) > maxQuestionBytes {
		return interpreter.Reading{}, ErrNone
	}
	l, err := m.open(ctx, c, contracts.EgressColumnNames)
	if err != nil {
		return interpreter.Reading{}, err
	}
	withValues, sendable := l.policy.Egress == contracts.EgressValues, catalog
	if !withValues {
		sendable = withoutValues(catalog)
	}
	messages := []message{
		{Role: openai.ChatMessageRoleSystem, Content: l.instructions(planInstructions, contracts.ForPlans)},
		{Role: openai.ChatMessageRoleUser, Content: describe(sendable, request.Table, turns)},
	}
	for try := 1; ; try++ {
		answer, err := l.ask(ctx, messages)
		if err != nil {
			return interpreter.Reading{}, err
		}
		// The second try is told only what follows from the catalog that may be sent.
		plan, fault := readPlan(sendable, answer)
		reason := "it gave no valid plan"
		if errors.Is(fault, errDeclined) {
			return interpreter.Reading{}, fmt.Errorf("%w: %w", ErrUnusable, fault)
		} else if fault == nil {
			var keys []string
			if keys, fault = ground(catalog, request.Table, turns, plan); fault == nil {
				return interpreter.Reading{
					Plan: plan, Keys: keys, Slots: &interpreter.Slots{Table: plan.Table, Turns: turns},
					Notes: []string{"A language model drafted the plan, and moot calculated the result. Check that the steps are what you meant."},
				}, nil
			}
			// Whether a plan is grounded tells something about the cells.
			if reason = fault.Error(); !withValues {
				try++
			}
		}
		if try >= 2 {
			return interpreter.Reading{}, fmt.Errorf("%w: %s", ErrUnusable, reason)
		}
		messages = append(messages,
			message{Role: openai.ChatMessageRoleAssistant, Content: cut(answer+" ", maxPlanBytes)},
			message{Role: openai.ChatMessageRoleUser, Content: "That was refused: " + cut(fault.Error(), 1000) + "\nGive a corrected plan, or decline."})
	}
}

// turnsOf gives the question, after the asker's earlier ones if it builds on them,
// and whether any of them needed a choice.
func turnsOf(catalog *sheet.Catalog, request interpreter.Request) (turns []string, chosen bool) {
	if p := request.Previous; p != nil && catalog.Table(p.Table) != nil && followsOn(request.Text) {
		turns, chosen = slices.Clone(p.Turns), len(p.Chosen) > 0
	}
	return append(turns, request.Text), chosen || len(request.Chosen) > 0
}

// readPlan takes the first JSON object that is a plan or a refusal, whatever stands around it.
func readPlan(catalog *sheet.Catalog, answer string) (*contracts.QueryPlan, error) {
	for range maxObjectsTried {
		start := strings.IndexByte(answer, '{')
		// A sub-query of a broken plan is no answer to the question.
		if start < 0 || strings.HasSuffix(strings.TrimRight(answer[:start], ": \t\r\n"), `"query"`) {
			break
		}
		object, err := jsontext.NewDecoder(strings.NewReader(cut(answer[start:], maxPlanBytes))).ReadValue()
		var found struct {
			Decline jsontext.Value `json:"decline"`
			Select  jsontext.Value `json:"select"`
		}
		if answer = answer[start+1:]; err != nil || json.Unmarshal(object, &found) != nil {
			continue
		}
		if found.Select != nil {
			return decodePlan(catalog, object)
		} else if found.Decline != nil {
			return nil, errDeclined
		}
	}
	return nil, errors.New("it has no JSON object that is a plan")
}

// constants lets a number stand without quotes, as models often write it.
var constants = json.WithUnmarshalers(json.UnmarshalFromFunc(func(dec *jsontext.Decoder, text *string) error {
	if dec.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	number, err := dec.ReadValue()
	*text = string(number)
	return err
}))

// decodePlan refuses an unknown field, which may be a condition that would be lost.
func decodePlan(catalog *sheet.Catalog, object jsontext.Value) (*contracts.QueryPlan, error) {
	plan := new(contracts.QueryPlan)
	if err := json.Unmarshal(object, plan, json.RejectUnknownMembers(true), constants); err != nil {
		return nil, err
	}
	return plan, calculator.Check(catalog, plan)
}

// cut keeps at most so many bytes, and whole characters.
func cut(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "")
}
