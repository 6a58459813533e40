package main

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/moot/moot/contracts"
)

func (t *talk) showAnswer() {
	result, answer := t.last.Result, t.answer
	if t.last.State == contracts.TaskWaiting {
		t.screen.Line("%s", answer.Question)
		for i, option := range answer.Options {
			t.screen.Line("  %d) %s", i+1, option)
		}
		return
	}
	t.screen.Line("%s", cmp.Or(answer.Answer, "There is no answer: "+result.Reason))
	// A single value is in the sentence.
	if len(answer.Rows) > 1 || len(answer.Rows) == 1 && len(answer.Columns) > 1 {
		rows := [][]string{append([]string{}, answer.Columns...)}
		for _, row := range answer.Rows {
			rows = append(rows, cellTexts(row))
		}
		t.screen.Line("")
		t.screen.Table(rows)
		t.screen.Line("")
	}
	for _, note := range result.UserNotesList {
		t.screen.Line("note: %s", note)
	}
	for _, reason := range t.last.Outdated {
		t.screen.Line("outdated: %s", reason)
	}
	for _, outline := range answer.Available {
		t.screen.Line("table %s: %s", outline.Table, strings.Join(outline.Columns, ", "))
	}
	if len(result.FailedUnitsList) > 0 {
		t.screen.Line("failed: %s", strings.Join(result.FailedUnitsList, ", "))
	}
	var tiers []string
	for _, item := range answer.Knowledge {
		tier := string(item.Tier)
		if item.Disputed {
			tier += ", disputed"
		}
		if item.Source != "" {
			tier += ", " + item.Source
		}
		tiers = append(tiers, item.Key+" ("+tier+")")
	}
	if len(tiers) > 0 {
		t.screen.Line("knowledge: %s", strings.Join(tiers, ", "))
	}
	if t.steps {
		t.showSteps()
	}
}

func (t *talk) showSteps() {
	for i, step := range t.answer.Steps {
		t.screen.Line("step %d: %s", i+1, step)
	}
}

// showNextSteps gives the commands that go on from a single answer.
func (t *talk) showNextSteps() {
	id := shellWord(t.last.Result.RequestID)
	switch {
	case t.json:
	case t.last.State == contracts.TaskWaiting && len(t.answer.Options) > 0:
		t.screen.Remark("Choose with: moot choice answer %s %s\nThen:        moot question get %[1]s --wait 1m", id, shellWord(t.answer.Options[0]))
	case !t.last.State.Finished():
		t.screen.Remark("Wait for it with: moot question get %s --wait 1m", id)
	case t.answer.Plan != nil && t.last.Result.ResultStatus == contracts.ResultOK:
		if rows, shown := sourceRows(t.last.Result); shown {
			t.screen.Remark("Evidence:  moot evidence get %s  (%s)", id, rows)
		}
		if t.answer.ReplayOf == "" {
			t.screen.Remark("Follow on: moot ask --thread %s TEXT", shellWord(t.answer.ThreadID))
		}
	}
}

// sourceRows sums up the evidence, if the caller is shown any.
func sourceRows(result contracts.Result) (text string, shown bool) {
	var parts []string
	for _, raw := range result.EvidenceList {
		var entry contracts.Evidence
		if json.Unmarshal(raw, &entry) != nil || entry.RowCount == nil {
			continue
		}
		noun := " rows of "
		if *entry.RowCount == 1 {
			noun = " row of "
		}
		parts = append(parts, strconv.Itoa(*entry.RowCount)+noun+strconv.Quote(entry.Table))
	}
	return strings.Join(parts, ", "), len(parts) > 0
}

func cellTexts(row []json.RawMessage) []string {
	texts := make([]string, len(row))
	for i, cell := range row {
		// A string loses its quotes, null stays empty, and a number stays as written.
		if json.Unmarshal(cell, &texts[i]) != nil {
			texts[i] = string(cell)
		}
	}
	return texts
}
