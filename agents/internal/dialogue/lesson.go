package dialogue

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// The bounds of what one question leaves behind.
const (
	termsOfQuestion = 20
	planBytesKept   = 16 << 10
)

// byAgent reports a question that A4, A5 or A8 sent, for which no person waits.
func (t *turn) byAgent() bool {
	return contracts.BuiltinAgent(t.job.Request.Requester.InternalUserID).Profile().Agent != ""
}

func (t *turn) learns() bool { return t.job.Authorization.Learn && !t.byAgent() }

// stems is the same for texts that differ in case, accents, punctuation and the forms of their words.
func stems(text string) string {
	var all []string
	for _, token := range english.Tokens(text) {
		if !token.Sign && token.Stem != "" {
			all = append(all, token.Stem)
		}
	}
	return strings.Join(all, " ")
}

func termsOf(words []string) (terms []contracts.UnknownTerm) {
	for _, word := range words {
		term := contracts.UnknownTerm{Term: strings.ToLower(strings.Join(strings.Fields(word), " ")), Key: stems(word)}
		if len(terms) < termsOfQuestion && contracts.CheckName("term", term.Term) == nil && contracts.CheckName("key", term.Key) == nil &&
			!slices.ContainsFunc(terms, func(other contracts.UnknownTerm) bool { return other.Key == term.Key }) {
			terms = append(terms, term)
		}
	}
	return terms
}

// lesson is what the domain learns from the turn, or nil.
func (t *turn) lesson() *contracts.RecordQuestion {
	if !t.learns() || t.job.Request.RequestType != contracts.RequestExecuteQuery {
		return nil
	}
	lesson := &contracts.RecordQuestion{Choices: len(t.job.Answers)}
	question := &contracts.RecentQuestion{Text: t.query.Text, Table: t.query.Table}
	switch {
	case t.out.Status == contracts.ResultNeedsUser:
		lesson.Outcome = contracts.QuestionChoice
		return lesson
	case t.out.Reason == contracts.ReasonDeclined:
		lesson.Outcome, lesson.Unknown = contracts.QuestionDeclined, termsOf(t.answer.UnknownWords)
		for _, name := range t.picked {
			lesson.Tables = append(lesson.Tables, contracts.TableReading{Table: name})
		}
	case t.result != nil:
		lesson.Outcome, lesson.Remember, question.Answered = contracts.QuestionAnswered, t.chosen, true
		for _, reading := range t.answer.Tables {
			lesson.Tables = append(lesson.Tables, contracts.TableReading{Table: reading.Table, Version: reading.Version})
		}
		for _, used := range t.answer.Knowledge {
			question.Keys = append(question.Keys, used.Key)
		}
		if plan, err := json.Marshal(t.answer.Plan); err == nil && len(plan) <= planBytesKept {
			question.Plan = plan
		}
		if slots := t.reading.Slots; slots != nil && len(slots.Turns) > 0 {
			question.Follows, question.Chosen = slots.Turns[:len(slots.Turns)-1], slots.Chosen
		}
	default:
		return nil
	}
	// A plan that comes with a text does not show that its words are understood.
	if t.query.Plan == nil {
		if lesson.Question = question; question.Answered {
			lesson.Stems = stems(t.query.Text)
		}
	}
	return lesson
}

func (t *turn) learn(ctx context.Context) error {
	lesson := t.lesson()
	if lesson == nil {
		return nil
	}
	_, err := client.Do(ctx, t.job.Client(), contracts.QuestionRecord, *lesson)
	return err
}
