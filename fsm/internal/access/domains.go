package access

import (
	"cmp"
	"iter"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// DomainChanged is the type of the event that follows domain.set.
const DomainChanged = "domain.changed"

var (
	// domainNames maps a name to its number. The empty name has the last
	// number that was given out.
	domainNames    = store.SwarmTable[place](store.DomainNames)
	domainSettings = store.DomainTable[settings](store.DomainSettings) // one row
)

type settings struct {
	name           string
	retention      int64
	maxDepth       int
	maxDescendants int
	strict         bool
	usableTier     contracts.Tier
}

func (s *settings) Fields(c *store.Codec) {
	store.String(c, 1, &s.name)
	store.Int(c, 2, &s.retention)
	store.Int(c, 3, &s.maxDepth)
	store.Int(c, 4, &s.maxDescendants)
	store.Bool(c, 5, &s.strict)
	store.String(c, 6, &s.usableTier)
}

func (s *settings) show() contracts.Domain {
	return contracts.Domain{
		Name: s.name, Retention: contracts.Duration(time.Duration(s.retention) * time.Microsecond),
		MaxDepth: s.maxDepth, MaxDescendants: s.maxDescendants, Strict: s.strict,
		UsableTier: cmp.Or(s.usableTier, contracts.TierCandidate),
	}
}

// Settings returns the settings of the transaction's domain.
func Settings(tx *store.Tx) contracts.Domain { return domainSettings.Get(tx, nil).show() }

// Enter binds the transaction to the domain of that name, if there is one. It
// checks no role, so it is not for a handler's caller to direct.
func Enter(tx *store.Tx, name string) bool { return enter(tx, name) != nil }

// EachDomain binds the transaction to every domain in turn, and yields its name.
func EachDomain(tx *store.Tx) iter.Seq[string] {
	return func(yield func(string) bool) {
		defer tx.Bind(tx.Domain())
		for name, p := range domainNames.Scan(tx, nil) {
			if tx.Bind(store.Domain(p.number)); name != "" && !yield(name.Tail()) {
				return
			}
		}
	}
}

func addDomain(tx *store.Tx, by, name, admin string) *settings {
	defer tx.Bind(tx.Domain())
	tx.Bind(Reserve(tx))
	s := &settings{name: name, retention: contracts.DefaultRetention.Microseconds(), maxDepth: contracts.DefaultMaxDepth, maxDescendants: contracts.DefaultMaxDescendants}
	domainSettings.Put(tx, nil, s)
	launch(tx, by, name, admin)
	return s
}

func createDomain(tx *store.Tx, c *ops.Call, in *contracts.CreateDomain) (*settings, error) {
	if err := CheckNew(tx, in.Name, in.Admin); err != nil {
		return nil, err
	}
	s := addDomain(tx, c.Caller.Account, in.Name, in.Admin)
	announce(tx, c, in.Name)
	return s, nil
}

// announce publishes a new domain's first event.
func announce(tx *store.Tx, c *ops.Call, name string) {
	defer tx.Bind(tx.Domain())
	Enter(tx, name)
	tx.Emit(store.Event{Type: contracts.EventDomainRegistered.Name(), Subject: name, Principal: c.Caller.Account, TraceID: c.Trace.TraceID()})
}

func getDomain(tx *store.Tx, _ *ops.Call, _ *contracts.GetDomain) (*contracts.OneDomain, error) {
	return &contracts.OneDomain{Domain: Settings(tx)}, nil
}

func setDomain(tx *store.Tx, c *ops.Call, in *contracts.SetDomain) (*settings, error) {
	s := domainSettings.Get(tx, nil)
	if in.Retention != nil {
		s.retention = ops.Micros(*in.Retention)
	}
	if in.Strict != nil {
		s.strict = *in.Strict
	}
	if in.MaxDepth != nil {
		s.maxDepth = *in.MaxDepth
	}
	if in.MaxDescendants != nil {
		s.maxDescendants = *in.MaxDescendants
	}
	s.usableTier = cmp.Or(in.UsableTier, s.usableTier)
	domainSettings.Put(tx, nil, s)
	recordSettings(tx, c.Caller.Account, s.show())
	tx.Emit(store.Event{Type: DomainChanged, Subject: s.name, Principal: c.Caller.Account})
	return s, nil
}

func showDomain[In any](_ *store.Tx, _ *ops.Call, _ *In, s *settings) (*contracts.OneDomain, error) {
	return &contracts.OneDomain{Domain: s.show()}, nil
}

func listDomains(tx *store.Tx, c *ops.Call, in *contracts.ListDomains) (*contracts.Page[contracts.ListedDomain], error) {
	pager := ops.NewPager[contracts.ListedDomain](in.Limit)
	add := func(name string) bool {
		return pager.Add(contracts.ListedDomain{Name: name, Role: assignment(tx, name, c.Caller.Account).Role}, name, 0)
	}
	if c.Caller.May(contracts.MayCreateDomain) {
		for name := range domainNames.After(tx, nil, store.Parts(in.After)) {
			if name != "" && !add(name.Tail()) {
				break
			}
		}
		return pager.Page(), nil
	}
	for name := range memberships.After(tx, store.K().Str(c.Caller.Account), store.Parts(in.After)) {
		if !add(name.Tail()) {
			break
		}
	}
	return pager.Page(), nil
}
