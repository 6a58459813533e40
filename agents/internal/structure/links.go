package structure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

const (
	// leastShare of a column's values must have a partner, when names agree.
	leastShare = 0.5
	// When names say nothing, it takes more.
	leastShareByValues, fewestByValues = 0.9, 3
)

// Links finds the joins among tables. Each needs a column in which no value
// stands twice, another whose values are mostly found there, and names that
// agree. Only text, and no digits, may do without such names.
func Links(tables []*sheet.Table) (links []sheet.Link) {
	outlines := make([]*outline, len(tables))
	for i, t := range tables {
		outlines[i] = outlineOf(t.Name, profile(t))
		outlines[i].table = t
		for _, earlier := range outlines[:i] {
			links = append(links, verify(leads(earlier, outlines[i]))...)
		}
	}
	return links
}

// outline is a table as far as its profile tells. The rows are needed only to verify a lead.
type outline struct {
	name    string
	words   []string
	columns []end
	table   *sheet.Table
}

// end is a column that may be one end of a join.
type end struct {
	contracts.ColumnProfile
	of     *outline
	words  name
	values values
}

func outlineOf(table string, columns []contracts.ColumnProfile) *outline {
	o := &outline{name: table, words: tableName(table)}
	for _, c := range columns {
		o.columns = append(o.columns, end{ColumnProfile: c, of: o, words: columnName(c.Name)})
	}
	return o
}

func (o *outline) end(column string) *end {
	if i := slices.IndexFunc(o.columns, func(e end) bool { return e.Name == column }); i >= 0 {
		return &o.columns[i]
	}
	return nil
}

// held gives the column's values. It has none if the table has been read in another way since its profile.
func (e *end) held() values {
	if c := e.of.table.Column(e.Name); e.values == nil && c != nil {
		e.values = valuesOf(c)
	}
	return e.values
}

func (e *end) repeats() bool {
	for _, rows := range e.held() {
		if rows > 1 {
			return true
		}
	}
	return false
}

// lead is a join that names and profiles allow.
type lead struct {
	from, key *end
	names     agreement
	share     float64 // of from's values that key has
}

func (l lead) link() sheet.Link {
	return sheet.Link{Table: l.from.of.name, Column: l.from.Name, ToTable: l.key.of.name, ToColumn: l.key.Name}
}

// mostEnds bounds the keys and the unnamed leads of one pair of tables, since in
// a wide table of few rows nearly every column is unique.
const mostEnds = 32

func leads(a, b *outline) (found []lead) {
	// Two years of one report do not refer to each other.
	if slices.EqualFunc(a.columns, b.columns, func(x, y end) bool { return x.Name == y.Name }) {
		return nil
	}
	unnamed := 0
	for _, pair := range [][2]*outline{{a, b}, {b, a}} {
		for _, key := range pair[1].keys() {
			for i := range pair[0].columns {
				l := lead{from: &pair[0].columns[i], key: key}
				if l.from.Type != key.Type || l.from.Distinct == 0 {
					continue
				}
				if l.names = agree(l.from.words, key.words, key.of.words); !l.plausible() {
					continue
				}
				if l.names == unrelated {
					unnamed++
				}
				if l.names != unrelated || unnamed <= mostEnds*mostEnds {
					found = append(found, l)
				}
			}
		}
	}
	return found
}

// keys gives the columns that others could refer to, ids first.
func (o *outline) keys() []*end {
	var ids, others []*end
	for i := range o.columns {
		switch e := &o.columns[i]; {
		case !e.Unique:
		case e.Role == contracts.ColumnIsID || e.words.names(o.words):
			ids = append(ids, e)
		case e.Role != contracts.ColumnIsMeasure || e.words.glued().isID():
			others = append(others, e)
		}
	}
	ids = append(ids, others...)
	return ids[:min(len(ids), mostEnds)]
}

func (l lead) plausible() bool {
	from, key := l.from, l.key
	switch l.names {
	case namesTable:
		// A count of orders is not the number of an order.
		counts := from.Type == contracts.ColumnNumber && from.words.glued().tail == "" && from.Name != key.Name &&
			(strings.HasSuffix(strings.ToLower(from.Name), "s") || len(from.words.stem) > 1)
		return !counts
	case sameID:
		return true
	case sameName:
		return key.Role != contracts.ColumnIsMeasure || key.words.glued().isID() && !from.Unique
	default:
		if from.Type == contracts.ColumnDate {
			return strings.EqualFold(from.Name, key.Name) && key.Key
		}
		return from.Type == contracts.ColumnText && key.Key && from.Distinct >= fewestByValues && from.Distinct*9 <= key.Distinct*10 &&
			from.Shortest <= key.Longest && from.Longest >= key.Shortest && key.Longest > 1
	}
}

// measure reports whether the values bear a lead out.
func (l *lead) measure() bool {
	shared, worded := overlap(l.from.held(), l.key.held())
	if shared == 0 {
		return false
	}
	l.share = float64(shared) / float64(len(l.from.held()))
	if l.names == unrelated {
		return l.share >= leastShareByValues && worded >= fewestByValues && !l.key.repeats()
	}
	return l.share >= leastShare && !l.key.repeats()
}

// overlap counts the values that two columns share, and of those the ones that are not just digits.
func overlap(a, b values) (shared, worded int) {
	if len(b) < len(a) {
		a, b = b, a
	}
	for value := range a {
		if b[value] > 0 {
			if shared++; strings.ContainsFunc(value, notDigit) {
				worded++
			}
		}
	}
	return shared, worded
}

// verify keeps the leads between two tables that hold. Beside a join by id, one
// by name or address is the same join again, or chance, and is left out.
func verify(leads []lead) (links []sheet.Link) {
	var held []lead
	for _, class := range [][]agreement{{namesTable, sameID}, {sameName}, {unrelated}} {
		for _, l := range leads {
			if slices.Contains(class, l.names) && l.measure() {
				held = append(held, l)
			}
		}
		if len(held) > 0 {
			break
		}
	}
	slices.SortStableFunc(held, func(a, b lead) int {
		return cmp.Or(cmp.Compare(b.names, a.names), cmp.Compare(b.share, a.share), cmp.Compare(b.key.of.name, a.key.of.name))
	})
	for i, l := range held {
		if !slices.ContainsFunc(held[:i], func(better lead) bool { return better.from == l.from || better.from == l.key && better.key == l.from }) {
			links = append(links, l.link())
		}
	}
	return links
}
