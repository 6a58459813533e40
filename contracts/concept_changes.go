package contracts

import (
	"cmp"
	"slices"
	"strings"
)

// Limits on concepts.
const (
	MaxConcepts       = 2000 // in one domain
	MaxConceptChanges = 100  // in one batch
	MaxSynonyms       = 32   // of one concept
)

// ConceptAction is what a [ConceptChange] does.
type ConceptAction string

// The actions.
const (
	ActionDefine        ConceptAction = "define"
	ActionAddSynonym    ConceptAction = "add_synonym"
	ActionRemoveSynonym ConceptAction = "remove_synonym"
	ActionOff           ConceptAction = "off"
	ActionOn            ConceptAction = "on"
	ActionTellApart     ConceptAction = "tell_apart"
	ActionConfirm       ConceptAction = "confirm"
	ActionApprove       ConceptAction = "approve"
	ActionReject        ConceptAction = "reject"
	ActionDismiss       ConceptAction = "dismiss" // closes the open questions about a word
)

// ConceptChange is one change in a batch.
type ConceptChange struct {
	Action ConceptAction `json:"action,omitzero" help:"define (the default), add_synonym, remove_synonym, off, on, tell_apart, confirm, approve, reject, or dismiss for an open question."`
	Name   string        `json:"name,omitzero" help:"A name of the concept, or its key."`
	Table  string        `json:"table,omitzero" help:"Its table, if several could be meant."`

	Text     string      `json:"text,omitzero" help:"For define, in place of name and means: a sentence, such as: revenue is price times quantity."`
	Means    string      `json:"means,omitzero" help:"For define: what the name means, such as: price times quantity."`
	Value    *Expression `json:"value,omitzero" help:"For define, in place of means: an expression as in a plan. The op concept uses the concept that its value names."`
	Tier     Tier        `json:"tier,omitzero" help:"For define: candidate (the default), confirmed or approved."`
	Replace  bool        `json:"replace,omitzero" help:"For define: take the place of a meaning that others gave or confirmed, and do not become its rival."`
	Synonyms []string    `json:"synonyms,omitzero" help:"For define, add_synonym and remove_synonym: the other names."`

	Other   string `json:"other,omitzero" help:"For tell_apart: the concept that gives up the names which the two share. Without it, the concept's rival meaning."`
	NewName string `json:"new_name,omitzero" help:"For tell_apart: what the other is called from now on."`

	Version uint64 `json:"version,omitzero" help:"The version that you have seen. It must still be the current one."`
	Reason  string `json:"reason,omitzero" help:"Why. It goes in the item's history."`
}

