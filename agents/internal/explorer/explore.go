package explorer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"github.com/moot/moot/agents/internal/probe"
	"github.com/moot/moot/agents/internal/runs"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	maxOfKind = 2
	maxProbes = 12 // for one table
	// dull is the interest below which nothing is suggested.
	dull = 0.1
)

// explore replaces a table's suggestions, and publishes those that are new.
func (s *survey) explore(ctx context.Context, t contracts.TableSummary) error {
	c, n := s.job.Client(), s.notes[t.Name]
	n.Table, n.DataType, n.Basis = t.Name, t.DataType, ""
	put := contracts.PutSuggestions{Table: t.Name, DataTypes: contracts.DataTypes{t.DataType}}
	if s.affordable(t) {
		ideas, err := s.ideasFor(ctx, t)
		if err != nil {
			return err
		}
		n.Basis = s.basis(t)
		if ideas, err = s.check(ctx, n.Basis, ideas); err != nil {
			return err
		}
		for _, i := range ideas {
			put.Suggestions = append(put.Suggestions, contracts.Suggestion{
				Question: i.wordings[0], Table: t.Name, Kind: i.kind, Interest: int(math.Ceil(10 * min(i.interest, 1))), Measure: i.measure,
			})
			if i.other != "" {
				put.DataTypes = put.DataTypes.With(contracts.DataTypes{s.view.Table(i.other).DataType})
			}
		}
	} else if s.notes[t.Name].Basis == "" {
		return nil // its suggestions have been taken back already
	}
	if _, err := client.Do(ctx, c, contracts.SuggestionPut, put); err != nil {
		return err
	}
	for _, suggestion := range put.Suggestions {
		if id := runs.Digest(suggestion.Question); !slices.Contains(n.Published, id) {
			if err := s.publish(ctx, suggestion, put.DataTypes); err != nil {
				return err
			}
			n.Published, s.fresh = append(n.Published, id), append(s.fresh, suggestion)
		}
	}
	n.Published = n.Published[max(0, len(n.Published)-maxPublished):]
	s.notes[t.Name] = n
	value, _ := json.Marshal(n) // it holds only text
	_, err := c.StatePut(ctx, contracts.PutState{Key: noteKey(t.Name), Value: value})
	return err
}

func (s *survey) publish(ctx context.Context, suggestion contracts.Suggestion, label contracts.DataTypes) error {
	payload, _ := json.Marshal(suggestion) // it holds only text and a number
	_, err := s.job.Client().EventPublish(ctx, contracts.PublishEvent{EventType: contracts.EventExploratoryQuestion.Name(), Payload: payload, DataTypes: label},
		client.WithKey(contracts.MadeUpKeyPrefix+runs.ChildID(s.job, suggestion.Question)))
	if errors.Is(err, contracts.ErrKeyReused) { // by an earlier attempt
		return nil
	}
	return err
}

// check asks A0 one question at a time, the most interesting first. It gives the
// ideas that hold, each with the wording that did.
func (s *survey) check(ctx context.Context, basis string, ideas []idea) (kept []idea, _ error) {
	slices.SortStableFunc(ideas, func(a, b idea) int { return cmp.Compare(b.interest, a.interest) })
	probes, ofKind := 0, map[contracts.SuggestionKind]int{}
	for _, i := range ideas {
		for _, text := range i.wordings {
			if probes == maxProbes || ofKind[i.kind] == maxOfKind || i.interest < dull || len(text) > contracts.MaxQuestionBytes {
				break
			}
			probes++
			reply, err := probe.Ask(ctx, s.job, basis, contracts.Query{Text: text})
			if err != nil {
				return nil, err
			}
			if i.meant(reply) {
				i.wordings, ofKind[i.kind] = []string{text}, ofKind[i.kind]+1
				kept = append(kept, i)
				break
			}
		}
	}
	return kept, nil
}

// meant reports a reply with the idea's values, from its table and its columns.
func (i idea) meant(reply probe.Reply) bool {
	if reply.Plan == nil || reply.Plan.Table != i.plan.Table || !reply.Gives(i.rows) {
		return false
	}
	read := columnsOf(reply.Plan)
	return !slices.ContainsFunc(columnsOf(&i.plan), func(name string) bool { return !slices.Contains(read, name) })
}

func columnsOf(plan *contracts.QueryPlan) (names []string) {
	var visit func(*contracts.Expression)
	visit = func(e *contracts.Expression) {
		if e == nil {
			return
		}
		if e.Op == contracts.OpColumn {
			names = append(names, e.Column)
		}
		if visit(e.Where); e.Query != nil {
			names = append(names, columnsOf(e.Query)...)
		}
		for i := range e.Args {
			visit(&e.Args[i])
		}
	}
	visit(&contracts.Expression{Where: plan.Where, Args: plan.GroupBy})
	for _, output := range plan.Select {
		visit(&output.Value)
	}
	for _, key := range plan.OrderBy {
		visit(&key.Value)
	}
	return names
}
