package calculator

import (
	"strings"

	"github.com/moot/moot/contracts"
)

// test gives yes, no or maybe for each row of a frame, in a slice of its own.
func (r *run) test(n *node, f frame) []uint32 {
	first := r.evaluate(n.args[0], f)
	switch n.op {
	case contracts.OpAnd, contracts.OpOr:
		for _, arg := range n.args[1:] {
			merge(n.op, first.codes, r.evaluate(arg, f).codes)
		}
		return first.codes
	case contracts.OpNot:
		return negate(first.codes)
	case contracts.OpEmpty:
		return r.recode(first, func(s scalar) uint32 { return truth(s.kind == Unknown) })
	case contracts.OpIn:
		return r.among(first, n.args[1:], f)
	case contracts.OpEqual:
		return r.equal(first, r.evaluate(n.args[1], f))
	case contracts.OpNotEqual:
		return negate(r.equal(first, r.evaluate(n.args[1], f)))
	case contracts.OpContains:
		return r.match(first, r.evaluate(n.args[1], f), strings.Contains)
	case contracts.OpStartsWith:
		return r.match(first, r.evaluate(n.args[1], f), strings.HasPrefix)
	case contracts.OpEndsWith:
		return r.match(first, r.evaluate(n.args[1], f), strings.HasSuffix)
	default:
		return r.ordered(n.op, first, r.evaluate(n.args[1], f))
	}
}

func merge(op contracts.Operator, into, other []uint32) {
	all := op == contracts.OpAnd
	for i, code := range other {
		if all {
			into[i] = min(into[i], code)
		} else {
			into[i] = max(into[i], code)
		}
	}
}

func negate(codes []uint32) []uint32 {
	for i, code := range codes {
		codes[i] = yes - code
	}
	return codes
}

// reader reads the values of a vector as the kind of another, if they are text.
// It remembers the last, which for a constant is the only one.
func reader(v, other vector) func(scalar) scalar {
	var text, read scalar
	return func(s scalar) scalar {
		if v.kind != Text || other.kind == Text {
			return s
		}
		if s != text {
			text, read = s, s.as(other.kind)
		}
		return read
	}
}

func (r *run) equal(a, b vector) []uint32 {
	readA, readB := reader(a, b), reader(b, a)
	return r.combine(a, b, func(x, y scalar) uint32 {
		switch {
		case x.kind == Unknown || y.kind == Unknown:
			return maybe
		case x.text != "" && x.text == y.text:
			return yes
		case a.kind == b.kind && (x.kind != a.kind || y.kind != b.kind):
			return maybe // an odd cell
		}
		x, y = readA(x), readB(y)
		return truth(x.kind == y.kind && x.compare(y) == 0)
	})
}

func (r *run) ordered(op contracts.Operator, a, b vector) []uint32 {
	readA, readB := reader(a, b), reader(b, a)
	return r.combine(a, b, func(x, y scalar) uint32 {
		if x.kind != a.kind || y.kind != b.kind {
			return maybe
		}
		switch order := readA(x).compare(readB(y)); op {
		case contracts.OpLess:
			return truth(order < 0)
		case contracts.OpAtMost:
			return truth(order <= 0)
		case contracts.OpGreater:
			return truth(order > 0)
		case contracts.OpAtLeast:
			return truth(order >= 0)
		default:
			panic("no rule for " + op)
		}
	})
}

func (r *run) match(a, b vector, has func(text, part string) bool) []uint32 {
	return r.combine(a, b, func(x, y scalar) uint32 {
		if x.kind == Unknown || y.kind == Unknown {
			return maybe
		}
		return truth(has(strings.ToLower(x.written()), strings.ToLower(y.written())))
	})
}

// among puts constants and sub-queries into one index for each kind, so that a
// long list costs no more than a short one. Unlike SQL it ignores a sub-query's
// empty values, one of which would make "not in" hold for no row.
func (r *run) among(v vector, others []*node, f frame) []uint32 {
	codes := make([]uint32, f.size)
	members := map[Kind]*index{}
	for _, other := range others {
		if !other.isConstant() && other.query == nil {
			merge(contracts.OpOr, codes, r.equal(v, r.evaluate(other, f)))
			continue
		}
		if members[other.kind] == nil {
			members[other.kind] = newIndex(other.kind, v.kind)
		}
		if other.isConstant() {
			members[other.kind].add(other.constant, 0)
			continue
		}
		r.recode(r.answer(other.query), func(s scalar) uint32 {
			if s.kind != Unknown {
				members[other.kind].add(s, 0)
			}
			return 0
		})
	}
	for kind, x := range members {
		merge(contracts.OpOr, codes, r.recode(v, func(s scalar) uint32 {
			_, found := x.find(s)
			if s.kind == Unknown || !found && s.kind != v.kind && kind != Text {
				return maybe
			}
			return truth(found)
		}))
	}
	return codes
}
