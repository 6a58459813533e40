package calculator_test

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
)

// cell is the oracle's value. A date is its seconds, and a condition 0 or 1.
type cell struct {
	kind    string // empty if unknown
	odd     bool
	n       *big.Rat
	written string
}

func whole(n int) cell     { return cell{kind: "number", n: big.NewRat(int64(n), 1)} }
func (c cell) known() bool { return c.kind != "" && !c.odd }
func (c cell) yes() bool   { return c.kind == "yes_no" && c.n.Sign() > 0 }

func verdict(holds bool) cell {
	if holds {
		return cell{kind: "yes_no", n: big.NewRat(1, 1)}
	}
	return cell{kind: "yes_no", n: new(big.Rat)}
}

func (c cell) String() string {
	switch {
	case c.kind == "":
		return "unknown"
	case c.odd || c.kind == "text":
		return fmt.Sprintf("%q", c.written)
	default:
		return c.kind + " " + c.n.RatString()
	}
}

func read(kind, text string) cell {
	c := cell{kind: kind, written: text}
	switch kind {
	case "number":
		c.n, _ = new(big.Rat).SetString(strings.ReplaceAll(text, ",", ""))
	case "yes_no":
		return verdict(text == "true")
	case "date":
		if t, err := time.Parse(time.DateTime, (strings.Replace(text, "T", " ", 1) + " 00:00:00" + strings.Repeat(" ", 19))[:19]); err == nil {
			c.n = big.NewRat(t.Unix(), 1)
		}
	}
	c.odd = kind != "text" && kind != "" && c.n == nil
	return c
}

func (o *oracle) cell(table, column string, row int) cell {
	c := o.catalog.Table(table).Column(column)
	if text := c.Texts[c.Codes[row]]; text != "" && text != "NA" {
		return read(string(c.Type), text)
	}
	return cell{}
}

func compare(a, b cell) int {
	if a.kind == "text" {
		return strings.Compare(a.written, b.written)
	}
	return a.n.Cmp(b.n)
}

var exponent = regexp.MustCompile(`\de|,`)

func equal(a, b cell) cell {
	if a.kind == "text" {
		a, b = b, a
	}
	switch {
	case a.kind == "" || b.kind == "":
		return cell{}
	case a.written == b.written && a.written != "":
		return verdict(true)
	case a.kind != b.kind:
		b = read(a.kind, b.written)
		return verdict(a.known() && b.known() && !exponent.MatchString(b.written) && compare(a, b) == 0)
	case a.odd || b.odd:
		return cell{}
	}
	return verdict(compare(a, b) == 0)
}

// quotient rounds to 34 digits, half to even.
func quotient(a, b *big.Rat) cell {
	if b.Sign() == 0 {
		return cell{}
	} else if a.Sign() == 0 {
		return whole(0)
	}
	q, scale, ten := new(big.Rat).Quo(a, b), big.NewRat(1, 1), big.NewRat(10, 1)
	var scaled big.Rat
	var digits, rest big.Int
	for {
		scaled.Mul(q, scale).Abs(&scaled)
		digits.QuoRem(scaled.Num(), scaled.Denom(), &rest)
		if n := len(digits.String()); n == 34 {
			break
		} else if n < 34 {
			scale.Mul(scale, ten)
		} else {
			scale.Quo(scale, ten)
		}
	}
	if half := rest.Lsh(&rest, 1).Cmp(scaled.Denom()); half > 0 || half == 0 && digits.Bit(0) == 1 {
		digits.Add(&digits, big.NewInt(1))
	}
	scaled.SetInt(&digits).Quo(&scaled, scale)
	return cell{kind: "number", n: scaled.Mul(&scaled, whole(q.Sign()).n)}
}

// numberIn knows only the ways in which the random tables write a number into a text.
func numberIn(c cell) cell {
	first, _, _ := strings.Cut(c.written, " ")
	if n, ok := new(big.Rat).SetString(strings.TrimSuffix(first, "th")); ok {
		return cell{kind: "number", n: n}
	}
	return cell{}
}

func either(values []cell, decides bool) cell {
	if slices.ContainsFunc(values, func(c cell) bool { return c.known() && c.yes() == decides }) {
		return verdict(decides)
	} else if slices.ContainsFunc(values, func(c cell) bool { return !c.known() }) {
		return cell{}
	}
	return verdict(!decides)
}

