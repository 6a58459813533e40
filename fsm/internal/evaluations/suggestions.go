package evaluations

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

var suggested = store.DomainTable[suggestions](store.Suggestions) // by table

type suggestions struct {
	label     []string
	questions []suggestion
}

func (s *suggestions) Fields(c *store.Codec) {
	store.Strings(c, 1, &s.label)
	store.List(c, 2, &s.questions)
}

type suggestion contracts.Suggestion

func (s *suggestion) Fields(c *store.Codec) {
	store.String(c, 1, &s.Question)
	store.String(c, 2, &s.Table)
	store.String(c, 3, &s.Kind)
	store.Int(c, 4, &s.Interest)
	store.String(c, 5, &s.Measure)
}

func putSuggestions(tx *store.Tx, c *ops.Call, in *contracts.PutSuggestions) (*store.Empty, error) {
	label, err := c.Caller.Label(in.DataTypes)
	if err != nil {
		return nil, err
	}
	switch old := suggested.Get(tx, keyOf(in.Table)); {
	case len(in.Suggestions) == 0:
		suggested.Delete(tx, keyOf(in.Table))
	case old == nil && suggested.Len(tx) >= contracts.MaxSuggestedTables:
		return nil, contracts.ErrConflict.Errorf("the domain has suggestions for %d tables: drop those of one first", contracts.MaxSuggestedTables)
	default:
		s := &suggestions{label: label}
		for _, q := range in.Suggestions {
			s.questions = append(s.questions, suggestion(q))
		}
		suggested.Put(tx, keyOf(in.Table), s)
	}
	return &store.Empty{}, nil
}

func listSuggestions(tx *store.Tx, c *ops.Call, in *contracts.ListSuggestions) (*contracts.Page[contracts.Suggestion], error) {
	passed, err := strconv.Atoi(cmp.Or(in.After, "0"))
	if err != nil || passed < 0 {
		return nil, contracts.ErrInvalid.Errorf("after is not the next of a page: give that, or leave it out")
	}
	var all []suggestion
	for table, s := range suggested.Scan(tx, keyOf(in.Table)) {
		if c.Caller.Sees(s.label) && (in.Table == "" || table == "") {
			all = append(all, s.questions...)
		}
	}
	slices.SortStableFunc(all, func(a, b suggestion) int { return cmp.Compare(b.Interest, a.Interest) })
	pager := ops.NewPager[contracts.Suggestion](in.Limit)
	for i := passed; i < len(all); i++ {
		if !pager.Add(contracts.Suggestion(all[i]), strconv.Itoa(i+1), ops.TextSize(all[i].Question, all[i].Table, all[i].Measure)+128) {
			break
		}
	}
	return pager.Page(), nil
}
