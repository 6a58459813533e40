package calculator

import (
	"slices"
	"strconv"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// several gives such as "1 row was" or "2 rows were".
func several(n int, noun, one, many string) string {
	if n == 1 {
		return "1 " + noun + one
	}
	return strconv.Itoa(n) + " " + noun + "s" + many
}

// causes gives the columns and row places whose gaps can make a value unknown.
func (n *node) causes(found []*node) []*node {
	switch {
	case n.op == contracts.OpColumn || n.op == contracts.OpRow:
		if !slices.ContainsFunc(found, n.same) {
			found = append(found, n)
		}
	case n.op != contracts.OpEmpty && !n.op.Aggregates():
		for _, arg := range n.args {
			found = arg.causes(found)
		}
	}
	return found
}

// noteLeftOut counts, by cause, the places of a frame at which a value is unknown.
// It quotes no cell, since a note is also read by those who may not see evidence.
func (r *run) noteLeftOut(n *node, f frame, places []uint32, what string) {
	if len(places) == 0 {
		return
	}
	note := func(count int, cause string) {
		if count > 0 {
			r.notes.add("%s left out of %s, because %s.", several(count, f.noun, " was", " were"), what, cause)
		}
	}
	explained := newBitmap(f.size)
	for _, leaf := range n.causes(nil) {
		r.checkContext()
		var cells [sheet.Odd + 1]int
		for _, place := range places {
			row := f.rows[leaf.slot][place]
			if row == none {
				explained.add(place) // by the note on partners
			} else if c := leaf.column; c != nil && c.Cells[c.Codes[row]] != sheet.Typed {
				explained.add(place)
				cells[c.Cells[c.Codes[row]]]++
			}
		}
		if leaf.column != nil {
			note(cells[sheet.Empty], quote(leaf.column.Name)+" is empty")
			note(cells[sheet.Odd], quote(leaf.column.Name)+" is not "+leaf.kind.noun()+" there")
		}
	}
	note(len(places)-explained.count(), "a value is unknown")
}

// notePartners counts the rows without a partner, other than those that the condition rules out anyway.
func (r *run) notePartners(q *query, f frame, pairings []pairing, verdicts []uint32) {
	for i := 1; i < len(q.slots); i++ {
		s := q.slots[i]
		parent := q.slots[s.parent].table
		alone := newBitmap(parent.Rows())
		for place, row := range f.rows[s.parent] {
			if row != none && f.rows[i][place] == none && (verdicts == nil || verdicts[place] != no) {
				alone.add(row)
			}
		}
		if n := alone.count(); n > 0 {
			r.notes.add("In %q, %s no partner in %q, whose columns count as empty there.", parent.Name, several(n, "row", " has", " have"), s.table.Name)
		}
		if n := pairings[i].orphans; n > 0 {
			r.notes.add("In %q, %s left out for want of a partner in %q.", s.table.Name, several(n, "row", " was", " were"), parent.Name)
		}
	}
}
