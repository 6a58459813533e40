package calculator

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// slot is a table in a query. The slots form a tree, with the plan's table at its root.
type slot struct {
	table   *sheet.Table
	parent  int
	own, on *sheet.Column // its column, and the parent's
	fans    bool          // whether a row of the parent can have several partners here
}

func (p *program) join(q *query, join contracts.PlanJoin) slot {
	s := slot{table: p.table(join.Table)}
	if slices.ContainsFunc(q.slots, func(o slot) bool { return o.table == s.table }) {
		refuse("the table %q stands twice in the plan: use a sub-query for the second", join.Table)
	}
	if join.On.Op != contracts.OpColumn {
		refuse("the join of %q needs a column in on", join.Table)
	}
	on := scope{program: p, q: q}.node(&join.On)
	s.own, s.on, s.parent = p.column(s.table, join.Column), on.column, on.slot
	q.weight += 10
	parent := q.slots[s.parent].table.Name
	linked := func(table, column, toTable, toColumn string) bool {
		return slices.ContainsFunc(p.catalog.Links, func(l sheet.Link) bool {
			return l.Table == table && l.Column == column && l.ToTable == toTable && l.ToColumn == toColumn
		})
	}
	if linked(parent, s.on.Name, join.Table, join.Column) {
		return s
	}
	if s.fans = linked(join.Table, join.Column, parent, s.on.Name); s.fans {
		return s
	}
	var known []string
	for _, l := range p.catalog.Links {
		if (l.Table == join.Table || l.ToTable == join.Table) && len(known) < 8 {
			known = append(known, fmt.Sprintf("%q of %q with %q of %q", l.Column, l.Table, l.ToColumn, l.ToTable))
		}
	}
	advice := "that table has no links, and an edit of its structure can add one"
	if len(known) > 0 {
		advice = "that table's links are " + strings.Join(known, ", and ")
	}
	refuse("no link joins %q of %q with %q of %q: %s", s.on.Name, parent, join.Column, join.Table, advice)
	return s
}

// reach walks the tree from a slot. It gives the slots in which one of its rows
// has at most one partner, and the columns through which it can have more.
func (q *query) reach(from int) (settled []int, spread []*sheet.Column) {
	var walk func(at, before int, single bool)
	walk = func(at, before int, single bool) {
		if single {
			settled = append(settled, at)
		}
		step := func(to int, many bool, key *sheet.Column) {
			if to == before {
				return
			}
			if many {
				spread = append(spread, key)
			}
			walk(to, at, single && !many)
		}
		if s := q.slots[at]; at > 0 {
			step(s.parent, !s.fans, s.on)
		}
		for i, s := range q.slots {
			if i > 0 && s.parent == at {
				step(i, s.fans, s.own)
			}
		}
	}
	walk(from, -1, true)
	return settled, spread
}

// repeated reports whether the joins can repeat a row of a slot.
func (q *query) repeated(slot int) bool {
	_, spread := q.reach(slot)
	return len(spread) > 0
}

// grain finds the table whose rows an aggregate counts once each: the nearest
// whose row settles its operand. If that table is merely looked up, a row could
// count once or once for each use, and the plan must say which.
func (q *query) grain(a *node) int {
	var used []*node
	if len(a.args) > 0 {
		used = a.args[0].leaves()
	}
	if len(used) == 0 {
		return 0
	}
	grain, least := -1, 0
	for i := range q.slots {
		settled, _ := q.reach(i)
		if !slices.ContainsFunc(used, func(n *node) bool { return !slices.Contains(settled, n.slot) }) && (grain < 0 || len(settled) < least) {
			grain, least = i, len(settled)
		}
	}
	if grain < 0 {
		refuse("%s combines columns of tables whose rows the joins pair in every way: aggregate each table by itself", a.op)
	}
	if s := q.slots[grain]; grain > 0 && !s.fans {
		if _, spread := q.reach(grain); slices.ContainsFunc(spread, hasRepeats) {
			refuse("%s would take rows of %q more than once, since the join repeats them: make %[2]q the plan's table, or use count_distinct", a.op, s.table.Name)
		}
	}
	return grain
}

func hasRepeats(column *sheet.Column) bool {
	seen := newBitmap(len(column.Cells))
	for _, code := range column.Codes {
		if seen.has(code) && column.Cells[code] != sheet.Empty {
			return true
		}
		seen.add(code)
	}
	return false
}
