package definitions

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// The words between two operands.
const (
	plus    = "plus|+|added to|increased by"
	minus   = "minus|-|less|reduced by|net of"
	times   = "times|*|x|multiplied by|multiplied with"
	divided = "divided by|/|per|over"
	// A comma in front makes an operator apply to all that came before.
	afterComma = ", all divided by|, divided by|, all multiplied by|, multiplied by|, times|, plus|, minus|, less|, over|, per"
	shareOf    = "as a percentage of|as a percent of|as percentage of|as percent of|as a % of|as % of|in percent of"
	fractionOf = "as a share of|as a fraction of|as a proportion of|relative to"
)

// reader reads one text with one table as the base.
type reader struct {
	*scope
	text string
	// scales says that the text has the number 100.
	scales bool
	seen   map[[2]int]outcome
}

type outcome struct {
	operand
	problem *Problem
}

func (r *reader) words(s span) string { return r.text[s[0].from:s[len(s)-1].to] }

// formula gives the first reading of a span that holds, or else why the likeliest does not.
func (r *reader) formula(s span) (operand, *Problem) {
	s = s.bare()
	place := [2]int{s[0].from, s[len(s)-1].to}
	known, seen := r.seen[place]
	if !seen {
		known.operand, known.problem = r.readFormula(s)
		r.seen[place] = known
	}
	return known.operand, known.problem
}

func (r *reader) readFormula(s span) (operand, *Problem) {
	switch named := s[0].named; {
	case len(s) == 1 && len(named) == 1:
		return named[0], nil
	case len(s) == 1 && len(named) > 1:
		var options []string
		for _, o := range named {
			options = append(options, o.name)
		}
		return operand{}, ambiguity(r.words(s), options)
	case len(s) > 2 && s.closing() == len(s)-1:
		return r.formula(s[1 : len(s)-1])
	}
	if o, ok := r.constant(s); ok {
		return o, nil
	}
	if last := s[len(s)-1:]; last.starts(plus+"|"+minus+"|"+times+"|"+divided) > 0 {
		return operand{}, unknown(r.words(last))
	}
	// "The price of an order" is the price.
	if cuts := s.cuts("of an|of a|of each|for each|of the|of one"); len(cuts) > 0 && r.namesRows(r.words(cuts[0].right)) {
		if o, problem := r.formula(cuts[0].left); problem == nil && o.ofRow {
			return o, nil
		}
	}
	var first *Problem
	for _, form := range []func(span) (operand, bool, *Problem){r.infix, r.list, r.pair, r.prefix} {
		o, fits, problem := form(s)
		if fits && problem == nil {
			return o, nil
		}
		first = cmp.Or(first, problem)
	}
	if len(r.operators(s)) > 0 || len(s.cuts(shareOf+"|"+fractionOf)) > 0 {
		return operand{}, first
	}
	o, problem := r.phrase(r.words(s))
	if problem != nil && len(problem.Unknown) == 0 {
		problem = cmp.Or(first, problem)
	} else if problem != nil && first != nil && len(first.Unknown) > 0 {
		problem = first
	}
	return o, problem
}

func (r *reader) constant(s span) (operand, bool) {
	tokens := english.Tokens(strings.Replace(r.words(s), "per cent", "percent", 1))
	n, used := english.ReadNumber(tokens)
	ok := used > 0 && used == len(tokens) && !n.Ordinal && n.Unit != "times" && !slices.ContainsFunc(s[1:], func(t token) bool { return t.word == "-" || t.word == "/" })
	return operand{value: number(n.Value), percent: n.Unit == "%"}, ok && (s[0].word != "-" || strings.HasPrefix(n.Value, "-"))
}

