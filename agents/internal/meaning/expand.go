package meaning

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/contracts"
)

// The bounds of a concept that is written out. Each level could double its size.
const (
	mostParts  = 500
	mostLevels = 16
)

// expansion is a concept's value with those of the concepts that it uses put in.
type expansion struct {
	value contracts.Expression
	uses  []string
	parts int
	err   error
}

// circle has the names of concepts that are defined by each other, and the first again.
type circle []string

func (c circle) Error() string {
	return fmt.Sprintf("these are defined by each other in a circle: %s. Define one of them by the table's columns", strings.Join(c, " -> "))
}

// expander writes each concept of a book out once.
type expander struct {
	book book
	done map[string]expansion
	path []string
}

func (b book) expander() *expander { return &expander{book: b, done: map[string]expansion{}} }

func (x *expander) expand(key string) expansion {
	if known, ok := x.done[key]; ok {
		return known
	}
	e := x.book[key]
	if i := slices.Index(x.path, key); i >= 0 {
		var names circle
		for _, member := range slices.Concat(x.path[i:], []string{key}) {
			names = append(names, x.book[member].Says.Name)
		}
		return expansion{err: names}
	}
	if e.Says.Name == "" {
		return expansion{err: fmt.Errorf("it is built on %.200q, which is no concept", key)}
	}
	x.path = append(x.path, key)
	out := expansion{value: clone(e.Says.Value)}
	walk(&out.value, e.Says.Table, func(part *contracts.Expression, table string) {
		if out.parts++; part.Op == contracts.OpConcept && out.err == nil {
			x.putIn(&out, part, table)
		}
	})
	if out.err == nil && (out.parts > mostParts || depth(&out.value) > mostLevels) {
		out.err = fmt.Errorf("written out, %q has over %d parts or %d levels", e.Says.Name, mostParts, mostLevels)
	}
	if x.path = x.path[:len(x.path)-1]; out.err != nil {
		out = expansion{err: out.err}
	}
	x.done[key] = out
	return out
}

// putIn replaces a reference that stands among the columns of a table.
func (x *expander) putIn(out *expansion, part *contracts.Expression, table string) {
	key := part.Value
	inner := x.expand(key)
	if out.err, out.parts = inner.err, out.parts+inner.parts; out.err != nil || out.parts > mostParts {
		return
	}
	*part = clone(inner.value)
	if home := x.book[key].Says.Table; home != table {
		qualify(part, home)
	}
	out.uses = slices.Compact(slices.Sorted(slices.Values(slices.Concat(out.uses, inner.uses, []string{key}))))
}

// qualify names the table in each column that does not, outside of sub-queries.
func qualify(e *contracts.Expression, table string) {
	if e.Op == contracts.OpColumn || e.Op == contracts.OpRow {
		e.Table = cmp.Or(e.Table, table)
	}
	for _, operand := range operands(e) {
		qualify(operand, table)
	}
}

func operands(e *contracts.Expression) (all []*contracts.Expression) {
	for i := range e.Args {
		all = append(all, &e.Args[i])
	}
	if e.Where != nil {
		all = append(all, e.Where)
	}
	return all
}

func depth(e *contracts.Expression) (deepest int) {
	for _, operand := range operands(e) {
		deepest = max(deepest, depth(operand))
	}
	return deepest + 1
}

// walk visits each part after its operands, with the table whose columns it has.
func walk(e *contracts.Expression, table string, visit func(*contracts.Expression, string)) {
	if e == nil {
		return
	}
	for _, operand := range operands(e) {
		walk(operand, table, visit)
	}
	if q := e.Query; q != nil {
		walk(q.Where, q.Table, visit)
		walk(q.Having, q.Table, visit)
		for i := range q.GroupBy {
			walk(&q.GroupBy[i], q.Table, visit)
		}
		for i := range q.Select {
			walk(&q.Select[i].Value, q.Table, visit)
		}
		for i := range q.OrderBy {
			walk(&q.OrderBy[i].Value, q.Table, visit)
		}
	}
	visit(e, table)
}

func clone(e contracts.Expression) (copied contracts.Expression) {
	_ = json.Unmarshal(writes.Encode(e), &copied) // it has just been written
	return copied
}

// alike reports values that differ at most in the order of operands where that does not matter.
func alike(a, b contracts.Expression) bool {
	a, b = clone(a), clone(b)
	for _, value := range []*contracts.Expression{&a, &b} {
		walk(value, "", func(e *contracts.Expression, _ string) {
			if slices.Contains([]contracts.Operator{contracts.OpAdd, contracts.OpMultiply, contracts.OpAnd, contracts.OpOr}, e.Op) {
				slices.SortFunc(e.Args, func(x, y contracts.Expression) int { return bytes.Compare(writes.Encode(x), writes.Encode(y)) })
			}
		})
	}
	return same(a, b)
}

func kindOf(value contracts.Expression) contracts.ConceptKind {
	switch value.Op {
	case contracts.OpColumn:
		return contracts.ConceptColumn
	case contracts.OpEqual, contracts.OpNotEqual, contracts.OpLess, contracts.OpAtMost, contracts.OpGreater, contracts.OpAtLeast, contracts.OpIn,
		contracts.OpContains, contracts.OpStartsWith, contracts.OpEndsWith, contracts.OpEmpty, contracts.OpAnd, contracts.OpOr, contracts.OpNot:
		return contracts.ConceptFilter
	default:
		return contracts.ConceptFormula
	}
}
