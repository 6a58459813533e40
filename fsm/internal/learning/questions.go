package learning

import (
	"crypto/sha256"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tables"
	"github.com/moot/moot/fsm/internal/tasks"
)

var recents = newShelf[recent](store.RecentQuestions, contracts.MaxRecentQuestions) // by a digest of words and label

type recent struct {
	requestID, text, table string
	follows                []string
	chosen                 []string // words and option in turn
	answered               bool
	plan                   string
	keys                   []string
	at                     int64
	label                  contracts.DataTypes
}

func (r *recent) Fields(c *store.Codec) {
	store.String(c, 1, &r.requestID)
	store.String(c, 2, &r.text)
	store.String(c, 3, &r.table)
	store.Strings(c, 4, &r.follows)
	store.Strings(c, 5, &r.chosen)
	store.Bool(c, 6, &r.answered)
	store.String(c, 7, &r.plan)
	store.Strings(c, 8, &r.keys)
	store.Int(c, 9, &r.at)
	store.Strings(c, 10, (*[]string)(&r.label))
}

// The notes on a task that it has been counted.
const (
	countedNote = "counted"
	choiceNote  = "choice:"
)

func recordQuestion(tx *store.Tx, c *ops.Call, in *contracts.RecordQuestion) (*store.Empty, error) {
	q, note := tasks.Held(tx, c), countedNote
	if in.Outcome == contracts.QuestionChoice {
		note = choiceNote + strconv.Itoa(in.Choices)
	}
	if !teaches(c, q) || q.Note(note) != "" {
		return &store.Empty{}, nil
	}
	q.SetNote(tx, note, "yes")
	switch in.Outcome {
	case contracts.QuestionChoice:
		count(tx, q.Label, choices, 1)
	case contracts.QuestionDeclined:
		count(tx, q.Label, declines, 1)
		for _, unknown := range in.Unknown {
			want(tx, c, q, unknown, in)
		}
	case contracts.QuestionAnswered:
		var label contracts.DataTypes
		for _, t := range in.Tables {
			label = label.With(tables.LabelOf(tx, t.Table, t.Version, q.Label))
		}
		count(tx, label, answers, 1)
		meet(tx, &c.Caller, in.Stems)
	}
	for _, p := range in.Remember {
		remember(tx, q, p)
	}
	if in.Question != nil && in.Outcome != contracts.QuestionChoice {
		keepRecent(tx, q, in.Question)
	}
	return &store.Empty{}, nil
}

func keepRecent(tx *store.Tx, q *tasks.Asked, in *contracts.RecentQuestion) {
	r := &recent{
		requestID: q.ID, text: in.Text, table: in.Table, follows: in.Follows, answered: in.Answered, plan: string(in.Plan), keys: in.Keys,
		at: tx.Now, label: q.Label,
	}
	for _, words := range slices.Sorted(maps.Keys(in.Chosen)) {
		r.chosen = append(r.chosen, words, in.Chosen[words])
	}
	sum := sha256.Sum256([]byte(strings.Join(slices.Concat([]string{r.text, r.table}, r.follows, r.label), "\x00")))
	recents.put(tx, string(sum[:16]), r)
}

func listRecent(tx *store.Tx, c *ops.Call, in *contracts.ListRecentQuestions) (*contracts.Page[contracts.RecentQuestion], error) {
	items := []contracts.RecentQuestion{}
	for _, name := range ages.Scan(tx, recents.own()) {
		r := recents.get(tx, name.ID)
		if !c.Caller.Sees(r.label) {
			continue
		}
		item := contracts.RecentQuestion{
			RequestID: r.requestID, Text: r.text, Table: r.table, Follows: r.follows, Answered: r.answered, Plan: ops.JSON(r.plan), Keys: r.keys,
			AskedAt: ops.Time(r.at), DataTypes: r.label, Chosen: map[string]string{},
		}
		for pair := range slices.Chunk(r.chosen, 2) {
			item.Chosen[pair[0]] = pair[1]
		}
		items = append(items, item)
	}
	slices.Reverse(items)
	return &contracts.Page[contracts.RecentQuestion]{Items: items[:min(len(items), in.Limit)]}, nil
}
