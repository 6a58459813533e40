package graph

import (
	"fmt"
	"math"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

const (
	// inferredConfidence is that of an edge which only the times of spans suggest.
	inferredConfidence = 0.5
	// maxGuesses is how many of a relation's latest guesses can still be taken back.
	maxGuesses = 32

	makeRoom = `an admin can make room with "moot graph forget"`
)

var (
	relations = store.DomainTable[relation](store.Relations) // by from, kind and to
	sizes     = store.DomainTable[size](store.GraphSize)     // one row
)

type size struct {
	relations int64
	dropped   int64 // observations for which there was no room, since room was last made
}

func (s *size) Fields(c *store.Codec) {
	store.Int(c, 1, &s.relations)
	store.Int(c, 2, &s.dropped)
}

// edge names a relation.
type edge struct {
	from string
	kind contracts.EdgeKind
	to   string
}

func (e edge) key() store.Key { return store.K().Str(e.from).Str(string(e.kind)).Tail(e.to) }

func edgeOf(key store.Parts) edge { return edge{key.Str(), contracts.EdgeKind(key.Str()), key.Tail()} }

// modeNames is by a bit for reading and one for writing.
var modeNames = [...]contracts.EdgeMode{contracts.ModeUnknown, contracts.ModeRead, contracts.ModeWrite, contracts.ModeReadWrite}

func modesOf(mode contracts.EdgeMode) uint8 { return uint8(slices.Index(modeNames[:], mode)) }

// tally is the sum of some observations.
type tally struct {
	count, first, last int64
	modes              uint8
	confidence         uint64 // the bits of a float that is not negative, which sort as it does
	source             string
}

func once(at int64, source string, confidence float64) tally {
	return tally{count: 1, first: at, last: at, source: source, confidence: math.Float64bits(math.Abs(confidence))}
}

func guessed(at int64) tally { return once(at, contracts.SourceOTLP, inferredConfidence) }

func (t tally) sureness() float64 { return math.Float64frombits(t.confidence) }

func (t tally) plus(other tally) tally {
	if t.count == 0 {
		return other
	}
	if other.confidence > t.confidence || other.confidence == t.confidence && other.source < t.source {
		t.confidence, t.source = other.confidence, other.source
	}
	t.count, t.first, t.last, t.modes = t.count+other.count, min(t.first, other.first), max(t.last, other.last), t.modes|other.modes
	return t
}

type relation struct {
	firm tally
	// guesses has the times of inferred observations. They are kept apart, since a
	// span that comes late may show that one was wrong.
	guesses []uint64
}

func (r *relation) Fields(c *store.Codec) {
	store.Int(c, 1, &r.firm.count)
	store.Int(c, 2, &r.firm.first)
	store.Int(c, 3, &r.firm.last)
	store.Uint(c, 4, &r.firm.modes)
	store.Uint(c, 5, &r.firm.confidence)
	store.String(c, 6, &r.firm.source)
	store.Uints(c, 7, &r.guesses)
}

func (r *relation) total() tally {
	sum := r.firm
	for _, at := range r.guesses {
		sum = sum.plus(guessed(int64(at)))
	}
	return sum
}

func (t tally) show(e edge) contracts.Relation {
	return contracts.Relation{
		Kind: e.kind, From: e.from, To: e.to, SignalSource: t.source, Mode: modeNames[t.modes], Confidence: t.sureness(),
		Count: t.count, FirstSeen: ops.Time(t.first), LastSeen: ops.Time(t.last),
	}
}

// upsert changes a relation, unless it is new and the graph is full.
func (a *Area) upsert(tx *store.Tx, e edge, change func(*relation)) (done bool) {
	key := e.key()
	r := relations.Get(tx, key)
	if r == nil {
		s := sizes.GetOrZero(tx, nil)
		if s.relations >= a.Limits.Relations {
			s.dropped++
			sizes.Put(tx, nil, s)
			return false
		}
		s.relations++
		sizes.Put(tx, nil, s)
		r = new(relation)
	}
	change(r)
	relations.Put(tx, key, r)
	return true
}

func (a *Area) observe(tx *store.Tx, e edge, seen tally) (done bool) {
	return a.upsert(tx, e, func(r *relation) { r.firm = r.firm.plus(seen) })
}

func (a *Area) guess(tx *store.Tx, e edge, at int64) (done bool) {
	return a.upsert(tx, e, func(r *relation) {
		if r.guesses = append(r.guesses, uint64(at)); len(r.guesses) > maxGuesses {
			r.firm, r.guesses = r.firm.plus(guessed(int64(r.guesses[0]))), r.guesses[1:]
		}
	})
}

// retract takes a guess back, if its relation still has it.
func retract(tx *store.Tx, e edge, at int64) {
	r := relations.GetOrZero(tx, e.key())
	i := slices.Index(r.guesses, uint64(at))
	if i < 0 {
		return
	}
	if r.guesses = slices.Delete(r.guesses, i, i+1); r.total().count > 0 {
		relations.Put(tx, e.key(), r)
		return
	}
	relations.Delete(tx, e.key())
	s := sizes.Get(tx, nil)
	s.relations--
	sizes.Put(tx, nil, s)
}

// Audit checks that the domain's relations and spans are counted right, and that
// a timer will remove its traces.
func Audit(tx *store.Tx) error {
	if counted, kept := sizes.GetOrZero(tx, nil).relations, relations.Len(tx); counted != int64(kept) {
		return fmt.Errorf("the graph has %d relations, and counts %d", kept, counted)
	}
	return auditTraces(tx)
}
