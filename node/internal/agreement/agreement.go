// Package agreement compares the members' state hashes. Two hashes are compared
// only if they stand at the same index, so lag is never taken for a difference,
// and a member is outvoted only by a majority of voters that agree with each
// other. The package makes no compatibility promise.
package agreement

import (
	"cmp"
	"maps"
	"slices"
	"sync"
)

// pointsKept spans the time in which gossip hears from every member of a large
// and busy swarm.
const pointsKept = 512

// Point is a member's state hash after the entry at Index.
type Point struct {
	Index uint64
	Hash  string
}

// Book has the latest points of each member. Its zero value is ready, and it is
// safe for concurrent use.
type Book struct {
	mu     sync.Mutex
	points map[string][]Point // by id, and then by index
}

// Note records what the member with this id has said.
func (b *Book) Note(id string, points ...Point) {
	b.mu.Lock()
	defer b.mu.Unlock()
	known := b.points[id]
	for _, p := range points {
		if p.Index == 0 || p.Hash == "" {
			continue
		}
		if at, found := find(known, p.Index); found {
			known[at] = p
		} else {
			known = slices.Insert(known, at, p)
		}
	}
	if b.points == nil {
		b.points = map[string][]Point{}
	}
	b.points[id] = slices.Delete(known, 0, max(len(known)-pointsKept, 0))
}

// Keep forgets all members but those that keep accepts.
func (b *Book) Keep(keep func(id string) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.points, func(id string, _ []Point) bool { return !keep(id) })
}

func find(points []Point, index uint64) (int, bool) {
	return slices.BinarySearchFunc(points, index, func(p Point, index uint64) int { return cmp.Compare(p.Index, index) })
}

// Standing is how one member's state compares with the voters'.
type Standing uint8

// The standings.
const (
	Unknown   Standing = iota // no majority has one hash at any index at which the member's is known
	Confirmed                 // a majority has its hash
	Outvoted                  // a majority has another
)

// Judge gives a member's standing at the latest index that allows one.
func (b *Book) Judge(id string, voters map[string]bool) (standing Standing, index uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, own := range slices.Backward(b.points[id]) {
		votes := map[string]int{}
		for voter := range voters {
			at, found := find(b.points[voter], own.Index)
			if !found {
				continue
			}
			hash := b.points[voter][at].Hash
			if votes[hash]++; 2*votes[hash] <= len(voters) {
				continue
			}
			if hash == own.Hash {
				return Confirmed, own.Index
			}
			return Outvoted, own.Index
		}
	}
	return Unknown, 0
}

// Differ reports whether two members differ at the latest index that is known of both.
func (b *Book) Differ(one, other string) (index uint64, differ bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range slices.Backward(b.points[one]) {
		if at, found := find(b.points[other], p.Index); found {
			return p.Index, b.points[other][at].Hash != p.Hash
		}
	}
	return 0, false
}