// operators gives the places of the operators that bind least.
func (r *reader) operators(s span) []cut {
	for _, phrases := range []string{afterComma, plus + "|" + minus, times + "|" + divided} {
		cuts := slices.DeleteFunc(s.cuts(phrases), func(c cut) bool {
			before, word := c.left[len(c.left)-1:], c.phrase[len(c.phrase)-1].word
			_, amount := english.ReadNumber(english.Tokens(r.words(c.right)))
			return c.right.starts("than|cent") > 0 || word == "over" && amount > 0 || word == "-" && before.starts("*|/|+|-|times|by|plus|minus") > 0 ||
				word == "-" && before[0].to == c.phrase[0].from && c.phrase[0].to == c.right[0].from && c.right[0].named == nil && amount == 0 && c.right[0].word != "("
		})
		if len(cuts) > 0 {
			return cuts
		}
	}
	return nil
}

func operatorOf(phrase span) contracts.Operator {
	switch phrase = phrase[phrase.starts(", all|,"):]; {
	case phrase.starts(plus) > 0:
		return contracts.OpAdd
	case phrase.starts(minus) > 0:
		return contracts.OpSubtract
	case phrase.starts(times) > 0:
		return contracts.OpMultiply
	}
	return contracts.OpDivide
}

func (r *reader) infix(s span) (_ operand, fits bool, first *Problem) {
	for _, c := range s.cuts(shareOf) {
		o, problem := r.binary(contracts.OpPercent, c.left, c.right)
		o.percent = true
		return o, true, problem
	}
	for _, c := range s.cuts(fractionOf) {
		o, problem := r.binary(contracts.OpDivide, c.left, c.right)
		return o, true, problem
	}
	for i := 1; i < len(s); i++ {
		if s[i:].starts("as a percentage|as a percent|in percent|in %") == len(s)-i {
			o, problem := r.formula(s[:i])
			if !o.percent {
				o.value, o.percent = apply(contracts.OpMultiply, o.value, number("100")), true
			}
			return o, true, problem
		}
	}
	for i, c := range r.operators(s) {
		// A cut further left is right only if an aggregate covers the rest, as in "a divided by total b times c".
		if rest := c.right.bare(); i > 0 && !startsAggregate(rest) {
			continue
		}
		if c.phrase.starts("per|, per") > 0 {
			if o, ok := r.perCount(c); ok {
				return o, true, nil
			}
		}
		o, problem := r.binary(operatorOf(c.phrase), c.left, c.right)
		if problem == nil {
			return o, true, nil
		}
		first = cmp.Or(first, problem)
	}
	return operand{}, first != nil, first
}

// perCount reads "freight per order" and "revenue per customer".
func (r *reader) perCount(c cut) (operand, bool) {
	if named := c.right[0].named; len(c.right) == 1 && len(named) > 0 {
		if column := r.column(named[0].value); column == nil || column.Type == contracts.ColumnNumber {
			return operand{}, false
		}
	}
	count, problem := r.phrase("number of " + r.words(c.right))
	if problem != nil || count.value.Op != contracts.OpCount && count.value.Op != contracts.OpCountDistinct {
		return operand{}, false
	}
	a, problem := r.formula(c.left)
	if problem != nil || r.expand(a.value).Op == contracts.OpMean {
		return a, problem == nil && count.value.Op == contracts.OpCount // the average per row is the average
	}
	o, problem := r.combine(contracts.OpDivide, a, count)
	return o, problem == nil
}

func (r *reader) binary(op contracts.Operator, left, right span) (operand, *Problem) {
	a, problem := r.formula(left)
	b, other := r.formula(right)
	if problem != nil && other != nil && len(problem.Unknown) > 0 && len(other.Unknown) > 0 {
		return a, unknown(slices.Concat(problem.Unknown, other.Unknown)...)
	} else if problem = cmp.Or(problem, other); problem != nil {
		return a, problem
	}
	if op == contracts.OpDaysBetween {
		return join(op, a, b)
	}
	return r.combine(op, a, b)
}

