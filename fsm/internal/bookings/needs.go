package bookings

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
)

// Needs is what a task asks of a member. Both lists are in the order of names.
type Needs struct {
	labels    []label
	resources []amount
}

type label struct{ name, value string }

func (l *label) Fields(c *store.Codec) {
	store.String(c, 1, &l.name)
	store.String(c, 2, &l.value)
}

type amount struct {
	name  string
	units int
}

func (a *amount) Fields(c *store.Codec) {
	store.String(c, 1, &a.name)
	store.Int(c, 2, &a.units)
}

// Fields takes the tags 1 and 2, so a record that holds needs starts its own at 10.
func (n *Needs) Fields(c *store.Codec) {
	store.List(c, 1, &n.labels)
	store.List(c, 2, &n.resources)
}

// NeedsOf takes checked needs, or nil.
func NeedsOf(in *contracts.Needs) (n Needs) {
	if in == nil {
		return n
	}
	for _, name := range slices.Sorted(maps.Keys(in.Labels)) {
		n.labels = append(n.labels, label{name, in.Labels[name]})
	}
	for _, name := range slices.Sorted(maps.Keys(in.Resources)) {
		n.resources = append(n.resources, amount{name, in.Resources[name]})
	}
	return n
}

// None reports that any worker will do, on a member or not.
func (n *Needs) None() bool { return len(n.labels)+len(n.resources) == 0 }

// Digest is the same for equal needs, and short enough for keys.
func (n *Needs) Digest() string {
	sum := sha256.Sum256([]byte(store.Encode(n)))
	return string(sum[:16])
}

// Size bounds the needs, and the units that meet them, as JSON.
func (n *Needs) Size() (size int) {
	for _, r := range n.resources {
		size += 17 * min(r.units, contracts.MaxListedUnits)
	}
	return size + 8*len(store.Encode(n))
}

// Show gives the needs as callers see them, or nil.
func (n *Needs) Show() *contracts.Needs {
	if n.None() {
		return nil
	}
	out := new(contracts.Needs)
	if len(n.labels) > 0 {
		out.Labels = map[string]string{}
	}
	for _, l := range n.labels {
		out.Labels[l.name] = l.value
	}
	if len(n.resources) > 0 {
		out.Resources = map[string]int{}
	}
	for _, r := range n.resources {
		out.Resources[r.name] = r.units
	}
	return out
}

func (n *Needs) unitsOf(resource string) int {
	for _, r := range n.resources {
		if r.name == resource {
			return r.units
		}
	}
	return 0
}

// Suits reports whether the member meets the needs when nothing is booked on it.
func (m *Member) Suits(n *Needs) bool {
	return !slices.ContainsFunc(n.resources, func(r amount) bool { return m.capacity[r.name] < r.units }) &&
		!slices.ContainsFunc(n.labels, func(l label) bool { value, ok := m.labels[l.name]; return !ok || value != l.value })
}

// Lacks says why the member does not suit the needs, or is empty.
func (m *Member) Lacks(n *Needs) string {
	for _, l := range n.labels {
		if value, ok := m.labels[l.name]; !ok {
			return fmt.Sprintf("%q has no label %q", m.Name, l.name)
		} else if value != l.value {
			return fmt.Sprintf("%q has the label %s=%s, not %s", m.Name, l.name, value, l.value)
		}
	}
	for _, r := range n.resources {
		if m.capacity[r.name] < r.units {
			return fmt.Sprintf("%q has %d of %q, not %d", m.Name, m.capacity[r.name], r.name, r.units)
		}
	}
	return ""
}

// Hindrance says why no worker has a task with these needs. never reports that
// waiting will not help.
func Hindrance(tx *store.Tx, n *Needs) (why string, never bool) {
	var unsuited, booked, free []string
	for _, m := range Members(tx) {
		switch lack := m.Lacks(n); {
		case lack != "":
			unsuited = append(unsuited, lack)
		case m.HasRoom(tx, n, ""):
			free = append(free, m.Name)
		default:
			booked = append(booked, m.Name)
		}
	}
	switch {
	case len(free) > 0:
		return fmt.Sprintf("no worker on a member with room for it (%s) has asked for it: start one there, which claims with that member's name", some(free, ", ")), false
	case len(booked) > 0:
		return fmt.Sprintf("the members that meet its needs (%s) are booked: it runs when enough is free", some(booked, ", ")), false
	}
	return fmt.Sprintf("no member meets its needs (%s): start a node with that --label and --capacity, or cancel the task", some(unsuited, "; ")), true
}

func some(texts []string, separator string) string {
	const most = 3
	if len(texts) > most {
		texts = append(texts[:most:most], fmt.Sprintf("and %d more", len(texts)-most))
	}
	return strings.Join(texts, separator)
}
