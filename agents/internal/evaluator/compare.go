package evaluator

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/probe"
	"github.com/moot/moot/agents/internal/runs"
	"github.com/moot/moot/contracts"
)

// Bounds that keep a report within a payload.
const (
	maxValueBytes      = 400
	maxChanges         = 50
	maxQuestionChanges = 5
)

// memo is what the next run needs beside the report.
type memo struct {
	Basis *runs.Basis `json:"basis"`
	// Questions has an entry for each of the report's.
	Questions []trace `json:"questions"`
}

type trace struct {
	// ID differs once something else is expected, which starts the question's history again.
	ID string `json:"id"`
	// Used has the keys and the tables of its last answers.
	Used []string `json:"used,omitzero"`
}

func (r *run) compare(last *kept) runs.Record[contracts.Evaluation] {
	report := contracts.Evaluation{Version: r.set.Version, Total: len(r.set.Questions)}
	var before memo
	var changes []contracts.BasisChange
	if last != nil && json.Unmarshal(last.Memo, &before) == nil {
		if report.Previous = last.ID; before.Basis != nil {
			changes = r.basis.Since(*before.Basis)
		}
	}
	report.Changes = changes[:min(len(changes), maxChanges)]
	now := memo{Basis: &r.basis}
	for i, q := range r.set.Questions {
		out, t := judge(q, r.replies[i]), trace{runs.Digest(q), used(r.replies[i])}
		if j := slices.IndexFunc(before.Questions, func(old trace) bool { return old.ID == t.ID }); j >= 0 {
			both := slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.Used, before.Questions[j].Used))))
			if follow(&out, last.Report.Questions[j], last, causes(changes, both)); !out.Passed {
				t.Used = both
			}
		}
		if out.Passed {
			report.Passed++
		}
		switch out.Trend {
		case contracts.TrendWorse:
			report.Worse++
		case contracts.TrendBetter:
			report.Better++
		}
		report.Questions, now.Questions = append(report.Questions, out), append(now.Questions, t)
	}
	report.Accuracy = float64(report.Passed) / float64(report.Total)
	return runs.Record[contracts.Evaluation]{Report: report, Brief: brief(report), Memo: now.encode()}
}

// encode gives up naming changes in a domain that has too many items to remember.
func (m memo) encode() json.RawMessage {
	data, _ := json.Marshal(m) // it holds only text and numbers
	if len(data) > contracts.MaxPayloadBytes {
		m.Basis = nil
		for i := range m.Questions {
			m.Questions[i].Used = nil
		}
		data, _ = json.Marshal(m)
	}
	return data
}

func brief(report contracts.Evaluation) contracts.Evaluation {
	report.Questions, report.Changes = nil, nil
	return report
}

func judge(q contracts.SetQuestion, reply probe.Reply) contracts.EvaluatedQuestion {
	out := contracts.EvaluatedQuestion{Text: q.Text, Table: q.Table, Expected: cut(q.Expected), Reason: reply.Reason, RequestID: reply.RequestID}
	answered := reply.Reason == ""
	if answered {
		out.Actual = shown(reply.Rows)
	}
	switch {
	case q.Decline:
		out.Passed = reply.Reason == contracts.ReasonDeclined
	case q.Open():
		out.Passed = answered
	case q.Digest != "":
		out.Passed = answered && digestOf(reply) == q.Digest
	default:
		out.Passed = reply.Gives(q.Expected)
	}
	return out
}

// follow gives a question its trend. What only automatic runs have seen is told again.
func follow(q *contracts.EvaluatedQuestion, was contracts.EvaluatedQuestion, last *kept, changes []contracts.BasisChange) {
	seen := asked(last.Trigger.RequestType) || slices.ContainsFunc(last.JoinedBy, func(t contracts.RunTrigger) bool { return asked(t.RequestType) })
	switch {
	case q.Passed && !was.Passed:
		q.Trend, q.Changes = contracts.TrendBetter, changes
	case q.Passed && was.Trend == contracts.TrendBetter && !seen:
		q.Trend, q.Changes = contracts.TrendBetter, was.Changes
	case !q.Passed && was.Passed:
		q.Trend, q.Since, q.Changes = contracts.TrendWorse, last.ID, changes
	case !q.Passed && was.Trend == contracts.TrendWorse:
		q.Trend, q.Since, q.Changes = contracts.TrendWorse, was.Since, was.Changes
		if string(q.Actual) != string(was.Actual) {
			q.Changes = extend(was.Changes, changes)
		}
	}
	q.Changes = q.Changes[:min(len(q.Changes), maxQuestionChanges)]
}

// extend adds later changes, of which those to the same thing carry an earlier one on.
func extend(earlier, later []contracts.BasisChange) []contracts.BasisChange {
	all := slices.Clone(earlier)
	for _, c := range later {
		if i := slices.IndexFunc(all, func(e contracts.BasisChange) bool { return e.Key == c.Key && e.Table == c.Table }); i >= 0 {
			all[i].To, all[i].ToTier = c.To, c.ToTier
		} else {
			all = append(all, c)
		}
	}
	return all
}

// causes gives the changes to what a question used, or all if there are none: a
// new word can make a question ambiguous without being used.
func causes(changes []contracts.BasisChange, used []string) []contracts.BasisChange {
	own := slices.DeleteFunc(slices.Clone(changes), func(c contracts.BasisChange) bool { return !slices.Contains(used, c.Key+c.Table) })
	if len(own) == 0 {
		return changes
	}
	return own
}

func used(reply probe.Reply) (names []string) {
	for _, item := range reply.Knowledge {
		names = append(names, item.Key)
	}
	for _, t := range reply.Tables {
		names = append(names, t.Table)
	}
	return names
}

// digestOf stands for all rows of an answer, in any order.
func digestOf(reply probe.Reply) string {
	rows := []string{runs.Digest(reply.TotalRows)}
	for _, row := range reply.Rows {
		rows = append(rows, runs.Digest(row))
	}
	slices.Sort(rows[1:])
	return runs.Digest(rows)
}

// shown gives one value by itself, and of rows the first.
func shown(rows probe.Rows) json.RawMessage {
	if len(rows) == 1 && len(rows[0]) == 1 {
		return cut(rows[0][0])
	}
	data, _ := json.Marshal(append(probe.Rows{}, rows...)) // they were read from JSON
	return cut(data)
}

// cut keeps the first items of a long list, or else the start of a value as text.
func cut(value json.RawMessage) json.RawMessage {
	if len(value) <= maxValueBytes {
		return value
	}
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil || len(items[0]) > maxValueBytes {
		data, _ := json.Marshal(strings.ToValidUTF8(string(value[:maxValueBytes/2]), "") + "...")
		return data
	}
	size, n := 0, 0
	for ; n < len(items) && size+len(items[n]) <= maxValueBytes; n++ {
		size += len(items[n]) + len(",")
	}
	data, _ := json.Marshal(items[:n])
	return data
}
