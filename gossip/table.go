package gossip

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/memberlist"
)

// maxDead bounds the dead members that are remembered, and so looked for.
const maxDead = 1024

// Member is what this node has heard of one member.
type Member struct {
	Meta
	Alive  bool
	Digest Digest
	// Heard is when Digest arrived, by time.Now. It is zero if none has since the
	// member last started.
	Heard time.Time
	// Skew is how far the member's clock is ahead of this node's, to within half
	// a second. It means something only if SkewKnown is set.
	Skew      time.Duration
	SkewKnown bool
}

// boot is one run of a member. After a quick restart memberlist believes in two
// of them for a while. Clocks cannot say which is the newer, so both are asked,
// and the one that answers supersedes the other.
type boot struct {
	Member
	address     memberlist.Address
	arrival     uint64 // the order in which boots were learned of
	unconfirmed bool   // to be asked until it answers
	superseded  bool
	serial      uint64        // of Digest
	answered    time.Duration // when the last question that it answered was asked
}

// table is the pool's own memory, which outlasts memberlist's.
type table struct {
	self           string
	changed, heard signal

	mu        sync.Mutex
	boots     map[string]*boot // by name in memberlist
	current   map[string]*boot // by id
	arrivals  uint64
	peers     []Peer
	forgotten map[string]bool
}

func newTable(self string) *table {
	return &table{self: self, boots: map[string]*boot{}, current: map[string]*boot{}, forgotten: map[string]bool{}}
}

func (t *table) arrive(address memberlist.Address, meta Meta) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if meta.ID == t.self || t.forgotten[meta.ID] {
		return
	}
	b := t.boots[address.Name]
	if b == nil {
		t.arrivals++
		b = &boot{arrival: t.arrivals, answered: -1}
		t.boots[address.Name] = b
	}
	b.Meta, b.Alive, b.address = meta, true, address
	for _, other := range t.boots {
		other.unconfirmed = other.unconfirmed || other.ID == meta.ID
	}
	t.choose(meta.ID)
	t.changed.fire()
}

func (t *table) depart(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	b := t.boots[name]
	if b == nil {
		return
	}
	b.Alive = false
	wasCurrent := t.current[b.ID] == b
	t.choose(b.ID)
	t.dropOldestDead()
	if wasCurrent {
		t.changed.fire()
	}
}

func (t *table) hear(m message, skew time.Duration, skewKnown bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	b := t.boots[m.From]
	if b == nil {
		return
	}
	if m.Report.Serial >= b.serial {
		b.Digest, b.serial, b.Heard = m.Report.Digest, m.Report.Serial, time.Now()
	}
	if skewKnown {
		b.Skew, b.SkewKnown = skew, true
	}
	b.answered, b.unconfirmed = max(b.answered, m.Asked), false
	for _, other := range t.boots {
		if other.ID == b.ID {
			other.superseded = other != b
		}
	}
	before := t.current[b.ID]
	if t.choose(b.ID); t.current[b.ID] != before {
		t.changed.fire()
	}
	t.heard.fire()
}

// choose picks the boot that stands for the member, and drops its other dead ones.
func (t *table) choose(id string) {
	var best *boot
	for _, b := range t.boots {
		if b.ID == id && (best == nil || b.outranks(best)) {
			best = b
		}
	}
	t.current[id] = best
	for name, b := range t.boots {
		if b.ID == id && b != best && !b.Alive {
			delete(t.boots, name)
		}
	}
}

func (b *boot) outranks(other *boot) bool {
	switch {
	case b.superseded != other.superseded:
		return other.superseded
	case b.Alive != other.Alive:
		return b.Alive
	default:
		return b.arrival > other.arrival
	}
}

func (t *table) dropOldestDead() {
	var dead []*boot
	for _, b := range t.current {
		if !b.Alive {
			dead = append(dead, b)
		}
	}
	if len(dead) > maxDead {
		t.drop(slices.MinFunc(dead, func(a, b *boot) int { return cmp.Compare(a.arrival, b.arrival) }).ID)
	}
}

func (t *table) drop(id string) {
	delete(t.current, id)
	for name, b := range t.boots {
		if b.ID == id {
			delete(t.boots, name)
		}
	}
}

func (t *table) forget(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.forgotten[id] = true
	if t.current[id] != nil {
		t.drop(id)
		t.changed.fire()
	}
}

func (t *table) list(self Member) []Member {
	self.SkewKnown = true
	t.mu.Lock()
	defer t.mu.Unlock()
	members := []Member{self}
	for _, b := range t.current {
		members = append(members, b.Member)
	}
	for i := range members {
		members[i].Digest.Marks = slices.Clone(members[i].Digest.Marks)
	}
	slices.SortFunc(members, func(a, b Member) int { return cmp.Compare(a.ID, b.ID) })
	return members
}

// live gives the addresses of the live boots that match.
func (t *table) live(match func(*boot) bool) []memberlist.Address {
	t.mu.Lock()
	defer t.mu.Unlock()
	var addresses []memberlist.Address
	for _, b := range t.boots {
		if b.Alive && match(b) {
			addresses = append(addresses, b.address)
		}
	}
	return addresses
}
