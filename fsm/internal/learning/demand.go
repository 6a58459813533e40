package learning

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
)

const tablesOfTerm = 10

var terms = newShelf[term](store.DemandTerms, contracts.MaxDemandTerms) // by the stems of its words

// term has a share for each label under which it was asked for. To a caller it
// is the sum of the shares that it sees, so no count tells of other tables.
type term struct{ shares []share }

func (t *term) Fields(c *store.Codec) { store.List(c, 1, &t.shares) }

type share struct {
	label             contracts.DataTypes
	spelling          string
	status            contracts.DemandStatus
	reason            string
	count             int
	told              bool // by demand_accumulated
	questions, tables []string
	first, last       int64
}

func (s *share) Fields(c *store.Codec) {
	store.Strings(c, 1, (*[]string)(&s.label))
	store.String(c, 2, &s.spelling)
	store.String(c, 3, &s.status)
	store.String(c, 4, &s.reason)
	store.Int(c, 5, &s.count)
	store.Bool(c, 6, &s.told)
	store.Strings(c, 7, &s.questions)
	store.Strings(c, 8, &s.tables)
	store.Int(c, 9, &s.first)
	store.Int(c, 10, &s.last)
}

func (t *term) seenBy(p *ops.Principal) (seen []*share) {
	for i := range t.shares {
		if p.Sees(t.shares[i].label) {
			seen = append(seen, &t.shares[i])
		}
	}
	return seen
}

// sum needs a share at least. Those that are met count only if all are.
func sum(shares []*share) contracts.Demand {
	if wanted := slices.DeleteFunc(slices.Clone(shares), func(s *share) bool { return s.status == contracts.DemandMet }); len(wanted) > 0 {
		shares = wanted
	}
	d := contracts.Demand{Term: shares[0].spelling, Questions: []string{}, Tables: []string{}}
	first, last := shares[0].first, shares[0].last
	for _, s := range shares {
		if d.Status != contracts.DemandOpen {
			d.Status, d.Reason = s.status, s.reason
		}
		d.Count, d.DataTypes, first, last = d.Count+s.count, d.DataTypes.With(s.label), min(first, s.first), max(last, s.last)
		for _, text := range s.questions {
			d.Questions = latest(d.Questions, text, contracts.MaxDemandExamples)
		}
		for _, name := range s.tables {
			d.Tables = latest(d.Tables, name, tablesOfTerm)
		}
	}
	d.FirstAsked, d.LastAsked = ops.Time(first), ops.Time(last)
	return d
}

// want counts one asking.
func want(tx *store.Tx, c *ops.Call, q *tasks.Asked, unknown contracts.UnknownTerm, in *contracts.RecordQuestion) {
	t := terms.get(tx, unknown.Key)
	fresh := share{label: q.Label, spelling: unknown.Term, status: contracts.DemandOpen, first: tx.Now}
	i := slices.IndexFunc(t.shares, func(s share) bool { return slices.Equal(s.label, q.Label) })
	if i < 0 {
		i, t.shares = len(t.shares), append(t.shares, fresh)
	} else if t.shares[i].status == contracts.DemandMet {
		t.shares[i] = fresh
	}
	own := &t.shares[i]
	if own.count, own.last = own.count+1, tx.Now; in.Question != nil {
		own.questions = latest(own.questions, in.Question.Text, contracts.MaxDemandExamples)
	}
	for _, table := range in.Tables {
		own.tables = latest(own.tables, table.Table, tablesOfTerm)
	}
	seen := t.seenBy(&c.Caller)
	told := slices.ContainsFunc(seen, func(s *share) bool { return s.told && s.status != contracts.DemandMet })
	if d := sum(seen); !told && d.Status == contracts.DemandOpen && d.Count >= contracts.DemandThreshold {
		for _, s := range seen {
			s.told = true
		}
		tell(tx, c, contracts.EventDemandAccumulated, ops.Object{}.Text("term", d.Term).Text("status", string(d.Status)).Number("count", int64(d.Count)).
			Texts("questions", d.Questions).Texts("tables", d.Tables).Time("first_asked", d.FirstAsked.UnixMicro()).Time("last_asked", tx.Now).
			Texts("data_types", d.DataTypes), d.DataTypes)
	}
	terms.put(tx, unknown.Key, t)
}

// meet ends the demand for each term among the words of an answered question.
func meet(tx *store.Tx, p *ops.Principal, stems string) {
	if _, some := terms.rows.First(tx, nil); some == nil {
		return
	}
	for word := range strings.FieldsSeq(stems) {
		for rest, t := range terms.rows.Scan(tx, keyOf(word)) {
			key := word + rest.Tail()
			if strings.Contains(" "+stems+" ", " "+key+" ") && t.end(p, contracts.DemandMet, "") {
				terms.rows.Put(tx, keyOf(key), t)
			}
		}
	}
}

func (t *term) end(p *ops.Principal, status contracts.DemandStatus, reason string) (changed bool) {
	for _, s := range t.seenBy(p) {
		if s.status != contracts.DemandMet {
			s.status, s.reason, changed = status, reason, true
		}
	}
	return changed
}

func isCalled(name, key string, seen []*share) bool {
	return slices.ContainsFunc(seen, func(s *share) bool { return name == s.spelling || name == key })
}

func listDemand(tx *store.Tx, c *ops.Call, in *contracts.ListDemand) (*contracts.Page[contracts.Demand], error) {
	pager := ops.NewPager[contracts.Demand](in.Limit)
	for key, t := range terms.rows.After(tx, nil, store.Parts(in.After)) {
		seen := t.seenBy(&c.Caller)
		if !isCalled(cmp.Or(in.Term, key.Tail()), key.Tail(), seen) {
			continue
		}
		d := sum(seen)
		size := 512 + ops.TextSize(slices.Concat(d.Questions, d.Tables, d.DataTypes, []string{d.Term, d.Reason})...)
		if d.Status == cmp.Or(in.Status, d.Status) && !pager.Add(d, key.Tail(), size) {
			break
		}
	}
	return pager.Page(), nil
}

func findTerm(tx *store.Tx, p *ops.Principal, name string) (key string, _ *term, _ error) {
	for key, t := range terms.rows.Scan(tx, nil) {
		if isCalled(name, key.Tail(), t.seenBy(p)) {
			return key.Tail(), t, nil
		}
	}
	return "", nil, contracts.ErrNotFound.Errorf("there is no demand for %q: demand.list shows the terms", name)
}

func closeDemand(tx *store.Tx, c *ops.Call, in *contracts.CloseDemand) (*store.Empty, error) {
	if !c.Caller.Learns() {
		return nil, contracts.ErrDenied.Errorf("work that may not learn closes no demand: have a learner or an admin ask for it")
	}
	key, t, err := findTerm(tx, &c.Caller, in.Term)
	if err == nil && t.end(&c.Caller, in.Status, in.Reason) {
		terms.rows.Put(tx, keyOf(key), t)
	}
	return &store.Empty{}, err
}

func showClosed(tx *store.Tx, c *ops.Call, in *contracts.CloseDemand, _ *store.Empty) (*contracts.OneDemand, error) {
	_, t, err := findTerm(tx, &c.Caller, in.Term)
	if err != nil {
		return nil, err
	}
	return &contracts.OneDemand{Demand: sum(t.seenBy(&c.Caller))}, nil
}
