// Package explorer is A8: it proposes questions that are worth asking about a
// table, and keeps those that A0 answers as they are meant.
//
// It calculates only to rank and to check. What leaves it is made of names, so
// that A0 stays the only one who answers. For each table it keeps, as private
// state, what it last looked at and which questions it has published.
package explorer

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/runs"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Slots is how many domains one node explores at once. Nobody waits for it.
const Slots = 1

// Bounds on one task.
const (
	maxTables = 25
	// maxUnasked is the bytes of the largest file that is explored without a schedule's fire.
	maxUnasked   = 8 << 20
	maxPublished = 200 // questions that are remembered for a table
)

// Agent serves all domains.
type Agent struct{ Catalog *catalog.Catalog }

// note is the private state about one table.
type note struct {
	Table     string   `json:"table"`
	DataType  string   `json:"data_type"`
	Basis     string   `json:"basis"`
	Published []string `json:"published"`
}

func noteKey(table string) string { return "table/" + runs.Digest(table) }

// survey is one attempt at a task.
type survey struct {
	job   *agents.Job
	view  *catalog.View
	notes map[string]note
	// asked has the keys of the knowledge that people's recent questions used.
	asked []string
	fired bool
	// fresh are the questions that it has published.
	fresh []contracts.Suggestion
}

// Handle is the handler of all the agent's tasks.
func (a Agent) Handle(ctx context.Context, job *agents.Job) (_ agents.Result, err error) {
	s := &survey{job: job, fired: job.Request.RequestType == contracts.RequestExecuteSchedule, fresh: []contracts.Suggestion{}}
	var in struct {
		Target string `json:"target"`
		Table  string `json:"table"`
	}
	if s.fired && jsonv2.Unmarshal(job.Request.RequestPayload, &in, jsonv2.RejectUnknownMembers(true)) != nil {
		return agents.Result{Status: contracts.ResultFailed, Reason: `execute_schedule needs a request_payload such as {"target": "A8"}, with no other field but table`}, nil //nolint:nilerr // the result says it
	}
	if s.view, err = a.Catalog.Open(ctx, job.Client()); err != nil {
		return agents.Result{}, err
	}
	if in.Table != "" && s.view.Table(in.Table) == nil {
		return agents.Result{Status: contracts.ResultFailed, Reason: `the table in the schedule's payload is not there, or not usable: "moot table list" shows the tables`}, nil
	}
	if err := errors.Join(s.recall(ctx), s.readAsked(ctx)); err != nil {
		return agents.Result{}, err
	}
	left := maxTables
	for _, t := range s.view.Tables {
		if in.Table != "" && t.Name != in.Table || left == 0 || !s.due(t) {
			continue
		}
		left--
		// A table that has just gone, or cannot be read, must not hold up the others.
		err := s.explore(ctx, t)
		if _, unreadable := errors.AsType[*catalog.Unreadable](err); err != nil && !unreadable && !errors.Is(err, contracts.ErrNotFound) {
			return agents.Result{}, err
		}
	}
	return agents.Result{Payload: struct {
		Suggestions []contracts.Suggestion `json:"suggestions"`
	}{s.fresh}}, nil
}

// recall reads the notes, and takes back what was suggested about tables that are no longer usable.
func (s *survey) recall(ctx context.Context) error {
	s.notes = map[string]note{}
	c := s.job.Client()
	page, err := c.StateList(ctx, contracts.ListState{Limit: contracts.MaxPageItems})
	if err != nil {
		return err
	}
	for _, item := range page.Items {
		var n note
		if err := json.Unmarshal(item.Value, &n); err != nil {
			return err
		}
		if s.view.Table(n.Table) != nil || !(contracts.DataTypes{n.DataType}).Within(s.job.Authorization.AllowedTypes) {
			s.notes[n.Table] = n
			continue
		}
		if _, err := client.Do(ctx, c, contracts.SuggestionPut, contracts.PutSuggestions{Table: n.Table}); err != nil {
			return err
		}
		if _, err := c.StateDelete(ctx, contracts.DeleteState{Key: item.Key}); err != nil {
			return err
		}
	}
	return nil
}

func (s *survey) readAsked(ctx context.Context) error {
	if len(s.view.Concepts) == 0 {
		return nil
	}
	recent, err := client.Do(ctx, s.job.Client(), contracts.QuestionListRecent, contracts.ListRecentQuestions{})
	for _, q := range recent.Items {
		s.asked = append(s.asked, q.Keys...)
	}
	return err
}

// due reports a table that has changed since it was explored. A large one waits
// for a fire, unless it has suggestions that may no longer hold.
func (s *survey) due(t contracts.TableSummary) bool {
	n, known := s.notes[t.Name]
	if !known {
		return len(s.notes) < contracts.MaxSuggestedTables && s.affordable(t)
	}
	return n.Basis != s.basis(t)
}

func (s *survey) affordable(t contracts.TableSummary) bool { return s.fired || t.Bytes <= maxUnasked }

// basis stands for all that a table's suggestions depend on. A higher tier changes none of it.
func (s *survey) basis(t contracts.TableSummary) string {
	parts := []string{runs.Digest(t)}
	for _, used := range s.view.Knowledge(&contracts.QueryPlan{Table: t.Name}, columnKeys(t)...) {
		parts = append(parts, used.Key, runs.Digest(used.Version))
	}
	for _, link := range s.view.Links {
		if link.ToTable == t.Name {
			parts = append(parts, link.Key, runs.Digest(s.view.Table(link.Table).Version))
		}
	}
	for _, c := range s.view.Concepts {
		if c.Table == t.Name && c.Value.Op != contracts.OpColumn {
			parts = append(parts, runs.Digest(c), runs.Digest(slices.Contains(s.asked, c.Key)))
		}
	}
	return runs.Digest(parts)
}

func columnKeys(t contracts.TableSummary) (keys []string) {
	for _, c := range t.Columns {
		keys = append(keys, contracts.ColumnKey(t.Name, c.Name))
	}
	return keys
}