// list reads "the sum of a, b and c" and its kin.
func (r *reader) list(s span) (operand, bool, *Problem) {
	for _, form := range []struct {
		opening string
		op      contracts.Operator
		mean    bool
	}{{"sum of|total of", contracts.OpAdd, false}, {"product of", contracts.OpMultiply, false}, {"average of|mean of", contracts.OpAdd, true}} {
		rest, ok := r.opening(s, form.opening)
		if !ok || len(rest.items()) < 2 {
			continue
		}
		items := rest.items()
		o, problem := r.formula(items[0])
		for _, item := range items[1:] {
			next, other := r.formula(item)
			if problem = cmp.Or(problem, other); problem == nil {
				o, problem = r.combine(form.op, o, next)
			}
		}
		if form.mean {
			o.value = apply(contracts.OpDivide, o.value, number(strconv.Itoa(len(items))))
		}
		return o, true, problem
	}
	return operand{}, false, nil
}

// opening is [span.after] for phrases whose words may also be names, as "product" and "total" are.
func (r *reader) opening(s span, phrases string) (span, bool) {
	plain := slices.Clone(s)
	for i := range plain {
		plain[i].word = strings.ToLower(r.words(s[i : i+1]))
	}
	rest, ok := plain.after(phrases)
	return s[len(s)-len(rest):], ok
}

// pair reads "the difference between a and b" and its kin.
func (r *reader) pair(s span) (operand, bool, *Problem) {
	if rest, ok := r.opening(s, "number of days|time in days|difference in days|days"); ok {
		if rest, ok = rest.after("between|from"); ok && len(rest.cuts("and|to|until")) > 0 {
			c := rest.cuts("and|to|until")[0]
			o, problem := r.binary(contracts.OpDaysBetween, c.left, c.right)
			return o, true, problem
		}
	}
	for _, form := range []struct {
		opening, middle string
		op              contracts.Operator
	}{{"difference between|difference of|gap between", "and", contracts.OpSubtract}, {"ratio of|ratio between|quotient of", "to|and", contracts.OpDivide}} {
		if rest, ok := r.opening(s, form.opening); ok && len(rest.cuts(form.middle)) > 0 {
			c := rest.cuts(form.middle)[0]
			o, problem := r.binary(form.op, c.left, c.right)
			return o, true, problem
		}
	}
	for _, c := range s.cuts("subtracted from|taken from") {
		o, problem := r.binary(contracts.OpSubtract, c.right, c.left)
		return o, true, problem
	}
	for _, c := range s.cuts("of") {
		if part, ok := r.constant(c.left); ok && (part.percent || strings.HasPrefix(part.value.Value, "0.")) {
			o, problem := r.binary(contracts.OpMultiply, c.right, c.left)
			return o, true, problem
		}
	}
	return operand{}, false, nil
}

var aggregates = []struct {
	opening string
	op      contracts.Operator
}{
	{"sum of all|sum of|total of all|total of|total|sum", contracts.OpSum},
	{"average of|average|mean of|mean|avg", contracts.OpMean},
	{"median of|median", contracts.OpMedian},
	{"maximum of|maximum|max|highest|largest", contracts.OpMax},
	{"minimum of|minimum|min|lowest|smallest", contracts.OpMin},
}

func startsAggregate(s span) bool {
	for _, form := range aggregates {
		if s.starts(form.opening) > 0 {
			return true
		}
	}
	return false
}

// prefix reads an aggregate, "twice a" and "the absolute value of a".
func (r *reader) prefix(s span) (operand, bool, *Problem) {
	for _, form := range aggregates {
		if rest, ok := r.opening(s, form.opening); ok && rest.starts(plus+"|"+minus+"|"+times+"|"+divided) == 0 {
			o, problem := r.formula(rest)
			if problem == nil {
				o, problem = aggregate(form.op, o)
			}
			return o, true, problem
		}
	}
	for _, form := range [][2]string{{"twice|double", "2"}, {"half of|half", "0.5"}, {"-|negative", "-1"}} {
		if rest, ok := s.after(form[0]); ok && len(r.operators(rest)) == 0 {
			o, problem := r.formula(rest)
			o.value = apply(contracts.OpMultiply, o.value, number(form[1]))
			return o, true, problem
		}
	}
	if rest, ok := s.after("absolute value of|absolute|abs"); ok {
		o, problem := r.formula(rest)
		o.value = apply(contracts.OpAbs, o.value)
		return o, true, problem
	}
	return operand{}, false, nil
}
