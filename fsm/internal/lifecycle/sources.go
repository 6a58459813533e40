package lifecycle

import (
	"cmp"
	"strconv"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

var (
	sources = store.DomainTable[source](store.CarryoverSources)  // by the reset's number
	carried = store.DomainTable[carriedItem](store.CarriedItems) // by that number and key
)

type source struct {
	items int64
	by    string
	time  int64
}

func (s *source) Fields(c *store.Codec) {
	store.Int(c, 1, &s.items)
	store.String(c, 2, &s.by)
	store.Int(c, 3, &s.time)
}

func (s *source) show(number uint64) contracts.CarryoverSource {
	return contracts.CarryoverSource{Name: sourceName(number), Items: s.items, ResetBy: s.by, ResetAt: ops.Time(s.time)}
}

type carriedItem struct {
	value string
	tier  contracts.Tier
	label []string
}

func (it *carriedItem) Fields(c *store.Codec) {
	store.String(c, 1, &it.value)
	store.String(c, 2, &it.tier)
	store.Strings(c, 3, &it.label)
}

func (it *carriedItem) show(number uint64, key string, o *outcome) (_ contracts.CarriedItem, size int) {
	return contracts.CarriedItem{
		Source: sourceName(number), Key: key, Value: ops.JSON(it.value), Tier: it.tier, DataTypes: it.label, Status: o.status, Reason: o.reason,
	}, 256 + len(it.value) + ops.TextSize(key, o.reason) + ops.TextSize(it.label...)
}

func carriedKey(number uint64, key string) store.Key { return store.K().Uint(number).Tail(key) }

func sourceName(number uint64) string {
	if number == 0 {
		return contracts.NoCarryover
	}
	return "reset-" + strconv.FormatUint(number, 10)
}

func addSource(tx *store.Tx, number uint64, s *source) {
	if sources.Put(tx, store.K().Uint(number), s); sources.Len(tx) > contracts.MaxCarryoverSources {
		oldest, _ := sources.First(tx, nil)
		sources.Delete(tx, store.Key(oldest))
		carried.Drop(tx, store.Key(oldest))
	}
}

func allSources(tx *store.Tx) []contracts.CarryoverSource {
	all := []contracts.CarryoverSource{}
	for key, s := range sources.Scan(tx, nil) {
		all = append(all, s.show(key.Uint()))
	}
	return all
}

// findSource gives the number of the source with a name, or of the latest.
func findSource(tx *store.Tx, name string) (found uint64, _ error) {
	var names []string
	for key := range sources.Scan(tx, nil) {
		number := key.Uint()
		if names = append(names, sourceName(number)); name == sourceName(number) || name == contracts.LatestCarryover {
			found = number
		}
	}
	switch {
	case len(names) == 0:
		return 0, contracts.ErrNotFound.Errorf("this domain has no source to carry over: a reset makes one, if people had confirmed or approved anything")
	case found == 0:
		return 0, contracts.ErrNotFound.Errorf("there is no source %q: give one of %q, or latest", name, names)
	}
	return found, nil
}

func listSources(tx *store.Tx, c *ops.Call, _ *contracts.ListCarryover) (*contracts.CarryoverSources, error) {
	out := &contracts.CarryoverSources{Sources: allSources(tx)}
	if ch := choices.Get(tx, nil); ch != nil {
		out.Chosen, out.ChosenBy, out.Matched, out.Restored = sourceName(ch.source), ch.by, ch.matched, ch.restored
	}
	return out, unlimited(&c.Caller)
}

func listCarried(tx *store.Tx, c *ops.Call, in *contracts.GetCarryover) (*contracts.Page[contracts.CarriedItem], error) {
	if err := unlimited(&c.Caller); err != nil {
		return nil, err
	}
	chosen, name := choices.GetOrZero(tx, nil).source, contracts.LatestCarryover
	if chosen != 0 {
		name = sourceName(chosen)
	}
	number, err := findSource(tx, cmp.Or(in.Source, name))
	if err != nil {
		return nil, err
	}
	pager := ops.NewPager[contracts.CarriedItem](in.Limit)
	for key, it := range carried.After(tx, carriedKey(number, ""), store.Parts(in.After)) {
		o := &outcome{status: contracts.CarryoverKept}
		if number == chosen {
			o = outcomeOf(tx, key.Tail())
		}
		if out, size := it.show(number, key.Tail(), o); !pager.Add(out, out.Key, size) {
			break
		}
	}
	return pager.Page(), nil
}
