package definitions

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/interpreter"
	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/agents/internal/lazy"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// ask has the interpreter read words as part of a question about the base. The
// plan has one group or none, no order, and its concepts as references.
func (s *scope) ask(opening, words string) (*contracts.QueryPlan, []string, *Problem) {
	reading := interpreter.Interpret(&s.Catalog, interpreter.Request{Text: opening + words, Table: s.base.Name})
	plan := reading.Plan
	switch {
	case reading.Choice != nil:
		return nil, nil, ambiguity(reading.Choice.Slot, reading.Choice.Options)
	case len(reading.Unknown) > 0 && !slices.ContainsFunc(reading.Unknown, func(w string) bool { return !strings.Contains(words, w) && strings.Contains(opening, w) }):
		return nil, nil, unknown(reading.Unknown...)
	case plan == nil || plan.Table != s.base.Name || len(plan.GroupBy)+len(plan.OrderBy)+plan.Limit+plan.Offset > 0 || plan.Having != nil:
		return nil, nil, senseless(words)
	}
	if plan.Where != nil {
		plan.Where = new(s.fold(*plan.Where, reading.Keys))
	}
	for i, output := range plan.Select {
		plan.Select[i].Value = s.fold(output.Value, reading.Keys)
	}
	return plan, reading.Notes, nil
}

// fold puts references in the place of the concepts that a reading used, the outermost first.
func (s *scope) fold(e expression, keys []string) expression {
	for _, c := range s.Concepts {
		if !slices.Contains(keys, c.Key) {
			continue
		}
		switch value := s.qualify(c.Value, c.Table); {
		case reflect.DeepEqual(e, value):
			return reference(c)
		case value.Op == contracts.OpEqual && reflect.DeepEqual(e, apply(contracts.OpNotEqual, value.Args...)):
			return apply(contracts.OpNot, reference(c))
		}
	}
	e.Args = slices.Clone(e.Args)
	for i := range e.Args {
		e.Args[i] = s.fold(e.Args[i], keys)
	}
	if e.Where != nil {
		e.Where = new(s.fold(*e.Where, keys))
	}
	return e
}

var ofManyRows = lazy.Regexp(`(?i)^(number|count|share|percentage|percent|proportion|fraction|total|sum|average|mean|median|highest|lowest|maximum|minimum)\b`)

// phrase reads words without arithmetic: a loose name, or such as "number of orders to France".
func (s *scope) phrase(words string) (operand, *Problem) {
	if s.namesRows(words) {
		return operand{}, senseless(words) // rows are no value
	}
	// In a question, "the quantity" or "the amount" may ask for a count.
	for _, c := range s.base.Columns {
		if spelledOut(c.Name) == spelledOut(words) && spells(tokensOf(words), c.Name) {
			return s.operand(expression{Op: contracts.OpColumn, Column: c.Name}), nil
		}
	}
	plan, notes, problem := s.ask("what is the ", words)
	if problem != nil {
		return operand{}, problem
	}
	o := s.operand(plan.Select[len(plan.Select)-1].Value)
	switch o.notes = notes; {
	case len(plan.Select) != 1, plan.Where != nil && !o.ofGroup, o.ofGroup && o.value.Op != contracts.OpConcept && !ofManyRows().MatchString(words):
		return o, senseless(words)
	case plan.Where != nil:
		o.value = rewrite(o.value, func(e *expression) {
			if e.Op == contracts.OpConcept && s.operand(*e).ofGroup {
				*e = only(s.expand(*e), *plan.Where)
			} else if e.Op.Aggregates() {
				*e = only(*e, *plan.Where)
			}
		})
	}
	return o, nil
}

// spelledOut is the same for "qty" and "quantity".
func spelledOut(name string) (long string) {
	for _, t := range english.NameTokens(name) {
		long += english.Expand(t) + " "
	}
	return long
}

func (s *scope) namesRows(words string) bool {
	own, said := sheet.Words(s.base.Name), sheet.Words(words)
	return len(said) <= len(own) && slices.Equal(own[len(own)-len(said):], said)
}

