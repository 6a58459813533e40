package structure

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/contracts"
)

// study is a file under a reading, with its profile.
type study struct {
	*catalog.File
	how     catalog.Reading
	profile []contracts.ColumnProfile
}

func studyOf(file *catalog.File, how catalog.Reading) *study {
	s := &study{File: file, how: how, profile: profile(file.Table)}
	for i := range s.profile {
		if p, key := &s.profile[i], how.Column(s.profile[i].Name).Key; key != nil {
			if p.Key = *key && p.Unique && p.Empty == 0; *key {
				p.Role = contracts.ColumnIsID
			}
		}
	}
	return s
}

// place gives a column's index, or -1.
func (s *study) place(column string) int {
	return slices.IndexFunc(s.profile, func(p contracts.ColumnProfile) bool { return p.Name == column })
}

// sure gives what the data shows of a column beyond doubt. Confirming it settles no guess.
func (s *study) sure(i int) contracts.ColumnReading {
	r := s.Columns[i]
	r.FirstYear, r.Zone = 0, ""
	if p := s.profile[i]; p.Key && p.Role == contracts.ColumnIsID {
		r.Key = new(true)
	}
	for _, doubt := range s.Doubts {
		if doubt.Column != r.Name {
			continue
		}
		switch doubt.Field {
		case "type":
			r = contracts.ColumnReading{Name: r.Name}
		case "unit":
			r.Unit = nil
		case "decimal_mark":
			r.DecimalMark = ""
		case "date_order":
			r.DateOrder = ""
		}
	}
	return r
}

// structureOf gives the value of the table's item. A person's word on one column
// stays out of it, so that taking the word back undoes it.
func (w *work) structureOf(s *study) contracts.TableStructure {
	value, before := contracts.TableStructure{Table: w.table.Name, File: s.how.File}, catalog.Reading{Columns: w.items.Table(w.table.Name).Says.Columns}
	if value.File.SkipLines != nil || value.File.KeepLines != nil {
		value.LinesOf = w.table.Version
	}
	for i, p := range s.profile {
		if byPeople(w.items.All[contracts.ColumnKey(w.table.Name, p.Name)]) {
			value.Columns = append(value.Columns, before.Column(p.Name))
		} else {
			value.Columns = append(value.Columns, s.sure(i))
		}
	}
	return value
}

func (w *work) assertColumn(r contracts.ColumnReading) {
	w.assert(contracts.ColumnKey(w.table.Name, r.Name), writes.Encode(contracts.ColumnStructure{Table: w.table.Name, Column: r}), w.label())
}

// description is what table.get shows of a version. It names no other table,
// which whoever reads it may not be allowed to know of.
func (w *work) description(s *study, remarks []string) contracts.SettleTable {
	return contracts.SettleTable{
		Name: w.table.Name, Upload: w.table.Upload, Rows: int64(s.Table.Rows()), Notes: slices.Concat(s.Notes, remarks), Doubts: w.doubts(s),
		Report: writes.Encode(contracts.TableProfile{File: s.ReadAs, Columns: s.profile}), Columns: columnsIn(s),
	}
}

func (w *work) doubts(s *study) (doubts []string) {
	for _, d := range s.Doubts {
		var options []string
		for _, option := range d.Options {
			options = append(options, strconv.Quote(option.Value))
		}
		text := fmt.Sprintf(`%s ("moot structure edit" sets %s`, d.Question, d.Field)
		if len(options) > 0 {
			text += " to " + strings.Join(options, " or ")
		}
		doubts = append(doubts, aboutColumn(d.Column, text+")"))
	}
	for _, c := range w.items.Contradictions(w.table.Name, w.table.Version) {
		doubts = append(doubts, aboutColumn(c.Column, c.Detail+` ("moot structure edit" changes it, and "moot structure confirm" keeps it)`))
	}
	return doubts
}

func aboutColumn(column, text string) string {
	if column == "" {
		return text
	}
	return fmt.Sprintf("column %q: %s", column, text)
}

// inWords gives such as "a number in kg with a decimal comma".
func inWords(r contracts.ColumnReading) string {
	text := map[contracts.ColumnType]string{contracts.ColumnNumber: "a number", contracts.ColumnDate: "a date"}[r.Type]
	if r.Unit != nil && *r.Unit != "" {
		text += " in " + *r.Unit
	}
	return cmp.Or(text+map[string]string{
		".": " with a decimal point", ",": " with a decimal comma", "dmy": " with the day first", "mdy": " with the month first", "ymd": " with the year first",
	}[r.DecimalMark+r.DateOrder], "text")
}

// changes says how the columns differ from earlier ones.
func (w *work) changes(before []contracts.TableColumn, s *study) contracts.TableEvent {
	event, was := w.event(), map[string]contracts.TableColumn{}
	for _, c := range before {
		if was[c.Name] = c; s.place(c.Name) < 0 {
			event.LostColumns = append(event.LostColumns, c.Name)
		}
	}
	for _, p := range s.profile {
		if old, had := was[p.Name]; !had {
			event.AddedColumns = append(event.AddedColumns, p.Name)
		} else if old.Type != p.Type || old.Unit != p.Unit {
			event.ChangedColumns = append(event.ChangedColumns, p.Name)
		}
	}
	return event
}
