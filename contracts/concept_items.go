package contracts

import (
	"strings"
	"time"
)

// OpConcept stands for the concept whose key is its value. Only a [Concept] has
// it: a plan has that concept's own expression in its place.
const OpConcept Operator = "concept"

// ConceptKind says what a concept's value is.
type ConceptKind string

// The kinds.
const (
	ConceptColumn  ConceptKind = "column"
	ConceptFilter  ConceptKind = "filter"
	ConceptFormula ConceptKind = "formula"
)

// ConceptSource says where a meaning comes from.
type ConceptSource string

// The sources. The last three are those of a [MeaningCandidate] alone.
const (
	SourceColumn   ConceptSource = "column"
	SourceDocument ConceptSource = "document"
	SourceOpinion  ConceptSource = "opinion"
	SourceFeedback ConceptSource = "feedback"
	SourceValues   ConceptSource = "values"
	SourceFormula  ConceptSource = "formula"
	SourceConcept  ConceptSource = "concept"
)

// Concept is the value of a knowledge item under meaning/.
type Concept struct {
	Name     string        `json:"name" help:"The word."`
	Synonyms []string      `json:"synonyms,omitzero" help:"Its other names."`
	Table    string        `json:"table" help:"The table in which it has this meaning."`
	Kind     ConceptKind   `json:"kind" help:"column, filter or formula."`
	Means    string        `json:"means" help:"The defining words."`
	Value    Expression    `json:"value" help:"What they were resolved to."`
	Off      bool          `json:"off,omitzero" help:"Whether a person has switched it off."`
	Source   ConceptSource `json:"source" help:"column, document, opinion or feedback."`
	Document string        `json:"document,omitzero" help:"The document that defines it."`
	DataType string        `json:"data_type,omitzero" help:"The table's data type."`
}

// Names gives the name and then the synonyms.
func (c *Concept) Names() []string { return append([]string{c.Name}, c.Synonyms...) }

// ConceptKey is the key that a concept gets when it is first defined, such as
// meaning/orders/net_revenue.
func ConceptKey(table, name string) string {
	return keyUnder(strings.TrimSuffix(MeaningPrefix, "/"), table, strings.Join(strings.Fields(strings.ToLower(name)), "_"))
}

// KnownConcept is a concept with its standing.
type KnownConcept struct {
	Concept
	Key      string   `json:"key" help:"Its knowledge item."`
	Version  uint64   `json:"version" help:"The item's version."`
	Tier     Tier     `json:"tier" help:"candidate, confirmed, approved, stale or rejected."`
	Disputed bool     `json:"disputed" help:"Whether its conflict is open."`
	InUse    bool     `json:"in_use" help:"Whether answers use it."`
	WhyNot   string   `json:"why_not,omitzero" help:"Why they do not."`
	Uses     []string `json:"uses,omitzero" help:"The keys of the concepts that it is built on, also through others."`
}

// ConceptDetail is the result_payload of node_detail.
type ConceptDetail struct {
	Concept    KnownConcept      `json:"concept" help:"The concept."`
	Expanded   *Expression       `json:"expanded,omitzero" help:"Its value with those of the concepts that it uses put in."`
	UsedBy     []string          `json:"used_by" help:"The keys of the concepts that are built on it."`
	Supporters []string          `json:"supporters" help:"Who holds this meaning."`
	Evidence   []ConceptEvidence `json:"evidence" help:"Where it was said."`
	ConflictID string            `json:"conflict_id,omitzero" help:"Its conflict, while it has rivals."`
	Rivals     []RivalMeaning    `json:"rivals" help:"The other meanings that were given."`
	History    []ConceptVersion  `json:"history" help:"Its last 50 changes, oldest first."`
	Questions  []MeaningQuestion `json:"questions" help:"The open questions about it."`
}

// ConceptEvidence is a piece of evidence for a concept's value.
type ConceptEvidence struct {
	Source   ConceptSource `json:"source" help:"column, document, opinion or feedback."`
	Said     string        `json:"said" help:"The words."`
	By       string        `json:"by,omitzero" help:"The person."`
	Document string        `json:"document,omitzero" help:"The document."`
	Reason   string        `json:"reason,omitzero" help:"The person's reason."`
}

// RivalMeaning is a side of a concept's conflict.
type RivalMeaning struct {
	Means      string   `json:"means" help:"Its defining words."`
	ValueHash  string   `json:"value_hash" help:"Its hash."`
	Tier       Tier     `json:"tier" help:"Its tier."`
	Supporters []string `json:"supporters" help:"Who holds it."`
}

// ConceptVersion is a step in a concept's history.
type ConceptVersion struct {
	Time      time.Time `json:"time" help:"When it happened."`
	Change    Change    `json:"change" help:"created, supported, challenged, updated, transition, reverted or resolved."`
	Principal string    `json:"principal" help:"Who did it."`
	Version   uint64    `json:"version" help:"The item's version then."`
	Tier      Tier      `json:"tier" help:"Its tier then."`
	Means     string    `json:"means" help:"Its defining words then."`
	Off       bool      `json:"off,omitzero" help:"Whether it was switched off."`
	Reason    string    `json:"reason,omitzero" help:"Why."`
}

// MeaningQuestion is the payload of deliberation_question. It stays open until a
// person defines or judges its term, or dismisses it.
type MeaningQuestion struct {
	ID       string    `json:"id" help:"The same for the same question."`
	Question string    `json:"question" help:"What people are asked."`
	Term     string    `json:"term" help:"The word that it is about."`
	Table    string    `json:"table,omitzero" help:"The table, if that is known."`
	Key      string    `json:"key,omitzero" help:"The concept, if there is one."`
	Document string    `json:"document,omitzero" help:"The document that raised it."`
	Options  []string  `json:"options,omitzero" help:"The readings or tables that could be meant."`
	AskedAt  time.Time `json:"asked_at" help:"When it was first asked."`
}

// OpenQuestions is the result_payload of a node_detail without a name.
type OpenQuestions struct {
	Questions []MeaningQuestion `json:"questions" help:"The questions, oldest first."`
}

// ConceptEvent is the payload of meaning_changed and node_state_changed.
type ConceptEvent struct {
	Key     string   `json:"key" help:"The concept's knowledge item."`
	Table   string   `json:"table" help:"Its table."`
	Names   []string `json:"names" help:"Its names."`
	Version uint64   `json:"version" help:"The item's version."`
	Tier    Tier     `json:"tier" help:"Its tier."`
	State   string   `json:"state" help:"on, off, stale or rejected."`
	UsedBy  []string `json:"used_by,omitzero" help:"The keys of the concepts that are built on it, and so change with it."`
}
