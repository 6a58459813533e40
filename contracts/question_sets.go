package contracts

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
)

// The operations on the sets of questions that A4 runs.
var (
	QuestionSetPut = declare[PutQuestionSet, OneQuestionSet]("question_set.put", write, MayConfirmQuestionSet,
		"Store a set of questions with their expected answers. A changed set has to be confirmed again.")
	QuestionSetConfirm = declare[ConfirmQuestionSet, OneQuestionSet]("question_set.confirm", write|lingers, MayConfirmQuestionSet,
		"Confirm a question set, and wait for its first run, whose answers are taken where none was expected.")
	QuestionSetGet = grant(declare[GetQuestionSet, OneQuestionSet]("question_set.get", read, MayReadWork,
		"Show a question set."), AgentEvaluator, AgentMeaning)
	QuestionSetList = grant(declare[ListQuestionSets, Page[QuestionSet]]("question_set.list", read, MayReadWork,
		"List the question sets by name, without their questions."), AgentEvaluator, AgentMeaning)
	QuestionSetDelete = declare[DeleteQuestionSet, Empty]("question_set.delete", write|shrinks, MayConfirmQuestionSet,
		"Delete a question set, with its evaluations.")
	QuestionSetTake = grant(declare[TakeAnswers, OneQuestionSet]("question_set.take", write, MayBeBuiltin,
		"Store answers as the expected ones of a confirmed set's questions that have none."), AgentEvaluator)
)

// The ledger's entries about question sets.
var (
	LedgerQuestionSetConfirmed = ledgerKind("question_set_confirmed", "A person confirmed a version of the question set that is the subject.")
	LedgerQuestionSetDeleted   = ledgerKind("question_set_deleted", "The question set that is the subject was deleted.")
)

// Limits on question sets.
const (
	MaxQuestionSets     = 20 // in one domain
	MaxSetQuestions     = 250
	MaxQuestionSetBytes = 128 << 10 // of texts and expected values
)

// SetQuestion is a question, and what its answer should be.
type SetQuestion struct {
	Text     string          `json:"text" help:"The question, in English."`
	Table    string          `json:"table,omitzero" help:"The table that it is about, if several could be meant."`
	Expected json.RawMessage `json:"expected,omitzero" help:"One value, a list of values, or a list of rows. If left out, the answer at confirmation is taken."`
	Decline  bool            `json:"decline,omitzero" help:"The question should be declined."`
	Taken    bool            `json:"taken,omitzero" help:"Set by moot: what is expected is the answer at confirmation."`
	Digest   string          `json:"digest,omitzero" help:"Set by moot: the hash of a taken answer. expected then shows its first rows."`
}

// Open reports a question of which nothing is expected yet.
func (q SetQuestion) Open() bool { return len(q.Expected) == 0 && !q.Decline }

func (q *SetQuestion) check() error {
	if q.Text = strings.TrimSpace(q.Text); string(q.Expected) == "null" {
		q.Expected = nil
	}
	if q.Decline && len(q.Expected) > 0 {
		return ErrInvalid.Errorf("it has both expected and decline: give one")
	}
	if err := cmp.Or(checkQuestion(q.Text), optionalName("table", q.Table), optionalName("digest", q.Digest), checkPayload("expected", &q.Expected)); err != nil {
		return err
	}
	if len(q.Expected) > 0 && !tabular(q.Expected, 2) {
		return ErrInvalid.Errorf(`expected is not a value, a list of values or a list of rows: give one such as 42, ["north", "south"] or [["north", 30], ["south", 12]]`)
	}
	return nil
}

// tabular reports JSON without objects, whose lists go no deeper than levels.
func tabular(value json.RawMessage, levels int) bool {
	if value[0] != '[' {
		return value[0] != '{'
	}
	var items []json.RawMessage
	if levels == 0 || json.Unmarshal(value, &items) != nil {
		return false
	}
	for _, item := range items {
		if !tabular(item, levels-1) || (item[0] == '[') != (items[0][0] == '[') {
			return false
		}
	}
	return true
}

