package structure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// The bounds of one analysis.
const (
	analyzedTables = 50
	analyzedBytes  = contracts.MaxTableBytes
	mostCauses     = 50
)

// likelihood has the kinds of causes, the likeliest first.
var likelihood = []contracts.DataCauseKind{
	contracts.CauseUnusable, contracts.CauseNearColumn, contracts.CauseMatchingValue, contracts.CauseOpenDoubt,
	contracts.CauseOddCells, contracts.CauseMissingJoin, contracts.CauseEmptyCells,
}

// analysis gathers causes. It names lines and quotes no cell, since more accounts may read a task than a table.
type analysis struct {
	contracts.Reanalysis
	asked contracts.ReanalyzeData
	term  []english.Token
}

// reanalyze profiles tables again as questions read them, and changes nothing.
func (w *work) reanalyze(ctx context.Context) (_ contracts.Reanalysis, err error) {
	a := &analysis{Reanalysis: contracts.Reanalysis{Tables: []contracts.AnalyzedTable{}, Causes: []contracts.DataCause{}}}
	if len(w.job.Request.RequestPayload) > 0 {
		if err := w.job.Decode(&a.asked); err != nil {
			return a.Reanalysis, err
		}
	}
	if w.items, err = catalog.ReadItems(ctx, w.client); err != nil {
		return a.Reanalysis, err
	}
	if about, ok := subjectOf(w.items.All[a.asked.Key]); ok {
		if a.asked.Table = cmp.Or(a.asked.Table, about.table); about.column+about.join.Column != "" {
			a.asked.Columns = append(a.asked.Columns, about.column+about.join.Column)
		}
	}
	tables, err := catalog.ListTables(ctx, w.client)
	if err != nil {
		return a.Reanalysis, err
	}
	a.term = english.NameTokens(a.asked.Term[:min(len(a.asked.Term), contracts.MaxNameBytes)])
	slices.SortStableFunc(tables, func(x, y contracts.TableSummary) int { return a.interest(y) - a.interest(x) })
	var loaded []*sheet.Table
	bytes := int64(0)
	for i, t := range tables {
		if a.Cut = i == analyzedTables || bytes >= analyzedBytes; a.Cut {
			break
		}
		bytes += t.Bytes
		w.table = contracts.Table{Name: t.Name, Version: t.Version, Upload: t.Upload}
		s, err := w.study(ctx, w.items.Reading(t.Name, t.Version, func(item contracts.KnowledgeItem) bool { return item.Usable }))
		if err != nil && !gone(err) {
			return a.Reanalysis, err
		} else if err == nil {
			loaded = append(loaded, s.Table)
		}
		if a.covers(t.Name) && !errors.Is(err, contracts.ErrNotFound) {
			a.addTable(t, s, w.items)
		}
	}
	a.addJoins(loaded, w.items)
	slices.SortStableFunc(a.Causes, func(x, y contracts.DataCause) int {
		return cmp.Or(slices.Index(likelihood, x.Kind)-slices.Index(likelihood, y.Kind), y.Rows-x.Rows)
	})
	if len(a.Causes) > mostCauses {
		a.Causes, a.Cut = a.Causes[:mostCauses], true
	}
	return a.Reanalysis, nil
}

func (a *analysis) covers(table string) bool { return a.asked.Table == "" || a.asked.Table == table }

func (a *analysis) interest(t contracts.TableSummary) int {
	switch {
	case t.Name == a.asked.Table:
		return 2
	case slices.ContainsFunc(t.Columns, func(c contracts.TableColumn) bool { return a.near(c.Name) }):
		return 1
	}
	return 0
}

// near reports a name that shares a word with the term, also as a synonym, an abbreviation or a slip.
func (a *analysis) near(name string) bool {
	return slices.ContainsFunc(english.NameTokens(name), func(w english.Token) bool {
		return slices.ContainsFunc(a.term, func(t english.Token) bool {
			x, y := english.Expand(t), english.Expand(w)
			return len(t.Word) > 2 && !english.Among(t.Word, "the and per for") && (english.Root(x) == english.Root(y) || english.Synonyms(x, y) || english.Mistyped(t.Word, w.Word))
		})
	})
}

func (a *analysis) add(cause contracts.DataCause, format string, args ...any) {
	cause.Detail = fmt.Sprintf(format, args...)
	a.Causes = append(a.Causes, cause)
}

