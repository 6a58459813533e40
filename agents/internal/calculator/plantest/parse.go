package plantest

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/moot/moot/contracts"
)

var token = regexp.MustCompile(`'[^']*'|[(){}]|[^\s(){},]+`)

// Plan reads a plan in a short notation, and panics if it cannot:
//
//	sales join shops.id shop where gt(qty, 2) group shops.region having gt(count(), 1)
//	select shops.region, sum(qty if eq(item, 'tea')), sum(qty overall) distinct order sum(qty) desc offset 1 limit 2
//
// A date is written @2024-03-01, and a sub-query stands in braces.
func Plan(text string) *contracts.QueryPlan {
	p := parser(token.FindAllString(text, -1))
	return p.plan()
}

type parser []string

func (p *parser) next() string {
	first := (*p)[0]
	*p = (*p)[1:]
	return first
}

func (p *parser) accept(word string) bool { return len(*p) > 0 && (*p)[0] == word && p.next() != "" }

func (p *parser) plan() *contracts.QueryPlan {
	plan := &contracts.QueryPlan{Table: p.next()}
	for part := ""; len(*p) > 0 && !p.accept("}"); {
		switch (*p)[0] {
		case "join", "where", "group", "having", "select", "distinct", "order", "offset", "limit":
			part = p.next()
		}
		switch part {
		case "join":
			own := p.expression()
			plan.Joins = append(plan.Joins, contracts.PlanJoin{Table: own.Table, Column: own.Column, On: p.expression()})
		case "where":
			plan.Where = new(p.expression())
		case "group":
			plan.GroupBy = append(plan.GroupBy, p.expression())
		case "having":
			plan.Having = new(p.expression())
		case "select":
			plan.Select = append(plan.Select, output(p.expression()))
		case "distinct":
			plan.Distinct, part = true, ""
		case "order":
			plan.OrderBy = append(plan.OrderBy, contracts.PlanOrdering{Value: p.expression(), Descending: p.accept("desc")})
		case "offset":
			plan.Offset, _ = strconv.Atoi(p.next())
		case "limit":
			plan.Limit, _ = strconv.Atoi(p.next())
		default:
			panic("no part of a plan starts with " + p.next())
		}
	}
	return plan
}

func output(e contracts.Expression) contracts.PlanOutput {
	if e.Op == contracts.OpColumn {
		return contracts.PlanOutput{Name: e.Column, Value: e}
	}
	return contracts.PlanOutput{Name: string(e.Op), Value: e}
}

func (p *parser) expression() contracts.Expression {
	word := p.next()
	switch {
	case word == "{":
		return contracts.Expression{Op: contracts.OpQuery, Query: p.plan()}
	case word[0] == '\'':
		return contracts.Expression{Op: contracts.OpText, Value: strings.Trim(word, "'")}
	case word[0] == '@':
		return contracts.Expression{Op: contracts.OpDate, Value: word[1:]}
	case strings.ContainsAny(word[:1], "-0123456789"):
		return contracts.Expression{Op: contracts.OpNumber, Value: word}
	case !p.accept("("):
		if table, column, found := strings.Cut(word, "."); found {
			return contracts.Expression{Op: contracts.OpColumn, Table: table, Column: column}
		}
		return contracts.Expression{Op: contracts.OpColumn, Column: word}
	}
	e := contracts.Expression{Op: contracts.Operator(word)}
	for !p.accept(")") {
		switch {
		case p.accept("if"):
			e.Where = new(p.expression())
		case p.accept("overall"):
			e.Overall = true
		default:
			e.Args = append(e.Args, p.expression())
		}
	}
	return e
}
