package graph

import (
	"encoding/binary"
	"strconv"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
)

// A trace is one row, which is rewritten as it grows, so its size has bounds.
const (
	maxLinks = 10_000
	maxSteps = 2000

	linkSize = 16
)

var traces = store.DomainTable[trace](store.Traces) // by id

// trace has the spans that have arrived, in the order in which they did.
type trace struct {
	id string // from the key

	// links has the id and the parent of each span that has no role.
	links string
	steps []step
	// The graph has the edges of this many bytes of links, and this many steps.
	linksDone, stepsDone int
	reporter             string // the account that last added to it
	expires              int64
}

func (t *trace) Fields(c *store.Codec) {
	store.String(c, 1, &t.links)
	store.List(c, 2, &t.steps)
	store.Int(c, 3, &t.linksDone)
	store.Int(c, 4, &t.stepsDone)
	store.String(c, 5, &t.reporter)
	store.Int(c, 6, &t.expires)
}

// step is a span of an agent or a tool.
type step struct {
	id, parent  uint64
	role        contracts.SpanRole
	name, owner string
	start, end  int64 // zero if unknown
	at          int64 // its end, but no later than its arrival
}

func (s *step) Fields(c *store.Codec) {
	store.Uint(c, 1, &s.id)
	store.Uint(c, 2, &s.parent)
	store.String(c, 3, &s.role)
	store.String(c, 4, &s.name)
	store.String(c, 5, &s.owner)
	store.Int(c, 6, &s.start)
	store.Int(c, 7, &s.end)
	store.Int(c, 8, &s.at)
}

func loadTrace(tx *store.Tx, id string) *trace {
	t := traces.GetOrZero(tx, store.K().Tail(id))
	t.id = id
	return t
}

func (t *trace) save(tx *store.Tx) { traces.Put(tx, store.K().Tail(t.id), t) }

func (t *trace) size() int64 { return int64(len(t.links)/linkSize + len(t.steps)) }

// parents gives the parent of each of these spans.
func parents(links string, steps []step) map[uint64]uint64 {
	all := make(map[uint64]uint64, len(links)/linkSize+len(steps))
	for rest := store.Parts(links); rest != ""; {
		id := rest.Uint()
		all[id] = rest.Uint()
	}
	for _, s := range steps {
		all[s.id] = s.parent
	}
	return all
}

// add takes the spans that are new, while the trace has fewer than most.
func (t *trace) add(spans []contracts.Span, now, most int64) (rejected int) {
	known, links := parents(t.links, t.steps), []byte(t.links)
	for _, span := range spans {
		id, parent := spanID(span.ID), spanID(span.Parent)
		_, repeated := known[id]
		switch plain := span.Role == ""; {
		case repeated, plain && parent == 0: // the latter leads to nothing
			continue
		case int64(len(known)) >= most, plain && len(links) >= maxLinks*linkSize, !plain && len(t.steps) >= maxSteps:
			rejected++
			continue
		case plain:
			links = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(links, id), parent)
		default:
			s := step{id, parent, span.Role, span.Name, span.Owner, max(span.Start.UnixMicro(), 0), max(span.End.UnixMicro(), 0), now}
			if last := max(s.start, s.end); last > 0 {
				s.at = min(last, now)
			}
			t.steps = append(t.steps, s)
		}
		known[id] = parent
	}
	t.links = string(links)
	return rejected
}

// spanID gives zero for none.
func spanID(hex string) uint64 {
	if hex == "" {
		return 0
	}
	id, _ := strconv.ParseUint(hex, 16, 64) // it has been checked
	return id
}
