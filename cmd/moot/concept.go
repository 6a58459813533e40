package main

import (
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) concept() *cobra.Command {
	apply := conceptErrand(a, contracts.ConceptApply, verb{"apply CHANGES", "changes", `
moot concept apply @changes.json
moot concept apply '[{"text": "revenue is price times quantity"}, {"action": "approve", "name": "revenue"}]'`}, a.showConceptOutcome)
	resolve := conceptErrand(a, contracts.ConceptResolve, verb{"resolve NAME", "name", `moot concept resolve revenue --pick "price times quantity"`}, a.showConceptOutcome)
	resolve.input.field("pick").orText = true
	revert := conceptErrand(a, contracts.ConceptRevert, verb{"revert NAME [VERSION]", "name version", "moot concept revert revenue\nmoot concept revert revenue 1"}, a.showConceptOutcome)
	dropFlags(revert.Command, "target")
	return group("concept", "Say what words mean, and judge what was learned", "moot concept define \"revenue is price times quantity\"\nmoot concept list",
		conceptErrand(a, contracts.ConceptDefine, verb{"define [TEXT]", "text", `
moot concept define "revenue is price times quantity"
moot concept define "big order means quantity over 10" --tier approved
moot concept define --name margin --means "revenue minus cost" --table orders`}, a.showConceptOutcome).Command,
		conceptErrand(a, contracts.ConceptPrecheck, verb{"precheck [TEXT]", "text", `
moot concept precheck "revenue is price times quantity minus discount"
moot concept precheck --changes '[{"action": "off", "name": "revenue"}]'`}, a.showPrecheck).Command,
		operation(a, contracts.ConceptList, verb{"list", "", "moot concept list\nmoot concept list --table orders"}, table(a, conceptHeader, conceptRow)),
		conceptErrand(a, contracts.ConceptGet, verb{"get NAME", "name", "moot concept get revenue"}, a.showConcept).Command,
		conceptErrand(a, contracts.ConceptQuestions, verb{"questions", "", "moot concept questions"}, func(open contracts.OpenQuestions) {
			table(a, "ID TERM QUESTION", func(q contracts.MeaningQuestion) []string { return []string{q.ID, q.Term, q.Question} })(
				contracts.Page[contracts.MeaningQuestion]{Items: open.Questions})
		}).Command,
		a.conceptChange(contracts.ActionConfirm, "confirm NAME...", "Raise concepts to confirmed.", "revenue"),
		a.conceptChange(contracts.ActionApprove, "approve NAME...", "Raise concepts to approved.", "revenue margin"),
		a.conceptChange(contracts.ActionReject, "reject NAME...", "Say that the meanings of concepts are wrong.", `revenue --reason "It leaves out discounts"`),
		a.conceptChange(contracts.ActionOff, "off NAME...", "Keep answers from using concepts, and those that are built on them.", "revenue"),
		a.conceptChange(contracts.ActionOn, "on NAME...", "Let answers use concepts again.", "revenue"),
		a.conceptChange(contracts.ActionAddSynonym, "add-synonym NAME SYNONYM...", "Give a concept or a column other names.", "revenue takings"),
		a.conceptChange(contracts.ActionRemoveSynonym, "remove-synonym NAME SYNONYM...", "Take other names from a concept.", "revenue takings"),
		a.conceptChange(contracts.ActionTellApart, "tell-apart NAME [OTHER]", "Leave two concepts without a name in common, or give a rival meaning a name of its own.",
			`revenue --new-name "net revenue"`),
		a.conceptChange(contracts.ActionDismiss, "dismiss TERM...", "Close the open questions about a word.", "churn"),
		apply.Command, resolve.Command, revert.Command,
	)
}

// conceptErrand makes a command that fails when A7 refuses, also with --json.
func conceptErrand[In, Payload any](a *app, op contracts.Op[In, contracts.OneResult], v verb, show func(Payload)) *invocation {
	call := errand(a, op.Operation, v, func(out contracts.OneResult) {
		var payload Payload
		if out.Result.ResultStatus == contracts.ResultOK && json.Unmarshal(out.Result.ResultPayload, &payload) == nil {
			show(payload)
			a.showRemarks(out.Result.UserNotesList, nil)
		}
	}, nil)
	a.asClient(a.withJSON(call.Command))
	return call
}

// conceptChange makes the command of one action of concept.apply.
func (a *app) conceptChange(action contracts.ConceptAction, use, help, example string) *cobra.Command {
	name, _, _ := strings.Cut(use, " ")
	call := conceptErrand(a, contracts.ConceptApply, verb{use, "", "moot concept " + name + " " + example}, a.showConceptOutcome)
	call.Short, call.Long = strings.TrimSuffix(help, "."), help
	dropFlags(call.Command, "changes")
	change, apply := contracts.ConceptChange{Action: action}, call.RunE
	if action != contracts.ActionDismiss {
		call.Flags().StringVar(&change.Table, "table", "", "the concept's table, if several have one of that name")
		call.Flags().Uint64Var(&change.Version, "version", 0, "only if this is still the concept's version")
	}
	if action == contracts.ActionTellApart {
		call.Flags().StringVar(&change.NewName, "new-name", "", "what the other concept, or the rival meaning, is called from now on")
	}
	call.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || action == contracts.ActionTellApart && len(args) > 2 {
			return invalid("the arguments do not fit: write %q, and put a name of several words in quotes", usageOf(cmd))
		}
		switch action {
		case contracts.ActionTellApart:
			args, change.Other = args[:1], strings.Join(args[1:], "")
		case contracts.ActionAddSynonym, contracts.ActionRemoveSynonym:
			args, change.Synonyms = args[:1], args[1:]
		}
		var changes []contracts.ConceptChange
		for _, change.Name = range args {
			changes = append(changes, change)
		}
		encoded, err := json.Marshal(changes)
		if err != nil {
			return err
		}
		call.input.field("changes").texts = []string{string(encoded)}
		return apply(cmd, nil)
	}
	return call.Command
}