func (o *oracle) value(e contracts.Expression, it item) cell {
	switch e.Op {
	case "column", "row":
		table := tablesOf(e, it.plan)[0]
		row, present := it.group[0][table]
		switch {
		case !present:
			return cell{}
		case e.Op == "column":
			return o.cell(table, e.Column, row)
		case o.places[table] != nil:
			row = int(o.places[table][row])
		}
		return whole(row + 1)
	case "text":
		return read("text", e.Value)
	case "number", "date":
		return cell{kind: string(e.Op), n: read(string(e.Op), e.Value).n}
	case "query":
		rows := o.run(e.Query)
		if len(rows) == 0 {
			return cell{}
		}
		return rows[0][0]
	case "in":
		return o.among(e, it)
	}
	if e.Op.Aggregates() {
		return o.aggregate(e, it)
	}
	var args []cell
	for _, arg := range e.Args {
		args = append(args, o.value(arg, it))
	}
	a, b := args[0], args[len(args)-1]
	switch e.Op {
	case "and", "or":
		return either(args, e.Op == "or")
	case "number_in":
		return numberIn(a)
	case "empty":
		return verdict(a.kind == "")
	case "eq", "ne":
		if same := equal(a, b); same.known() {
			return verdict(same.yes() == (e.Op == "eq"))
		}
		return cell{}
	case "contains", "starts_with", "ends_with":
		if a.kind == "" || b.kind == "" {
			return cell{}
		}
		pattern := map[contracts.Operator]string{"contains": "(?i)%s", "starts_with": "(?i)^%s", "ends_with": "(?i)%s$"}[e.Op]
		return verdict(regexp.MustCompile(fmt.Sprintf(pattern, regexp.QuoteMeta(b.written))).MatchString(a.written))
	}
	if !a.known() || !b.known() {
		return cell{}
	}
	return calculate(e.Op, a, b)
}

func (o *oracle) among(e contracts.Expression, it item) cell {
	first := o.value(e.Args[0], it)
	if first.kind == "" {
		return cell{}
	}
	var verdicts []cell
	for _, other := range e.Args[1:] {
		if other.Op != "query" {
			verdicts = append(verdicts, equal(first, o.value(other, it)))
			continue
		}
		found := slices.ContainsFunc(o.run(other.Query), func(row []cell) bool { return equal(first, row[0]).yes() })
		if verdicts = append(verdicts, verdict(found)); first.odd && !o.givesText(other.Query.Select[0].Value) {
			verdicts = append(verdicts, cell{})
		}
	}
	return either(verdicts, true)
}

func (o *oracle) givesText(e contracts.Expression) bool {
	switch e.Op {
	case "min", "max":
		return o.givesText(e.Args[0])
	case "column":
		return o.catalog.Table(e.Table).Column(e.Column).Type == "text"
	}
	return slices.Contains([]contracts.Operator{"text", "weekday", "year_month", "year_quarter"}, e.Op)
}

func calculate(op contracts.Operator, a, b cell) cell {
	out := whole(0)
	switch op {
	case "not":
		return verdict(!a.yes())
	case "lt", "ge":
		return verdict(compare(a, b) < 0 == (op == "lt"))
	case "gt", "le":
		return verdict(compare(a, b) > 0 == (op == "gt"))
	case "add":
		out.n.Add(a.n, b.n)
	case "subtract":
		out.n.Sub(a.n, b.n)
	case "multiply":
		out.n.Mul(a.n, b.n)
	case "abs":
		out.n.Abs(a.n)
	case "floor":
		out.n.SetInt(new(big.Int).Div(a.n.Num(), a.n.Denom()))
	case "divide":
		return quotient(a.n, b.n)
	case "percent":
		return quotient(out.n.Mul(a.n, whole(100).n), b.n)
	case "days_between":
		return quotient(out.n.Sub(b.n, a.n), whole(86400).n)
	default:
		t := time.Unix(a.n.Num().Int64(), 0).UTC()
		quarter := (int(t.Month())-1)/3 + 1
		return map[contracts.Operator]cell{
			"year": whole(t.Year()), "quarter": whole(quarter), "month": whole(int(t.Month())), "day": whole(t.Day()),
			"weekday": read("text", t.Format("Monday")), "year_month": read("text", t.String()[:7]),
			"year_quarter": read("text", fmt.Sprint(t.Year(), "-Q", quarter)), "date_of": {kind: "date", n: read("date", t.String()[:10]).n},
		}[op]
	}
	return out
}
