package policy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"

	"github.com/moot/moot/contracts"
)

// What all the rules together may spend on one proposal. Steps are turns of a
// loop, so a busy machine comes to the same vote unless single steps are slow.
const (
	maxSteps       = 1_000_000
	maxTime        = time.Second
	maxReasonBytes = 500
)

var errTooLong = errors.New("it ran too long: a policy has a million steps and one second")

// Member is what the rules know of the member that votes.
type Member struct {
	Name     string
	Labels   map[string]string
	Capacity map[string]int
	// Load is the calls that are under way on it.
	Load int
}

// scope has the names that a rule can use.
type scope struct {
	Value    any               `expr:"value"`
	Topic    string            `expr:"topic"`
	TopicTTL time.Duration     `expr:"topic_ttl"`
	Subject  string            `expr:"subject"`
	Domain   string            `expr:"domain"`
	Proposer string            `expr:"proposer"`
	Rule     string            `expr:"rule"`
	Voters   []string          `expr:"voters"`
	Member   string            `expr:"member"`
	Labels   map[string]string `expr:"labels"`
	Capacity map[string]int    `expr:"capacity"`
	Load     int               `expr:"load"`

	Step func() (bool, error) `expr:"$step"`
}

// guard makes each turn of a loop take a step, since expr has no time limit.
type guard struct{ loosePattern bool }

func (g *guard) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.PredicateNode:
		n.Node = &ast.SequenceNode{Nodes: []ast.Node{&ast.CallNode{Callee: &ast.IdentifierNode{Value: "$step"}}, n.Node}}
	case *ast.BinaryNode:
		if _, written := n.Right.(*ast.StringNode); n.Operator == "matches" && !written {
			g.loosePattern = true
		}
	}
}

// Decide gives a member's vote, and the reason of a no.
func (p *Policy) Decide(proposal contracts.Proposal, m Member) (vote contracts.Vote, reason string) {
	if p == nil {
		return contracts.VoteYes, ""
	}
	s := scope{
		Topic: proposal.Topic, TopicTTL: time.Duration(proposal.TopicTTL), Subject: proposal.Subject, Domain: proposal.Domain,
		Proposer: proposal.Proposer, Rule: string(proposal.Rule), Member: m.Name, Labels: m.Labels, Capacity: m.Capacity, Load: m.Load,
	}
	for _, seat := range proposal.Roster {
		s.Voters = append(s.Voters, seat.Voter)
	}
	decoder := json.NewDecoder(bytes.NewReader(proposal.Value))
	decoder.UseNumber()
	if err := decoder.Decode(&s.Value); err != nil {
		return no("the value cannot be read: %v", err)
	}
	s.Value = withNumbers(s.Value)
	steps, began := 0, time.Now()
	s.Step = func() (bool, error) {
		if steps++; steps > maxSteps || time.Since(began) > maxTime {
			return false, errTooLong
		}
		return true, nil
	}
	for _, r := range p.rules {
		result, err := expr.Run(r.program, s)
		switch holds, isFlag := result.(bool); {
		case err != nil:
			return no("the policy failed at %s", r.explain(err))
		case !isFlag:
			return no("the policy failed at line %d: the rule gave neither true nor false", r.line)
		case !holds:
			return no("line %d: %s", r.line, cmp.Or(r.comment, strings.Join(strings.Fields(r.text), " ")))
		}
	}
	return contracts.VoteYes, ""
}

func no(format string, args ...any) (contracts.Vote, string) {
	reason := fmt.Sprintf(format, args...)
	return contracts.VoteNo, strings.ToValidUTF8(reason[:min(len(reason), maxReasonBytes)], "")
}

// withNumbers keeps whole numbers exact, which a float is not above 2^53.
func withNumbers(value any) any {
	switch v := value.(type) {
	case json.Number:
		if whole, err := strconv.Atoi(string(v)); err == nil {
			return whole
		}
		fraction, _ := v.Float64() // an infinity if it is out of range, which compares rightly
		return fraction
	case []any:
		for i := range v {
			v[i] = withNumbers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = withNumbers(v[key])
		}
	}
	return value
}