// only restricts the aggregates in an expression to the rows that meet a condition.
func only(e, condition expression) expression {
	return rewrite(e, func(e *expression) {
		if e.Op.Aggregates() && e.Where != nil {
			e.Where = new(apply(contracts.OpAnd, *e.Where, condition))
		} else if e.Op.Aggregates() {
			e.Where = &condition
		}
	})
}

var anyRow = lazy.Regexp(`(?i)^(?:(?:an?|any|all|every|each|the)\s+)*(?:(?:one|ones|those|anything|everything|something)\b\s*)?`)

// condition reads words as the rows that they pick.
func (r *reader) condition(s span) (operand, *Problem) {
	words, inner, formulas := r.nameFormulas(s)
	words = anyRow().ReplaceAllString(words, "")
	var first *Problem
	for _, opening := range []string{"how many ", "how many rows ", "how many rows where "} {
		plan, notes, problem := inner.ask(opening, words)
		if problem == nil && plan.Where != nil && len(plan.Select) == 1 && countsRows(plan.Select[0].Value) && (saysPresence().MatchString(words) || !testsPresence(*plan.Where)) {
			value := rewrite(*plan.Where, func(e *expression) {
				if formula, is := formulas[e.Value]; is && e.Op == contracts.OpConcept {
					*e = formula
				}
			})
			return operand{value: value, ofRow: true, notes: notes}, nil
		}
		if first = cmp.Or(first, problem); problem != nil && len(problem.Options) > 0 {
			return operand{}, problem
		}
	}
	return operand{}, cmp.Or(first, senseless(r.words(s)))
}

var saysPresence = lazy.Regexp(`(?i)\b(with|without|has|have|having|had|no|not|any|is|are|0|zero|positive|known)\b`)

// testsPresence finds what a question makes of a value that it only mentions. "Revenue in the North" picks no rows.
func testsPresence(e expression) (found bool) {
	rewrite(e, func(e *expression) {
		found = found || e.Op == contracts.OpGreater && e.Args[1].Value == "0" || e.Op == contracts.OpNot && e.Args[0].Op == contracts.OpEmpty
	})
	return found
}

func countsRows(e expression) bool {
	return e.Op == contracts.OpCount && len(e.Args) == 0 && e.Where == nil
}

// nameFormulas puts a concept in the place of each run of arithmetic, for the interpreter to compare.
func (r *reader) nameFormulas(s span) (words string, _ *scope, formulas map[string]expression) {
	inner, done := *r.scope, s[0].from
	inner.Concepts, formulas = slices.Clone(r.Concepts), map[string]expression{}
	for i := 0; i < len(s); i++ {
		end := i + s[i:].arithmetic()
		if end-i < 3 {
			continue
		}
		o, problem := r.formula(s[i:end])
		if problem != nil || !o.ofRow {
			continue
		}
		name := fmt.Sprintf("formula%c%c", 'a'+len(formulas)/26, 'a'+len(formulas)%26)
		inner.Concepts = append(inner.Concepts, sheet.Concept{Names: []string{name}, Table: r.base.Name, Value: r.expand(o.value), Key: name})
		words += r.text[done:s[i].from] + name
		formulas[name], done, i = o.value, s[end-1].to, end-1
	}
	// The rest runs to the end of the text, since a quotation mark is no token.
	return words + r.text[done:], &inner, formulas
}

// arithmetic gives how many tokens at the start are names, numbers and brackets with operators between them.
func (s span) arithmetic() (length int) {
	for at := 0; at < len(s); {
		switch t := s[at]; {
		case s[at:].closing() > 0:
			at += s[at:].closing() + 1
		case t.named != nil || strings.Trim(t.word, "0123456789.,") == "" && t.word != ",":
			at++
		default:
			return length
		}
		length = at
		n := s[at:].starts(plus + "|minus|-|" + times + "|divided by|/")
		if n == 0 {
			break
		}
		at += n
	}
	return length
}
