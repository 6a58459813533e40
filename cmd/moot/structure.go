package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) structure() *cobra.Command {
	revert := a.decision(contracts.StructureRevert.Operation, verb{"revert KEY [VERSION]", "key version", "moot structure revert structure/column/orders/weight"})
	dropFlags(revert, "target")
	return group("structure", "See, correct and confirm how tables are read and joined", "moot structure get orders\nmoot structure confirm orders",
		operation(a, contracts.StructureGet, verb{"get TABLE", "table", "moot structure get orders"}, a.showStructure),
		a.decision(contracts.StructureEdit.Operation, verb{"edit TABLE [COLUMN]", "table column", `
moot structure edit orders placed --day-first
moot structure edit orders weight --unit kg --empty=-999,NA
moot structure edit orders buyer --to-table customers --to-column id
moot structure edit orders --header-line 3`}),
		a.decision(contracts.StructureConfirm.Operation, verb{"confirm TABLE [COLUMN]", "table column", `
moot structure confirm orders
moot structure confirm orders customer_id --to-table customers --to-column id`}),
		revert,
	)
}

func (a *app) decision(op *contracts.Operation, v verb) *cobra.Command {
	return refusable(a, op, v, a.showDecision)
}

func (a *app) showDecision(out contracts.OneResult) {
	var outcome contracts.StructureOutcome
	if out.Result.ResultStatus != contracts.ResultOK || json.Unmarshal(out.Result.ResultPayload, &outcome) != nil {
		return
	}
	table(a, "KEY VERSION TIER", func(k contracts.KnowledgeTier) []string { return []string{k.Key, count(k.Version), string(k.Tier)} })(
		contracts.Page[contracts.KnowledgeTier]{Items: outcome.Items})
	for _, note := range out.Result.UserNotesList {
		a.screen.Line("note: %s", note)
	}
}

func (a *app) showStructure(s contracts.Structure) {
	a.screen.Fields("table", s.Table, "version", count(s.Version), "rows", fmt.Sprint(s.Rows), "item", s.Item.Key, "tier", string(s.Item.Tier), "usable", yesNo(s.Item.Usable))
	a.screen.Line("")
	table(a, "COLUMN TYPE UNIT READ_AS ROLE KEY EMPTY DISTINCT TIER", func(c contracts.KnownColumn) []string {
		how := []string{c.DateOrder, map[string]string{".": "1.5", ",": "1,5"}[c.DecimalMark]}
		for _, text := range c.EmptyTexts {
			how = append(how, " "+strconv.Quote(text)+"=empty")
		}
		return []string{
			c.Name, string(c.Type), c.Unit, strings.TrimSpace(strings.Join(how, "")), string(c.Role), yesNo(c.Key),
			fmt.Sprint(c.Empty), fmt.Sprint(c.Distinct), string(c.Item.Tier),
		}
	})(contracts.Page[contracts.KnownColumn]{Items: s.Columns})
	if len(s.Joins) > 0 {
		a.screen.Line("")
		table(a, "TABLE COLUMN TO_TABLE TO_COLUMN TIER", func(j contracts.KnownJoin) []string {
			return []string{j.Table, j.Column, j.ToTable, j.ToColumn, string(j.Item.Tier)}
		})(contracts.Page[contracts.KnownJoin]{Items: s.Joins})
	}
	a.showRemarks(s.Notes, s.Doubts)
}
