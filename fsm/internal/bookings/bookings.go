// Package bookings keeps which units of the members' capacity are reserved. It
// serves all domains, and knows nothing of their tasks.
//
// No unit of a member is in two bookings, and a new booking never takes a member
// beyond its capacity. A booking lasts until its owner frees it, whatever becomes
// of the member: the work may still be running there.
//
// The package makes no compatibility promise.
package bookings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/roster"
	"github.com/moot/moot/fsm/internal/store"
)

// totals is the sum of the bookings that were made under one name and id, while there are any.
var totals = store.SwarmTable[Booking](store.Bookings)

// Booking is the units that one task has on a member, or a sum of such.
type Booking struct {
	name, id string
	tasks    int
	units    units
}

// Fields implements store.Record.
func (b *Booking) Fields(c *store.Codec) {
	store.String(c, 1, &b.name)
	store.String(c, 2, &b.id)
	store.Int(c, 3, &b.tasks)
	store.List(c, 4, (*[]run)(&b.units))
}

func (b *Booking) key() store.Key { return store.K().Str(b.name).Tail(b.id) }

func (b *Booking) add(other *Booking) (overlap bool) {
	b.tasks += other.tasks
	b.units, overlap = b.units.with(other.units)
	return overlap
}

// Member is an active member, with what is booked on it.
type Member struct {
	Name     string
	id       string
	labels   map[string]string
	capacity map[string]int
	booked   Booking
}

// Members gives the active members, by name. A machine is known by either its
// name or its id: a wiped one comes back with a new id, a renamed one with a new name.
func Members(tx *store.Tx) (all []*Member) {
	for _, m := range roster.Members(tx) {
		if m.State == roster.Active {
			all = append(all, &Member{Name: m.Name, id: m.ID, labels: m.Labels, capacity: m.Capacity})
		}
	}
	slices.SortFunc(all, func(a, b *Member) int { return strings.Compare(a.Name, b.Name) })
	for _, total := range totals.Scan(tx, nil) {
		for _, m := range all {
			if m.Name == total.name || m.id == total.id {
				m.booked.add(total)
			}
		}
	}
	return all
}

// Find gives the active member with a name.
func Find(tx *store.Tx, name string) (*Member, error) {
	var known []string
	for _, m := range Members(tx) {
		if m.Name == name {
			return m, nil
		}
		known = append(known, m.Name)
	}
	return nil, contracts.ErrNotFound.Errorf(`the swarm has no member %q: the nearest is %q, and "moot members" lists them all`, name, contracts.Nearest(name, known))
}

// Booked counts the reserved units, by resource.
func (m *Member) Booked() map[string]int {
	counts := map[string]int{}
	for _, r := range m.booked.units {
		counts[r.resource] += r.to - r.from
	}
	return counts
}

// HasRoom reports whether a member that suits the needs can meet them now,
// for a queue of the transaction's domain.
func (m *Member) HasRoom(tx *store.Tx, n *Needs, queue string) bool {
	var kept Needs
	if !m.fits(n, &kept) {
		return false
	}
	if e := m.earmark(tx); e != nil && !e.isFor(tx, queue) {
		kept = e.needs
	}
	return m.fits(n, &kept)
}

// fits counts units, so those beyond a capacity that has shrunk count too.
func (m *Member) fits(n, kept *Needs) bool {
	return !slices.ContainsFunc(n.resources, func(r amount) bool {
		return m.booked.units.count(r.name)+kept.unitsOf(r.name)+r.units > m.capacity[r.name]
	})
}

// Book reserves the lowest free units, on a member that has room.
func (m *Member) Book(tx *store.Tx, n *Needs) Booking {
	b := Booking{name: m.Name, id: m.id, tasks: 1}
	for _, r := range n.resources {
		b.units = append(b.units, m.booked.units.lowestFree(r)...)
	}
	total := totals.GetOrZero(tx, b.key())
	total.name, total.id = b.name, b.id
	total.add(&b)
	totals.Put(tx, b.key(), total)
	m.booked.add(&b)
	return b
}

// Free gives the units back, and wakes the claims on their member in every domain.
func (b *Booking) Free(tx *store.Tx) {
	total := totals.Get(tx, b.key())
	if total.tasks, total.units = total.tasks-1, total.units.without(b.units); total.tasks == 0 {
		totals.Delete(tx, b.key())
	} else {
		totals.Put(tx, b.key(), total)
	}
	if len(b.units) == 0 {
		return
	}
	for _, m := range Members(tx) {
		if m.Name == b.name || m.id == b.id {
			tx.WakeAllOnce(roster.WaitKey(m.Name))
			m.hastenEarmark(tx)
		}
	}
}

// LeastBooked gives the members' names: first by the largest share that is booked
// of any resource in the needs, then by the number of tasks.
func LeastBooked(tx *store.Tx, n *Needs) (names []string) {
	share := func(m *Member) (most float64) {
		for _, r := range n.resources {
			most = max(most, float64(m.booked.units.count(r.name))/float64(max(m.capacity[r.name], 1)))
		}
		return most
	}
	all := Members(tx)
	slices.SortStableFunc(all, func(a, b *Member) int {
		return cmp.Or(cmp.Compare(share(a), share(b)), cmp.Compare(a.booked.tasks, b.booked.tasks))
	})
	for _, m := range all {
		names = append(names, m.Name)
	}
	return names
}

// Audit checks the totals against the bookings of all domains' tasks, that no
// unit is in two of those, and that each earmark will lapse.
func Audit(tx *store.Tx, held []Booking) error {
	sums, machines := map[string]*Booking{}, map[string]*Booking{}
	for _, b := range held {
		if sums[string(b.key())] == nil {
			sums[string(b.key())] = &Booking{name: b.name, id: b.id}
		}
		sums[string(b.key())].add(&b)
		for _, machine := range []string{"name " + b.name, "id " + b.id} {
			if machines[machine] = cmp.Or(machines[machine], new(Booking)); machines[machine].add(&b) {
				return fmt.Errorf("a unit of the member %q is booked twice", b.name)
			}
		}
	}
	for key, total := range totals.Scan(tx, nil) {
		if sum := sums[string(key)]; sum == nil || store.Encode(sum) != store.Encode(total) {
			return fmt.Errorf("the member %q has the bookings %v, and its tasks %v", total.name, total, sum)
		}
	}
	if n := totals.Len(tx); n != len(sums) {
		return fmt.Errorf("tasks hold units on %d members, and %d have bookings", len(sums), n)
	}
	return auditEarmarks(tx)
}
