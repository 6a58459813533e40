package calculator

import (
	"slices"

	"github.com/moot/moot/agents/internal/sheet"
)

// frame is a list of joined rows. A group is its first row, with the values of its aggregates.
type frame struct {
	size       int
	rows       [][]uint32 // for each slot, a row of its table or none
	aggregates map[*node]vector
	noun       string // "row" or "group"
}

// count gives the numbers below n.
func count(n int) []uint32 {
	all := make([]uint32, n)
	for i := range all {
		all[i] = uint32(i)
	}
	return all
}

func gather(values, places []uint32) []uint32 {
	picked := make([]uint32, len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}

func placesOf(codes []uint32, wanted uint32) []uint32 {
	n := 0
	for _, code := range codes {
		if code == wanted {
			n++
		}
	}
	places := make([]uint32, 0, n)
	for i := 0; len(places) < n; i++ {
		if codes[i] == wanted {
			places = append(places, uint32(i))
		}
	}
	return places
}

func (f frame) pick(places []uint32) frame {
	picked := frame{size: len(places), noun: f.noun, aggregates: map[*node]vector{}}
	for _, rows := range f.rows {
		picked.rows = append(picked.rows, gather(rows, places))
	}
	for n, v := range f.aggregates {
		picked.aggregates[n] = v.pick(places)
	}
	return picked
}

func (r *run) rowsOf(table *sheet.Table) []uint32 {
	if only, limited := r.only[table]; limited {
		return slices.Collect(only.from(0))
	}
	return count(table.Rows())
}

// pairing has, for each row of a slot's parent, its first partner in the slot,
// and if the slot fans out, for each of its rows the next with that parent.
type pairing struct {
	first, next []uint32
	orphans     int // rows of a slot that fans out which have no parent
}

// join gives the rows of a query's tables, side by side.
func (r *run) join(q *query) (frame, []pairing) {
	rows := r.rowsOf(q.slots[0].table)
	f := frame{size: len(rows), rows: [][]uint32{rows}, noun: "row"}
	pairings := make([]pairing, len(q.slots))
	most := 2*q.largestTable() + 1_000_000
	for i := 1; i < len(q.slots); i++ {
		s := q.slots[i]
		p := r.pair(s, q.slots[s.parent].table)
		pairings[i] = p
		partners := make([]uint32, 0, f.size)
		var places []uint32
		for place, row := range f.rows[s.parent] {
			if row != none {
				row = p.first[row]
			}
			for more := true; more; more = row != none {
				if partners = append(partners, row); !s.fans {
					break
				}
				if places = append(places, uint32(place)); row != none {
					row = p.next[row]
				}
			}
			if len(partners) > most {
				refuse("the join of %q gives more than %d rows: ask about fewer tables at once", s.table.Name, most)
			}
		}
		if s.fans {
			f = f.pick(places)
		}
		f.rows = append(f.rows, partners)
	}
	checkCost(q.weight * f.size)
	return f, pairings
}

func (r *run) pair(s slot, parent *sheet.Table) pairing {
	if !s.fans {
		return pairing{first: r.lookUp(s.on, s.table, s.own)}
	}
	parents := r.lookUp(s.own, parent, s.on)
	p := pairing{first: slices.Repeat([]uint32{none}, parent.Rows()), next: make([]uint32, s.table.Rows())}
	for _, row := range slices.Backward(r.rowsOf(s.table)) {
		if of := parents[row]; of == none {
			p.orphans++
		} else {
			p.first[of], p.next[row] = row, p.first[of]
		}
	}
	return p
}

// lookUp gives, for each cell of a column, the row that has it as its key.
func (r *run) lookUp(column *sheet.Column, table *sheet.Table, key *sheet.Column) []uint32 {
	keys, cells := vectorOf(key), vectorOf(column)
	rows := newIndex(keys.kind, cells.kind)
	for _, row := range r.rowsOf(table) {
		r.tick()
		if s := keys.at(int(row)); s.kind != Unknown && !rows.add(s, row) {
			refuse("a value stands twice in %q of %q, so a row could have two partners there: mend the table or its link", key.Name, table.Name)
		}
	}
	// Rows are shifted by one, since recode has no room for none.
	found := r.recode(cells, func(s scalar) uint32 {
		if row, ok := rows.find(s); ok {
			return row + 1
		}
		return 0
	})
	for i := range found {
		found[i]--
	}
	return found
}
