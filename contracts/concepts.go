package contracts

import (
	"cmp"
	"encoding/json"
)

// The operations on what a domain's words mean. A7 carries out all but the list,
// and a request that it refuses has a failed result, with the cause.
var (
	ConceptList = declare[ListConcepts, Page[KnownConcept]]("concept.list", read|byNode, MayReadWork,
		"List the concepts, each with its tier and whether answers use it.")
	ConceptGet = declareErrand[GetConcept]("concept.get", RequestNodeDetail, MayReadWork,
		"Show a concept with its rivals, its history, and the concepts that are built on it.")
	ConceptQuestions = declareErrand[ListConceptQuestions]("concept.questions", RequestNodeDetail, MayReadWork,
		"List the open questions to people about what words mean.")
	ConceptDefine = declareErrand[DefineConcept]("concept.define", RequestApplyNodeBatch, MayJudgeConcepts,
		"Say what a word means: a column, a filter or a formula.")
	ConceptApply = declareErrand[ApplyConcepts]("concept.apply", RequestApplyNodeBatch, MayJudgeConcepts,
		"Make several changes to concepts, all or none.")
	ConceptPrecheck = declareErrand[PrecheckConcept]("concept.precheck", RequestPrecheckOpinion, MayJudgeConcepts,
		"Show which answers a definition or a change would alter, and change nothing.")
	ConceptResolve = declareErrand[ResolveConcept]("concept.resolve", RequestResolveMeaningConflict, MayResolveConflict,
		"Pick one of a concept's rival meanings.")
	ConceptRevert = declareErrand[RevertConcept]("concept.revert", RequestRevertKnowledge, MayJudgeKnowledge,
		"Bring back an earlier version of a concept.")
)

// ListConcepts is the input of concept.list.
type ListConcepts struct {
	Table string `json:"table,omitzero" help:"Only the concepts of this table."`
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
}

func (in *ListConcepts) prepare() error {
	return cmp.Or(optionalName("table", in.Table), checkPage(in.After, &in.Limit))
}

// GetConcept is the input of concept.get, and the payload of node_detail, whose
// result_payload is a [ConceptDetail].
type GetConcept struct {
	Name  string    `json:"name" help:"A name of the concept, or its key."`
	Table string    `json:"table,omitzero" help:"Its table, if several have a concept of that name."`
	Wait  *Duration `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m)."`
}

func (in *GetConcept) prepare() error {
	return cmp.Or(CheckName("name", in.Name), optionalName("table", in.Table), checkErrandWait(&in.Wait))
}

// ListConceptQuestions is the input of concept.questions. It is a node_detail
// without a name, whose result_payload is [OpenQuestions].
type ListConceptQuestions struct {
	Wait *Duration `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m)."`
}

func (in *ListConceptQuestions) prepare() error { return checkErrandWait(&in.Wait) }

// DefineConcept is the input of concept.define: a [ConceptChange] that defines.
type DefineConcept struct {
	Text     string      `json:"text,omitzero" help:"A sentence, such as: revenue is price times quantity."`
	Name     string      `json:"name,omitzero" help:"In place of text: the word."`
	Means    string      `json:"means,omitzero" help:"With name: what it means, such as: price times quantity."`
	Value    *Expression `json:"value,omitzero" help:"In place of means: an expression as in a plan. The op concept uses the concept that its value names."`
	Table    string      `json:"table,omitzero" help:"The table, if the words fit several."`
	Synonyms []string    `json:"synonyms,omitzero" help:"Other names for it."`
	Tier     Tier        `json:"tier,omitzero" help:"candidate (the default), confirmed or approved."`
	Replace  bool        `json:"replace,omitzero" help:"Take the place of a meaning that others gave or confirmed, and do not become its rival."`
	Reason   string      `json:"reason,omitzero" help:"Why. It goes in the item's history."`
	Wait     *Duration   `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m)."`
}

func (in *DefineConcept) prepare() error {
	change := ConceptChange{
		Text: in.Text, Name: in.Name, Means: in.Means, Value: in.Value, Table: in.Table, Synonyms: in.Synonyms, Tier: in.Tier, Reason: in.Reason,
	}
	return cmp.Or(change.check(), checkErrandWait(&in.Wait))
}

