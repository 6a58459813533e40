package interpreter

import (
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// followedBy gives the frame with the slots that a follow-up names replaced.
func (p *parser) followedBy(f, next frame) frame {
	if f.contrast != nil && slices.ContainsFunc(next.filters, func(c condition) bool { return c.about(f.contrast.a) }) || next.absent || next.never != nil ||
		slices.ContainsFunc(next.filters, func(c condition) bool { return slices.ContainsFunc(f.parts, c.about) }) {
		p.decline("I cannot tell how this changes the last question. Ask it in full.")
	}
	f.filters = p.followFilters(f.filters, next)
	if next.listed != nil {
		f.listed, f.either, f.compares = next.listed, next.either, next.compares
	} else if f.listed != nil && slices.ContainsFunc(next.filters, f.listed.about) {
		f.listed, f.either, f.compares = nil, false, false
	}
	if next.having != nil {
		f.having = next.having
	}
	if next.groups != nil {
		if f.rank != nil && f.rank.limit > 0 && len(f.shown) == 1 && len(next.groups) == 1 && next.groups[0].quantity() && !next.asks() {
			// "Top 3 products by revenue", and then "by units".
			r := *f.rank
			r.by, f.rank = new(plain(next.groups[0])), &r
			return f
		}
		if next.adds {
			next.groups = slices.Concat(keep(f.groups, func(t term) bool { return !slices.ContainsFunc(next.groups, t.is) }), next.groups)
		}
		f.groups, f.per, f.periodic = next.groups, next.per, next.periodic
	}
	p.followSubject(&f, next)
	if next.rank != nil {
		p.followRanking(&f, next)
	}
	return f
}

// about reports whether two conditions are on one column, or on parts of one date.
func (c condition) about(other condition) bool {
	return c.on.is(other.on) || c.clock != nil && other.clock != nil && c.clock.is(*other.clock)
}

func (p *parser) followFilters(filters []condition, next frame) []condition {
	added := slices.Clone(next.filters)
	filters = keep(filters, func(old condition) bool {
		for i, c := range added {
			switch {
			case !c.about(old):
			case c.clock != nil && old.clock != nil:
				var replaces bool
				if added[i], replaces = p.followDate(old, c, next.narrows); replaces {
					return false
				}
			case next.adds && c.names:
				p.decline("I cannot tell whether %q is added to %q, or takes its place. Ask it in full.", c.text, old.text)
			case c.negates && !old.negates && old.names && old.test.Op == contracts.OpIn, c.negates && old.negates && next.adds:
			case c.names || !old.names && !next.narrows || old.names && !next.asks():
				return false
			}
		}
		return !slices.ContainsFunc(next.groups, func(t term) bool { return t.is(old.on) && old.names && !t.dated() })
	})
	return append(filters, added...)
}

// followDate completes a date from the one before, as "and in May?" after February 2024, and says whether it takes that one's place.
func (p *parser) followDate(old, c condition, narrows bool) (_ condition, replaces bool) {
	was, now := old.date, c.date
	switch {
	case was.Weekdays != nil || now.Weekdays != nil:
		return c, was.Weekdays != nil && now.Weekdays != nil
	case c.negates, narrows && (!old.names || !c.names), was.Month == 0 && now.Year == 0, was.Year == 0 && now.Month == 0:
		return c, false
	case now.Year == 0 && was.Year != 0 && c.single():
		now.Year = was.Year
	case now.Year == 0 && was.Year != 0:
		p.decline("Name the year of %q.", c.text)
	case now.Month == 0 && now.Years == 0 && was.Month != 0 && c.single() && old.single():
		was.Year = now.Year
		now = was
		p.note("I kept the time of year of the last question.")
	default:
		return c, true
	}
	completed := p.compareDate(&item{text: c.text}, *c.clock, contracts.OpEqual, now)
	completed.names, completed.text = true, c.text
	return completed, true
}

// single reports whether a condition names one stretch of the calendar.
func (c condition) single() bool { return c.names && !c.several }

func (p *parser) followSubject(f *frame, next frame) {
	// What a question measures may still stand among the columns that it shows, as in "revenue by region".
	implied := len(f.measures) == 0 && len(f.shown) == 1 && f.shown[0].quantity() && !f.listsRows
	one := len(f.measures) == 1 && f.measures[0].of != nil
	ranked := f.rank != nil && f.rank.by != nil && f.rank.by.of != nil && f.rank.limit > 0 && len(f.measures) == 0
	var column *term
	if len(next.shown) == 1 && len(next.measures) == 0 && next.rank == nil && !next.listsRows {
		column = &next.shown[0]
	}
	rerank := func(by measure) {
		r := *f.rank
		r.by, f.rank = &by, &r
	}
	switch pending := next.pending != nil && !next.asks(); {
	case pending && implied:
		f.measures, f.shown = []measure{p.aggregate(next.pending.word.Op, f.shown[0])}, nil
	case pending && one && f.measures[0].of.quantity():
		f.measures = []measure{p.aggregate(next.pending.word.Op, *f.measures[0].of)}
	case pending && ranked && !f.listsRows:
		rerank(p.aggregate(next.pending.word.Op, *f.rank.by.of))
	case pending:
		p.refuse(next.pending)
	case column != nil && column.quantity() && implied:
		f.shown = next.shown
	case column != nil && column.quantity() && one && aggregateNames[f.measures[0].value.Op] != "":
		f.measures = []measure{p.aggregate(f.measures[0].value.Op, *column)}
	case column != nil && ranked && next.swaps && column.quantity() && aggregateNames[f.rank.by.value.Op] != "":
		rerank(p.aggregate(f.rank.by.value.Op, *column))
	case column != nil && ranked && next.swaps && column.quantity():
		rerank(plain(*column))
	case column != nil && next.swaps && !column.quantity() && len(f.groups) == 1:
		f.groups = next.shown
	case next.asks() && f.rank != nil && f.rank.limit > 0 && aggregatedRanking(*f) && next.rank == nil && !next.swaps:
		p.decline("I cannot tell how this changes the last question. Ask it in full.")
	case next.asks():
		if len(next.measures) == 0 && (column == nil || !column.quantity()) || next.rank != nil {
			f.groups = next.groups
		}
		if len(next.measures) > 0 && (f.rank == nil || f.rank.limit <= 1 && next.swaps) {
			f.rank = nil
		}
		f.shown, f.measures, f.listsRows, f.contrast, f.yesNo = next.shown, next.measures, next.listsRows, next.contrast, next.yesNo
		f.distinct, f.howMuch, f.pending, f.counted, f.parts = next.distinct, next.howMuch, next.pending, next.counted, next.parts
	}
}

// aggregatedRanking reports whether groups are ranked and not rows, so that "their" cannot be followed to rows.
func aggregatedRanking(f frame) bool {
	return len(f.shown) > 0 && !f.listsRows && !f.rank.single && (f.shown[0].identity != nil || !f.shown[0].profile().Unique())
}

func (p *parser) followRanking(f *frame, next frame) {
	r := next.rank
	if len(f.groups) > 0 && f.rank == nil && f.listsRows && len(f.measures)+len(f.shown) == 0 {
		f.measures, f.listsRows = []measure{countRows()}, false
	}
	if len(f.measures) == 0 && len(f.shown) == 1 && len(f.groups) == 0 && f.rank == nil && f.shown[0].quantity() && r.word != nil && r.word.is(english.Extreme) {
		f.measures, f.shown = []measure{plain(f.shown[0])}, nil
	}
	unnamed := !next.asks() && r.word != nil && (r.by == nil || r.by.of == nil || r.word.is(english.Top) && r.by.of.ranks())
	switch {
	case unnamed && f.rank != nil && f.rank.word != nil && r.limit > 0 && f.rank.limit > 0:
		r.descending = f.rank.descending == (f.rank.word.word.High == r.word.word.High)
		r.by, r.single, r.most = f.rank.by, f.rank.single, f.rank.most
		if r.limit == 1 && r.offset == 0 && r.word.is(english.Top) {
			r.limit = f.rank.limit
		}
	case unnamed && f.rank != nil && f.rank.limit > 0:
		p.decline("I cannot tell how this changes the last question. Ask it in full.")
	case unnamed && f.rank != nil:
		r.by, r.single, r.most = f.rank.by, f.rank.single, f.rank.most
	case unnamed && len(f.measures) == 1 && f.measures[0].of != nil && len(f.groups) == 0 && r.word.is(english.Extreme):
		f.measures, r = []measure{aggregate(map[bool]contracts.Operator{true: contracts.OpMax, false: contracts.OpMin}[r.word.word.High], *f.measures[0].of)}, nil
	case unnamed && len(f.groups) > 0:
		r.by, r.descending, r.single = nil, r.word.word.High || r.limit == 0 && r.descending, false
	}
	f.rank = r
}
