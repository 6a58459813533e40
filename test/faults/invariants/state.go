package invariants

import (
	"cmp"
	"slices"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// register is one key of the private state. All values that are put differ.
type register struct {
	value   string // empty if there is none
	version uint64 // the last that the key had
	vague   bool   // a put without an answer set the version, which is this or more

	puts, deletes int // the unanswered ones that were drawn on
	misses        int // the reads that found nothing
}

// unread stands for any value that nobody read.
const unread = "?"

func (r register) with(value string, version uint64, vague bool) register {
	r.value, r.version, r.vague = value, version, vague
	return r
}

func (r register) mayBeAt(version uint64) bool {
	if r.value == "" {
		return version == 0
	}
	return version == r.version || r.vague && version > r.version
}

func (r register) allows(ifVersion *uint64) bool { return ifVersion == nil || r.mayBeAt(*ifVersion) }

// conflicts is the step of a write that was refused for its version.
func conflicts(ifVersion *uint64) func(register) (register, bool) {
	return func(r register) (register, bool) { return r, !r.allows(ifVersion) || r.vague && ifVersion != nil }
}

func checkState(h history.History, report Report) {
	keys, puts, deletes := objects[register]{}, unanswered{}, unanswered{}
	firstRead := addReads(keys, h)
	for _, c := range history.Of(h, contracts.StatePut) {
		key, value := c.In.Key, string(c.In.Value)
		switch read, ok := firstRead[[2]string{key, value}]; {
		case c.Outcome() == history.Done:
			keys.add(key, c.Call, func(r register) (register, bool) {
				return r.with(value, c.Out.Version, false), r.allows(c.In.IfVersion) && c.Out.Version > r.version
			})
		case c.Code() == contracts.ErrConflict:
			keys.add(key, c.Call, conflicts(c.In.IfVersion))
		case c.Outcome() == history.Unknown && ok:
			c.End = max(c.Start, read)
			keys.add(key, c.Call, func(r register) (register, bool) { return r.with(value, r.version+1, true), r.allows(c.In.IfVersion) })
		case c.Outcome() == history.Unknown:
			puts[key] = append(puts[key], c.Start)
		}
	}
	for _, c := range history.Of(h, contracts.StateDelete) {
		switch key := c.In.Key; {
		case c.Outcome() == history.Done:
			keys.add(key, c.Call, func(r register) (register, bool) {
				return r.with("", r.version, false), r.allows(c.In.IfVersion) && c.Out.Deleted == (r.value != "")
			})
		case c.Code() == contracts.ErrConflict:
			keys.add(key, c.Call, conflicts(c.In.IfVersion))
		case c.Outcome() == history.Unknown:
			deletes[key] = append(deletes[key], c.Start)
		}
	}
	keys.linearize(func(key string, r register, by time.Duration) (states []register) {
		if put := r.with(unread, r.version+1, true); r.puts < puts.begun(key, by) {
			put.puts++
			states = append(states, put)
		}
		if deleted := r.with("", r.version, false); r.deletes < deletes.begun(key, by) {
			deleted.deletes++
			states = append(states, deleted)
		}
		return states
	}, report)
}

// addReads gives the time by which each key and value had first been read. Many
// reads end together after an outage, and the search must not try all their
// orders, so it gets only those that say something new.
func addReads(keys objects[register], h history.History) (firstRead map[[2]string]time.Duration) {
	type answer struct {
		key, value string
		version    uint64
	}
	alike := map[answer]history.History{}
	for _, c := range history.Of(h, contracts.StateGet) {
		if !c.In.Stale && (c.Outcome() == history.Done || c.Code() == contracts.ErrNotFound) {
			a := answer{c.In.Key, string(c.Out.Value), c.Out.Version}
			alike[a] = append(alike[a], c.Call)
		}
	}
	firstRead = map[[2]string]time.Duration{}
	for a, reads := range alike {
		reads = innermost(reads)
		if a.value == "" {
			// They can be taken in their order, since any two could swap places.
			for rank, read := range reads {
				keys.add(a.key, read, func(r register) (register, bool) {
					r.misses++
					return r, r.value == "" && r.misses == rank+1
				})
			}
			continue
		}
		// A version is there for one stretch of time, which the first and the last span.
		firstRead[[2]string{a.key, a.value}] = reads[0].End
		for _, read := range slices.Delete(reads, 1, max(len(reads)-1, 1)) {
			keys.add(a.key, read, func(r register) (register, bool) {
				return r.with(a.value, a.version, false), r.value == a.value && r.mayBeAt(a.version)
			})
		}
	}
	return firstRead
}

// innermost drops each call that lasted all through another. The rest start and end in one order.
func innermost(calls history.History) (kept history.History) {
	slices.SortFunc(calls, func(a, b history.Call) int { return cmp.Compare(a.End, b.End) })
	for _, call := range calls {
		if len(kept) == 0 || call.Start > kept[len(kept)-1].Start {
			kept = append(kept, call)
		}
	}
	return kept
}