// QuestionSet is a named list of questions.
type QuestionSet struct {
	Name        string        `json:"name" help:"Its name."`
	Version     uint64        `json:"version" help:"It rises with each change, and never repeats, even after a delete."`
	Confirmed   bool          `json:"confirmed" help:"Whether a person has confirmed this version. Only then is it run."`
	Count       int           `json:"count" help:"The number of its questions."`
	Questions   []SetQuestion `json:"questions,omitzero" help:"The questions. Lists leave them out."`
	DataTypes   DataTypes     `json:"data_types,omitzero" help:"The data types that it was stored with. Absent if it is hidden from every account with allowed_types."`
	UpdatedBy   string        `json:"updated_by" help:"The account that stored this version."`
	UpdatedAt   time.Time     `json:"updated_at" help:"When it did."`
	ConfirmedBy string        `json:"confirmed_by,omitzero" help:"The person who confirmed it."`
	ConfirmedAt time.Time     `json:"confirmed_at,omitzero" help:"When they did."`
}

// OneQuestionSet is the output of operations on a question set.
type OneQuestionSet struct {
	QuestionSet QuestionSet `json:"question_set" help:"The set."`
	Result      *Result     `json:"result,omitzero" help:"After a confirmation: the result of the first run, as evaluation.run gives it."`
}

// PutQuestionSet is the input of question_set.put. An identical one changes nothing.
type PutQuestionSet struct {
	Name      string        `json:"name" help:"The set's name."`
	Questions []SetQuestion `json:"questions" help:"Up to 250 questions."`
	DataTypes DataTypes     `json:"data_types,omitzero" help:"The data types that an account must be allowed to see it. Without any, all of yours."`
}

func (in *PutQuestionSet) prepare() error {
	if n := len(in.Questions); n == 0 || n > MaxSetQuestions {
		return ErrInvalid.Errorf(`questions has %d entries: give 1 to %d, such as [{"text": "how many orders are there?", "expected": 42}]`, n, MaxSetQuestions)
	}
	size, seen := 0, map[[2]string]int{}
	for i := range in.Questions {
		q := &in.Questions[i]
		err := q.check()
		if first := seen[[2]string{q.Text, q.Table}]; err == nil && first > 0 {
			err = ErrInvalid.Errorf("it repeats question %d: leave one out", first)
		}
		if err != nil {
			return ErrInvalid.Errorf("question %d: %s", i+1, AsError(err).Detail)
		}
		seen[[2]string{q.Text, q.Table}], size = i+1, size+len(q.Text)+len(q.Table)+len(q.Expected)
	}
	if size > MaxQuestionSetBytes {
		return ErrTooLarge.Errorf("the questions have %d bytes, and may have %d: split the set, or leave long answers to be taken at confirmation", size, MaxQuestionSetBytes)
	}
	return cmp.Or(CheckName("name", in.Name), in.DataTypes.check())
}

// ConfirmQuestionSet is the input of question_set.confirm.
type ConfirmQuestionSet struct {
	Name    string    `json:"name" help:"The set."`
	Version uint64    `json:"version,omitzero" help:"Only if this is still its version."`
	Wait    *Duration `json:"wait,omitzero" help:"How long to wait for the first run, at most 5m (5m)."`
}

func (in *ConfirmQuestionSet) prepare() error {
	return cmp.Or(CheckName("name", in.Name), checkErrandWait(&in.Wait))
}

func (in *ConfirmQuestionSet) waitField() *Duration { return in.Wait }

// GetQuestionSet is the input of question_set.get.
type GetQuestionSet struct {
	Name  string `json:"name" help:"The set."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *GetQuestionSet) prepare() error { return CheckName("name", in.Name) }

// ListQuestionSets is the input of question_set.list.
type ListQuestionSets struct {
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListQuestionSets) prepare() error { return checkPage(in.After, &in.Limit) }

// DeleteQuestionSet is the input of question_set.delete.
type DeleteQuestionSet struct {
	Name string `json:"name" help:"The set."`
}

func (in *DeleteQuestionSet) prepare() error { return CheckName("name", in.Name) }

// TakeAnswers is the input of question_set.take.
type TakeAnswers struct {
	Name      string        `json:"name" help:"The set."`
	Version   uint64        `json:"version" help:"The version that was run."`
	Questions []SetQuestion `json:"questions" help:"The questions, with the answers to take."`
	DataTypes DataTypes     `json:"data_types,omitzero" help:"Those of the tables that the answers come from."`
}

func (in *TakeAnswers) prepare() error {
	return cmp.Or(CheckName("name", in.Name), in.DataTypes.check())
}
