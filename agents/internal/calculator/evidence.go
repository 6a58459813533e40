package calculator

import (
	"slices"

	"github.com/moot/moot/agents/internal/sheet"
)

// trail records what became of the rows of one query.
type trail struct {
	q        *query
	rows     frame // those that met the condition
	pairings []pairing
	group    []uint32 // of each row, if there is a group_by
	place    []int32  // in the result, of each group or else of each row
	taken    bitmap   // the rows that met an aggregate's own condition
	takenAll bool
}

// The places of what is not in the result.
const (
	unused  = -1
	skipped = -2 // by the offset
)

func (t *trail) take(places []uint32) {
	if t.taken == nil {
		t.taken = newBitmap(t.rows.size)
	}
	for _, place := range places {
		t.taken.add(place)
	}
}

// evidence finds source rows that are enough to calculate a result again.
//
// Mostly these are the rows in the result's groups. But in a tangled plan, which
// has a sub-query or pairs rows in every way, the rows that one part needs also
// reach another. There they could form half a group that wins a ranking, or lack
// a partner that they have in the table, so such a plan's evidence is wider.
type evidence struct {
	main    *trail
	subs    []*trail
	tables  []*sheet.Table
	tangled bool
}

func newEvidence(p *program, main *trail, subs []*trail) *evidence {
	e := &evidence{main: main, subs: subs, tangled: true}
	for _, q := range p.queries {
		for i, s := range q.slots {
			if !slices.Contains(e.tables, s.table) {
				e.tables = append(e.tables, s.table)
			}
			if len(p.queries) == 1 && !q.repeated(i) {
				e.tangled = false
			}
		}
	}
	return e
}

// RowSources gives the rows on which one of the result's rows rests. It takes a
// pass over the tables, so call it for the rows that someone asks about.
func (r *Result) RowSources(row int) []Source {
	if r.evidence == nil || row < 0 || row >= r.Total {
		return nil
	}
	return r.evidence.sources(func(place int32) bool { return int(place) == row })
}

type marks map[*sheet.Table]bitmap

func (e *evidence) sources(wanted func(place int32) bool) []Source {
	m := marks{}
	for _, table := range e.tables {
		m[table] = newBitmap(table.Rows())
	}
	e.mark(m, e.main, wanted)
	for _, t := range e.subs {
		e.mark(m, t, func(place int32) bool { return place >= 0 })
	}
	for grown := e.tangled; grown; {
		grown = e.main.addPartners(m)
		for _, t := range e.subs {
			grown = t.addPartners(m) || grown
		}
	}
	var sources []Source
	for _, table := range e.tables {
		sources = append(sources, Source{Table: table.Name, Version: table.Version, Rows: m[table].set()})
	}
	return sources
}

func (e *evidence) mark(m marks, t *trail, wanted func(place int32) bool) {
	q := t.q
	single := q.grouped && len(q.groupBy) == 0
	selects := q.having != nil || q.plan.Limit > 0 || q.plan.Offset > 0
	all := !single && (slices.ContainsFunc(q.aggregates, func(a *node) bool { return a.overall }) || q.grouped && selects && e.tangled)
	needed := make([]bool, len(t.place))
	for item, place := range t.place {
		needed[item] = place == skipped || wanted(place)
	}
	for slot, rows := range t.rows.rows {
		marked := m[q.slots[slot].table]
		for i, row := range rows {
			need := all
			switch {
			case all:
			case single:
				need = t.takenAll || t.taken != nil && t.taken.has(uint32(i))
			case q.grouped:
				need = needed[t.group[i]]
			default:
				need = needed[i]
			}
			if need && row != none {
				marked.add(row)
			}
		}
	}
}

// addPartners gives each marked row one of its partners, and reports whether one was missing.
func (t *trail) addPartners(m marks) (grown bool) {
	for i := 1; i < len(t.q.slots); i++ {
		s, p := t.q.slots[i], t.pairings[i]
		marked := m[s.table]
		for row := range m[t.q.slots[s.parent].table].from(0) {
			partner := p.first[row]
			for s.fans && partner != none && !marked.has(partner) {
				partner = p.next[partner]
			}
			if first := p.first[row]; first != none && (partner == none || !marked.has(partner)) {
				marked.add(first)
				grown = true
			}
		}
	}
	return grown
}