func checkConceptChanges(changes []ConceptChange) error {
	if len(changes) == 0 || len(changes) > MaxConceptChanges {
		return ErrInvalid.Errorf(`changes has %d entries: give 1 to %d, such as [{"text": "revenue is price times quantity"}, {"action": "approve", "name": "revenue"}]`,
			len(changes), MaxConceptChanges)
	}
	for i := range changes {
		if err := changes[i].check(); err != nil && len(changes) > 1 {
			return ErrInvalid.Errorf("change %d: %s", i+1, AsError(err).Detail)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c *ConceptChange) check() error {
	c.Action = cmp.Or(c.Action, ActionDefine)
	return cmp.Or(
		checkChoice("action", c.Action, ActionDefine, ActionAddSynonym, ActionRemoveSynonym, ActionOff, ActionOn, ActionTellApart,
			ActionConfirm, ActionApprove, ActionReject, ActionDismiss),
		c.checkFields(), optionalName("name", c.Name), optionalName("table", c.Table), optionalName("other", c.Other), optionalName("new_name", c.NewName),
		checkChoice("tier", cmp.Or(c.Tier, TierCandidate), TierCandidate, TierConfirmed, TierApproved),
		checkNames("synonyms", new(slices.Clone(c.Synonyms)), MaxSynonyms), checkText("reason", c.Reason),
	)
}

func (c *ConceptChange) checkFields() error {
	said, named := strings.TrimSpace(c.Text) != "", c.Name != "" && (strings.TrimSpace(c.Means) != "" || c.Value != nil)
	defines, renames := c.Action == ActionDefine, c.Action == ActionAddSynonym || c.Action == ActionRemoveSynonym
	switch {
	case len(c.Text)+len(c.Means) > MaxQuestionBytes:
		return ErrInvalid.Errorf("the definition has %d bytes: say it in at most %d, or register it as a document", len(c.Text)+len(c.Means), MaxQuestionBytes)
	case defines && (said == named || said && (c.Means != "" || c.Value != nil)):
		return ErrInvalid.Errorf(`a definition is a text, such as "revenue is price times quantity", or else a name with means or value: give one of the two`)
	case !defines && c.Name == "":
		return ErrInvalid.Errorf(`name is missing: give a concept that "moot concept list" shows`)
	case !defines && (said || c.Means != "" || c.Value != nil || c.Tier != "" || c.Replace):
		return ErrInvalid.Errorf("text, means, value, tier and replace are for define, and the action is %s: make two changes", c.Action)
	case renames && len(c.Synonyms) == 0:
		return ErrInvalid.Errorf(`synonyms is missing: give the other names, such as ["turnover"]`)
	case !renames && !defines && len(c.Synonyms) > 0:
		return ErrInvalid.Errorf("synonyms does not go with %s: make an add_synonym of it", c.Action)
	case (c.Action == ActionTellApart) != (c.Other != "" || c.NewName != ""):
		return ErrInvalid.Errorf("tell_apart takes other or new_name or both, and no other action does")
	}
	return nil
}

// ConceptOutcome is the result_payload of a request that changes concepts.
type ConceptOutcome struct {
	Concepts  []KnownConcept    `json:"concepts" help:"The concepts that it was about, as they are now."`
	Questions []MeaningQuestion `json:"questions,omitzero" help:"What people are asked, since it could not be worked out."`
}

// Precheck is the result_payload of precheck_opinion.
type Precheck struct {
	Concepts []KnownConcept `json:"concepts" help:"The concepts that it is about, as they would be."`
	Checked  int            `json:"checked" help:"How many recent and confirmed questions were tried."`
	Changed  []AnswerChange `json:"changed" help:"Those that have an answer, and would get another or none."`
	Answered []AnswerChange `json:"answered" help:"Those that have no answer, and would get one."`
}

// AnswerChange is a question with its answer on the newest data, without and with a change.
type AnswerChange struct {
	Text      string `json:"text" help:"The question."`
	Table     string `json:"table,omitzero" help:"The table that it was asked about."`
	Confirmed bool   `json:"confirmed,omitzero" help:"Whether it is in a confirmed question set."`
	Before    string `json:"before" help:"The answer now, or why there is none."`
	After     string `json:"after" help:"The answer after the change, or why there would be none."`
}

// MeaningOpinion is the payload of meaning_opinion. What defines nothing becomes
// a question to people. The result_payload is a [ConceptOutcome].
type MeaningOpinion struct {
	Text     string `json:"text" help:"The correction, such as: revenue is price times quantity."`
	Term     string `json:"term,omitzero" help:"The word that it is about, if the text does not say."`
	Table    string `json:"table,omitzero" help:"The table of the answer that is corrected."`
	Answer   string `json:"request_id,omitzero" help:"That answer."`
	Person   string `json:"person,omitzero" help:"Who gave the correction."`
	Question string `json:"question,omitzero" help:"What had been asked."`
}

// DeliberateCandidate is the payload of deliberate_candidate, which asserts
// nothing. The result_payload is a [Deliberation].
type DeliberateCandidate struct {
	Term      string   `json:"term" help:"The word whose meaning is sought."`
	Table     string   `json:"table,omitzero" help:"Look in this table only."`
	Questions []string `json:"questions,omitzero" help:"Questions that used it."`
}

// Deliberation is what a word may mean. It holds no cell.
type Deliberation struct {
	Term       string             `json:"term" help:"The word."`
	Candidates []MeaningCandidate `json:"candidates" help:"What it may mean, the likeliest first."`
	Passages   []string           `json:"passages,omitzero" help:"Where documents name it."`
}

// MeaningCandidate is a possible meaning. A person takes it with concept.define,
// giving the term as name, and its means and table.
type MeaningCandidate struct {
	Table    string        `json:"table" help:"The table."`
	Kind     ConceptKind   `json:"kind" help:"column, filter or formula."`
	Means    string        `json:"means" help:"The defining words."`
	Source   ConceptSource `json:"source" help:"column, values, document, formula or concept."`
	Score    int           `json:"score" help:"How likely it is, from 1 to 100."`
	Evidence []string      `json:"evidence" help:"What speaks for it."`
}
