package bookings

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
)

// run is the units of one resource from one number up to, and without, another.
type run struct {
	resource string
	from, to int
}

func (r *run) Fields(c *store.Codec) {
	store.String(c, 1, &r.resource)
	store.Int(c, 2, &r.from)
	store.Int(c, 3, &r.to)
}

// units is a set of units. Its runs are in order and do not touch, so a million
// megabytes take no more room than one GPU.
type units []run

func (u units) count(resource string) (n int) {
	for _, r := range u {
		if r.resource == resource {
			n += r.to - r.from
		}
	}
	return n
}

// with gives the union, and reports whether the two had a unit in common.
func (u units) with(other units) (union units, overlap bool) {
	all := slices.Concat(u, other)
	slices.SortFunc(all, func(a, b run) int {
		return cmp.Or(strings.Compare(a.resource, b.resource), cmp.Compare(a.from, b.from))
	})
	for _, r := range all {
		if n := len(union) - 1; n >= 0 && union[n].resource == r.resource && union[n].to >= r.from {
			overlap = overlap || union[n].to > r.from
			union[n].to = max(union[n].to, r.to)
		} else {
			union = append(union, r)
		}
	}
	return union, overlap
}

func (u units) without(other units) (rest units) {
	for _, r := range u {
		for _, gone := range other {
			if gone.resource != r.resource || gone.to <= r.from || gone.from >= r.to {
				continue
			}
			if gone.from > r.from {
				rest = append(rest, run{r.resource, r.from, gone.from})
			}
			r.from = gone.to
		}
		if r.from < r.to {
			rest = append(rest, r)
		}
	}
	return rest
}

// lowestFree gives the lowest units that are not in the set.
func (u units) lowestFree(want amount) (free units) {
	for _, r := range (units{{want.name, 0, u.count(want.name) + want.units}}).without(u) {
		if r.to = min(r.to, r.from+want.units); r.from < r.to {
			free, want.units = append(free, r), want.units-(r.to-r.from)
		}
	}
	return free
}

// Numbers lists the booking's units by resource, but for those of which it has very many.
func (b *Booking) Numbers() (numbers map[string][]int) {
	for _, r := range b.units {
		if b.units.count(r.resource) > contracts.MaxListedUnits {
			continue
		}
		if numbers == nil {
			numbers = map[string][]int{}
		}
		for unit := r.from; unit < r.to; unit++ {
			numbers[r.resource] = append(numbers[r.resource], unit)
		}
	}
	return numbers
}