// addTable takes a nil study for a table that cannot be read.
func (a *analysis) addTable(t contracts.TableSummary, s *study, items *catalog.Items) {
	if s == nil {
		a.add(contracts.DataCause{Kind: contracts.CauseUnusable, Table: t.Name}, "The file of %q cannot be read as the knowledge about it says.", t.Name)
		return
	}
	a.Tables = append(a.Tables, contracts.AnalyzedTable{Table: t.Name, Version: t.Version, DataType: t.DataType, Rows: s.Table.Rows(), Columns: len(s.profile)})
	if item := items.All[contracts.TableKey(t.Name)]; !item.Usable {
		a.add(contracts.DataCause{Kind: contracts.CauseUnusable, Table: t.Name}, "The structure of %q is below the tier that the domain uses, so questions pass it over.", t.Name)
	}
	suspects := map[string]bool{"": len(a.term) == 0}
	for _, c := range s.Table.Columns {
		related := a.addLikeness(s.Table, c)
		if suspects[c.Name] = related || slices.Contains(a.asked.Columns, c.Name) || len(a.term)+len(a.asked.Columns) == 0; !suspects[c.Name] {
			continue
		}
		if odd := rowsWhere(s.Table, c, contracts.CauseOddCells, func(code int) bool { return c.Cells[code] == sheet.Odd }); odd.Rows > 0 {
			a.add(odd, "Calculations leave out the cells of %q in %q that are no %s: %d, the first on line %d.", c.Name, t.Name, c.Type, odd.Rows, odd.Line)
		}
		if empty := rowsWhere(s.Table, c, contracts.CauseEmptyCells, func(code int) bool { return c.Cells[code] == sheet.Empty }); empty.Rows > 0 {
			a.add(empty, "The column %q of %q is empty in %d of %d rows, first on line %d.", c.Name, t.Name, empty.Rows, s.Table.Rows(), empty.Line)
		}
	}
	for _, d := range s.Doubts {
		if suspects[d.Column] {
			a.add(contracts.DataCause{Kind: contracts.CauseOpenDoubt, Table: t.Name, Column: d.Column},
				`The %s of %q is a guess, which "moot structure get %s" explains.`, strings.ReplaceAll(d.Field, "_", " "), cmp.Or(d.Column, t.Name), t.Name)
		}
	}
	for _, c := range items.Contradictions(t.Name, t.Version) {
		if suspects[c.Column] {
			a.add(contracts.DataCause{Kind: contracts.CauseOpenDoubt, Table: t.Name, Column: c.Column}, "The data in %q of %q speaks against what was confirmed: %s.", c.Column, t.Name, c.Detail)
		}
	}
}

// addLikeness reports whether the term is like a column's name, or in its cells.
func (a *analysis) addLikeness(t *sheet.Table, c *sheet.Column) bool {
	before := len(a.Causes)
	if a.near(c.Name) {
		a.add(contracts.DataCause{Kind: contracts.CauseNearColumn, Table: t.Name, Column: c.Name}, "The column %q of %q has a name like %q.", c.Name, t.Name, a.asked.Term)
	}
	if len(a.term) > 0 && c.Type == contracts.ColumnText {
		start := a.term[0].Word[:min(len(a.term[0].Word), 3)]
		held := rowsWhere(t, c, contracts.CauseMatchingValue, func(code int) bool {
			if !strings.Contains(strings.ToLower(c.Texts[code]), start) {
				return false
			}
			words := english.NameTokens(c.Texts[code])
			return !slices.ContainsFunc(a.term, func(t english.Token) bool {
				return !slices.ContainsFunc(words, func(w english.Token) bool { return w.Stem == t.Stem || english.Mistyped(t.Word, w.Word) })
			})
		})
		if held.Rows > 0 {
			a.add(held, "The column %q of %q has a value like %q in %d of %d rows, first on line %d.", c.Name, t.Name, a.asked.Term, held.Rows, t.Rows(), held.Line)
		}
	}
	return len(a.Causes) > before
}

func rowsWhere(t *sheet.Table, c *sheet.Column, kind contracts.DataCauseKind, meets func(code int) bool) contracts.DataCause {
	cause, met := contracts.DataCause{Kind: kind, Table: t.Name, Column: c.Name}, make([]bool, len(c.Texts))
	for code := range met {
		met[code] = meets(code)
	}
	for row, code := range c.Codes {
		if met[code] {
			cause.Rows, cause.Line = cause.Rows+1, cmp.Or(cause.Line, int(t.Lines[row]))
		}
	}
	return cause
}

func (a *analysis) addJoins(tables []*sheet.Table, items *catalog.Items) {
	for _, l := range Links(tables) {
		j := contracts.Join{Table: l.Table, Column: l.Column, ToTable: l.ToTable, ToColumn: l.ToColumn}
		if item := items.All[j.Key()]; !item.Usable && !items.All[reversed(j).Key()].Usable && (a.covers(j.Table) || a.covers(j.ToTable)) {
			a.add(contracts.DataCause{Kind: contracts.CauseMissingJoin, Table: j.Table, Column: j.Column, Join: &j},
				"The values of %q in %q are those of %q in %q, but answers do not use that join, which is %s.", j.Column, j.Table, j.ToColumn, j.ToTable, cmp.Or(item.Tier, "not known"))
		}
	}
}
