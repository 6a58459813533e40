package structure

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/contracts"
)

// carryOver reads a new version in the way that people decided, as far as that
// fits it, and brings the table's items in line with it.
func (w *work) carryOver(ctx context.Context, before []contracts.TableColumn) (*study, error) {
	how, item := w.decided(), w.items.Table(w.table.Name)
	file, err := w.read(ctx, how)
	_, unreadable := errors.AsType[*catalog.Unreadable](err)
	if err != nil && !unreadable {
		return nil, err
	}
	hinted := w.table.Hints.OfFile()
	overruled := !reflect.DeepEqual(hinted.Over(how.File), how.File.Over(hinted))
	if decided := catalog.Confirmed(item.KnowledgeItem) || !reflect.ValueOf(how.File).IsZero(); decided && (unreadable || overruled || !fits(before, file.Table)) {
		const cause = "this version has another shape than the one that people confirmed or edited, so it is read afresh"
		w.retire(item.Key, "a new version of the table has another shape")
		w.report(item.Key, cause, w.label())
		w.note(cause)
		how = w.decided()
		file, err = w.read(ctx, how)
	}
	if err != nil {
		return nil, err
	}
	s := studyOf(file, how)
	w.record(s)
	return s, w.reportContradictions(ctx, s)
}

// fits reports a table that still has half of its columns.
func fits(before []contracts.TableColumn, t *sheet.Table) bool {
	kept := 0
	for _, c := range before {
		if t.Column(c.Name) != nil {
			kept++
		}
	}
	return 2*kept >= len(before)
}

// record asserts what a study shows. It leaves the value of a confirmed item
// alone: a column that came or went since then gets an item of its own.
func (w *work) record(s *study) {
	name := w.table.Name
	if item := w.items.Table(name); !catalog.Confirmed(item.KnowledgeItem) {
		w.assert(contracts.TableKey(name), writes.Encode(w.structureOf(s)), w.label())
	} else {
		for _, r := range item.Says.Columns {
			if s.place(r.Name) < 0 && w.items.All[contracts.ColumnKey(name, r.Name)].Version == 0 {
				w.assertColumn(r)
			}
		}
		for i, p := range s.profile {
			own := w.items.All[contracts.ColumnKey(name, p.Name)]
			if !catalog.Stands(own) && own.Tier != contracts.TierRejected && !slices.ContainsFunc(item.Says.Columns, func(r contracts.ColumnReading) bool { return r.Name == p.Name }) {
				w.assertColumn(s.sure(i))
			}
		}
	}
	for _, column := range w.items.Columns(name) {
		switch i := s.place(column.Says.Column.Name); {
		case i < 0 && catalog.Stands(column.KnowledgeItem):
			w.retire(column.Key, "the table has lost the column")
			w.note("column %q is gone, so what was known about it is stale", column.Says.Column.Name)
		case i >= 0 && column.Tier == contracts.TierCandidate && !documented(column.KnowledgeItem):
			w.assertColumn(s.sure(i))
		}
	}
}

func (w *work) report(key, detail string, label contracts.DataTypes) {
	publish(w, contracts.EventMeaningConflict, key+detail, contracts.MeaningConflict{Key: key, Detail: detail, Table: w.table.Name, Version: w.table.Version}, label)
}

// reportContradictions finds the columns whose cells can be read, but not in the
// way that was confirmed. That way stays in force, and what the data shows
// becomes its rival.
func (w *work) reportContradictions(ctx context.Context, s *study) error {
	var free *study
	found := contracts.Contradictions{Table: w.table.Name, Version: w.table.Version}
	for i, p := range s.profile {
		given := s.how.Column(p.Name)
		if documented(w.items.All[contracts.ColumnKey(w.table.Name, p.Name)]) {
			continue
		}
		repeats := given.Key != nil && *given.Key && !p.Key
		denied := s.Table.Columns[i].OtherUnit != "" || w.againstHints(given)
		if !repeats && !denied && (p.Odd == 0 || given.Type == "") {
			continue
		}
		if free == nil {
			how := catalog.Reading{File: s.how.File}
			for _, r := range s.how.Columns {
				how.Columns = append(how.Columns, contracts.ColumnReading{Name: r.Name, Empty: r.Empty})
			}
			file, err := w.read(ctx, how)
			if err != nil {
				return err
			}
			free = studyOf(file, how)
		}
		var detail string
		at := free.place(p.Name)
		switch {
		case at < 0:
			continue
		case repeats:
			detail = fmt.Sprintf("it is confirmed as a key, but in version %d it does not name each row once", w.table.Version)
		case denied || free.profile[at].Odd < p.Odd:
			detail = fmt.Sprintf("it is confirmed as %s and read so, but version %d has it as %s", inWords(s.Columns[i]), w.table.Version, inWords(free.Columns[at]))
		default:
			continue
		}
		key, rival := contracts.ColumnKey(w.table.Name, p.Name), writes.Encode(contracts.ColumnStructure{Table: w.table.Name, Column: free.sure(at)})
		if !catalog.Confirmed(w.items.All[key]) {
			key, rival = contracts.TableKey(w.table.Name), writes.Encode(w.structureOf(free))
		}
		if !slices.ContainsFunc(found.Columns, func(c contracts.Contradiction) bool { return c.Key == key }) {
			writes.Add(&w.batch, contracts.KnowledgeAssert, contracts.AssertKnowledge{Key: key, Value: rival})
		}
		found.Columns = append(found.Columns, contracts.Contradiction{Column: p.Name, Detail: detail, Key: key, ItemVersion: w.items.All[key].Version})
		w.report(key, aboutColumn(p.Name, detail), w.label())
	}
	w.keepContradictions(found)
	return nil
}

// againstHints reports a decision that the uploader has said the opposite of.
func (w *work) againstHints(given contracts.ColumnReading) bool {
	hinted := w.table.Hints.OfColumns()
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return differ(hinted.DateOrder, given.DateOrder) || differ(hinted.DecimalMark, given.DecimalMark)
}

func (w *work) keepContradictions(found contracts.Contradictions) {
	if key := contracts.ContradictionsKey(w.table.Name); len(found.Columns) > 0 {
		w.assert(key, writes.Encode(found), w.label())
	} else {
		w.retire(key, "nothing contradicts what is confirmed any longer")
	}
}

// settleContradictions drops those about a column, or with no name all, now that a person has looked.
func (w *work) settleContradictions(column string) {
	left := slices.DeleteFunc(w.items.Contradictions(w.table.Name, w.table.Version), func(c contracts.Contradiction) bool { return column == "" || c.Column == column })
	w.keepContradictions(contracts.Contradictions{Table: w.table.Name, Version: w.table.Version, Columns: left})
}