// ApplyConcepts is the input of concept.apply, and the payload of apply_node_batch,
// which also takes one change by itself. The result_payload is a [ConceptOutcome].
type ApplyConcepts struct {
	Changes []ConceptChange `json:"changes" help:"Up to 100 changes, each {action, name, ...}. All are checked before any is made."`
	Reason  string          `json:"reason,omitzero" help:"Why, for the changes that do not say."`
	Wait    *Duration       `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m)."`
}

func (in *ApplyConcepts) prepare() error {
	return cmp.Or(checkConceptChanges(in.Changes), checkText("reason", in.Reason), checkErrandWait(&in.Wait))
}

// PrecheckConcept is the input of concept.precheck. As a payload, precheck_opinion
// takes what apply_node_batch does. The result_payload is a [Precheck].
type PrecheckConcept struct {
	Text    string          `json:"text,omitzero" help:"A sentence, such as: revenue is price times quantity."`
	Name    string          `json:"name,omitzero" help:"In place of text: the word."`
	Means   string          `json:"means,omitzero" help:"With name: what it means."`
	Value   *Expression     `json:"value,omitzero" help:"In place of means: an expression as in a plan."`
	Table   string          `json:"table,omitzero" help:"The table, if the words fit several."`
	Changes []ConceptChange `json:"changes,omitzero" help:"In place of all these: the changes of a concept.apply."`
	Wait    *Duration       `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m)."`
}

func (in *PrecheckConcept) prepare() error {
	if len(in.Changes) == 0 {
		change := ConceptChange{Text: in.Text, Name: in.Name, Means: in.Means, Value: in.Value, Table: in.Table}
		return cmp.Or(change.check(), checkErrandWait(&in.Wait))
	}
	if in.Text+in.Name+in.Means+in.Table != "" || in.Value != nil {
		return ErrInvalid.Errorf("changes comes with a definition beside it: make that one of the changes")
	}
	return cmp.Or(checkConceptChanges(in.Changes), checkErrandWait(&in.Wait))
}

// ResolveConcept is the input of concept.resolve, and the payload of
// resolve_meaning_conflict. The result_payload is a [ConceptOutcome].
type ResolveConcept struct {
	Name   string          `json:"name" help:"A name of the concept, its key, or its conflict's id."`
	Table  string          `json:"table,omitzero" help:"Its table, if several have a concept of that name."`
	Pick   json.RawMessage `json:"pick" help:"The meaning that wins: its words, its value, or 8 or more digits of its value_hash."`
	Reason string          `json:"reason,omitzero" help:"Why. It goes in the ledger."`
	Wait   *Duration       `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m)."`
}

func (in *ResolveConcept) prepare() error {
	if len(in.Pick) == 0 {
		return ErrInvalid.Errorf("pick is missing: give the words of one of the meanings that concept.get shows")
	}
	return cmp.Or(CheckName("name", in.Name), optionalName("table", in.Table), checkPayload("pick", &in.Pick), checkText("reason", in.Reason), checkErrandWait(&in.Wait))
}

// RevertConcept is the input of concept.revert, and A7's payload of
// revert_knowledge. The result_payload is a [ConceptOutcome].
type RevertConcept struct {
	Name    string    `json:"name" help:"A name of the concept, or its key."`
	Table   string    `json:"table,omitzero" help:"Its table, if several have a concept of that name."`
	Version uint64    `json:"version,omitzero" help:"The version to bring back (the one before)."`
	Reason  string    `json:"reason,omitzero" help:"Why. It goes in the ledger."`
	Target  string    `json:"target,omitzero" help:"The agent that gets the request, which is A7, the meaning agent."`
	Wait    *Duration `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m)."`
}

func (in *RevertConcept) prepare() error {
	if in.Target = cmp.Or(in.Target, "A7"); !AgentMeaning.answersTo(in.Target) {
		return ErrInvalid.Errorf("target is %s, and concepts are A7's: leave it out", quote(in.Target))
	}
	return cmp.Or(CheckName("name", in.Name), optionalName("table", in.Table), checkText("reason", in.Reason), checkErrandWait(&in.Wait))
}

func (in *GetConcept) waitField() *Duration           { return in.Wait }
func (in *ListConceptQuestions) waitField() *Duration { return in.Wait }
func (in *DefineConcept) waitField() *Duration        { return in.Wait }
func (in *ApplyConcepts) waitField() *Duration        { return in.Wait }
func (in *PrecheckConcept) waitField() *Duration      { return in.Wait }
func (in *ResolveConcept) waitField() *Duration       { return in.Wait }
func (in *RevertConcept) waitField() *Duration        { return in.Wait }
