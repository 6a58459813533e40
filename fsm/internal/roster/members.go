// Package roster keeps the swarm's members, the invites by which they join, and
// the format version of its entries.
//
// A member's state only moves forward, from member through leaving to removed,
// and no two that are in the first state share a name.
//
// The package makes no compatibility promise.
package roster

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// State is how far a member is on its way out.
type State uint8

// The states, in their order.
const (
	Active State = iota
	Leaving
	Removed
)

// Member is a node as the log knows it. The fields with tags are what the node
// says of itself; the roster sets the others.
type Member struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Addr is a hint of where its cluster port is. Gossip knows better.
	Addr string `json:"addr"`
	// Replica means that it never votes.
	Replica bool `json:"replica"`
	// NoAgents means that it runs no built-in agent but the webhook sender.
	NoAgents bool `json:"no_agents"`
	// Version is the highest entry format version that it can apply.
	Version  uint16            `json:"version"`
	Labels   map[string]string `json:"labels"`
	Capacity map[string]int    `json:"capacity"`
	// PublicKey checks its ballots. It is in base64.
	PublicKey string `json:"public_key"`
	// Swarm is the swarm's id, which the state learns from the first that tells it.
	Swarm string `json:"swarm"`

	State    State
	JoinedAt time.Time
}

var members = store.SwarmTable[member](store.Members) // by id

type member struct {
	name, addr string
	replica    bool
	version    uint16
	state      State
	joinedAt   int64
	labels     []label
	capacity   []resource
	publicKey  string
	noAgents   bool
}

func (m *member) Fields(c *store.Codec) {
	store.String(c, 1, &m.name)
	store.String(c, 2, &m.addr)
	store.Bool(c, 3, &m.replica)
	store.Uint(c, 4, &m.version)
	store.Uint(c, 5, &m.state)
	store.Int(c, 6, &m.joinedAt)
	store.List(c, 7, &m.labels)
	store.List(c, 8, &m.capacity)
	store.String(c, 9, &m.publicKey)
	store.Bool(c, 10, &m.noAgents)
}

type label struct{ name, value string }

func (l *label) Fields(c *store.Codec) {
	store.String(c, 1, &l.name)
	store.String(c, 2, &l.value)
}

type resource struct {
	name  string
	units int
}

func (r *resource) Fields(c *store.Codec) {
	store.String(c, 1, &r.name)
	store.Int(c, 2, &r.units)
}

func (m *member) show(id string) *Member {
	out := &Member{
		ID: id, Name: m.name, Addr: m.addr, Replica: m.replica, Version: m.version, PublicKey: m.publicKey, NoAgents: m.noAgents,
		Labels: map[string]string{}, Capacity: map[string]int{}, State: m.state, JoinedAt: ops.Time(m.joinedAt),
	}
	for _, l := range m.labels {
		out.Labels[l.name] = l.value
	}
	for _, r := range m.capacity {
		out.Capacity[r.name] = r.units
	}
	return out
}

// Members returns every member, the removed ones too, by id.
func Members(tx *store.Tx) []Member {
	var all []Member
	for id, m := range members.Scan(tx, nil) {
		all = append(all, *m.show(id.Tail()))
	}
	return all
}

// Present returns the members that are not on their way out, by name.
func Present(tx *store.Tx) []Member {
	all := slices.DeleteFunc(Members(tx), func(m Member) bool { return m.State != Active })
	slices.SortFunc(all, func(a, b Member) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// Agentless reports that there are members, and that none runs the built-in agents.
func Agentless(tx *store.Tx) (none bool) {
	for _, m := range members.Scan(tx, nil) {
		if m.state == Active && !m.noAgents {
			return false
		}
		none = true
	}
	return none
}

// Find returns the member with an id, or nil.
func Find(tx *store.Tx, id string) *Member {
	if m := members.Get(tx, store.K().Tail(id)); m != nil {
		return m.show(id)
	}
	return nil
}

// Admit adds a member, or updates the one with its id. The member whose id is
// replaces, if any, starts leaving and so gives up its name.
func Admit(tx *store.Tx, in Member, replaces string) error {
	if in.ID == "" || in.Name == "" {
		return contracts.ErrInvalid.Errorf("a member needs an id and a name")
	}
	m := &member{joinedAt: tx.Now}
	old := members.Get(tx, store.K().Tail(in.ID))
	if old != nil {
		if old.state != Active {
			return contracts.ErrDenied.Errorf("member %q has left or was removed: move its data folder away, and join again", old.name)
		}
		m = old
	}
	if replaces != "" && replaces != in.ID {
		Advance(tx, replaces, Leaving)
	}
	m.name, m.addr, m.replica, m.version = freeName(tx, in, m.name), in.Addr, in.Replica, in.Version
	m.labels, m.capacity, m.publicKey, m.noAgents = nil, nil, in.PublicKey, in.NoAgents
	learnSwarmID(tx, in.Swarm)
	for _, name := range slices.Sorted(maps.Keys(in.Labels)) {
		m.labels = append(m.labels, label{name, in.Labels[name]})
	}
	for _, name := range slices.Sorted(maps.Keys(in.Capacity)) {
		m.capacity = append(m.capacity, resource{name, in.Capacity[name]})
	}
	members.Put(tx, store.K().Tail(in.ID), m)
	tx.WakeAll(WaitKey(m.name))
	if old == nil {
		ledger.Append(tx, contracts.LedgerMemberJoined, "", in.ID, ops.Object{}.Text("name", m.name))
	}
	return nil
}

// WaitKey is woken when the member with a name may be able to take more work.
func WaitKey(name string) store.WaitKey { return store.Swarm.WaitKey(store.Members, name) }

// freeName gives the name that a member asks for, or if another has that, the
// one that it has now, or else the wanted one with a number.
func freeName(tx *store.Tx, in Member, current string) string {
	taken := map[string]bool{}
	for id, m := range members.Scan(tx, nil) {
		taken[m.name] = taken[m.name] || m.state == Active && id.Tail() != in.ID
	}
	if taken[in.Name] && current != "" {
		return current
	}
	name := in.Name
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s-%d", in.Name, n)
	}
	return name
}

// Update is Admit for a member that is in the roster already.
func Update(tx *store.Tx, in Member) error {
	if Find(tx, in.ID) == nil {
		return contracts.ErrNotFound.Errorf("no member has the id %q: the node has to join first", in.ID)
	}
	return Admit(tx, in, "")
}

// Advance moves a member on to a state, unless it is there or beyond. An id
// that the roster lacks can be removed too, so that it is refused from now on.
func Advance(tx *store.Tx, id string, to State) {
	key := store.K().Tail(id)
	m := members.Get(tx, key)
	if m == nil && to == Removed {
		m = &member{}
	}
	if m == nil || m.state >= to {
		return
	}
	m.state = to
	members.Put(tx, key, m)
	if to == Removed {
		ledger.Append(tx, contracts.LedgerMemberRemoved, "", id, ops.Object{}.Text("name", m.name))
	}
}

// Clear forgets all members and invites, for a new incarnation.
func Clear(tx *store.Tx) {
	members.Drop(tx, nil)
	for id, v := range invites.Scan(tx, nil) {
		invites.Delete(tx, store.Key(id))
		v.removal(id.Tail()).Cancel(tx)
	}
}
