package graph

import (
	"encoding/base64"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// walksPerEntry bounds the reads of one entry together, to the work of so many full walks.
const walksPerEntry = 4

// place is where a call goes on: behind an edge, and with the moment that the
// first call's duration came to, so that all pages agree.
type place struct {
	moment int64
	behind edge
}

// String separates by line breaks, which no name has.
func (p place) String() string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d\n%s\n%s\n%s", p.moment, p.behind.from, p.behind.kind, p.behind.to))
}

// placeOf reads an input's after. A duration in moment counts backwards.
func placeOf(tx *store.Tx, after string, moment contracts.When) (place, error) {
	switch {
	case after != "":
	case moment.In != 0:
		return place{moment: tx.Now - ops.Micros(moment.In)}, nil
	default:
		return place{moment: ops.Moment(tx, moment)}, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(after)
	if parts := strings.Split(string(text), "\n"); err == nil && len(parts) == 4 {
		if at, err := strconv.ParseInt(parts[0], 10, 64); err == nil {
			return place{at, edge{parts[1], contracts.EdgeKind(parts[2]), parts[3]}}, nil
		}
	}
	return place{}, contracts.ErrInvalid.Errorf("after is %.60q: give the next of the answer before, or leave it out", after)
}

// scan yields the relations from a name, or all if it is empty. It starts behind
// an edge, if that is among them.
func scan(tx *store.Tx, from string, behind edge) iter.Seq2[edge, *relation] {
	var prefix store.Key
	if from != "" {
		prefix = store.K().Str(from)
	}
	var rest store.Parts
	if behind.from != "" && (from == "" || from == behind.from) {
		rest = store.Parts(behind.key()[len(prefix):])
	}
	return func(yield func(edge, *relation) bool) {
		for key, r := range relations.After(tx, prefix, rest) {
			if !yield(edgeOf(store.Parts(prefix)+key), r) {
				return
			}
		}
	}
}

func among(kinds []string, e edge) bool {
	return len(kinds) == 0 || slices.Contains(kinds, string(e.kind))
}

// recordRead is all that the other nodes do for a read.
func recordRead(tx *store.Tx, c *ops.Call, in *contracts.GetGraph) (*store.Empty, error) {
	p, err := placeOf(tx, in.After, in.Since)
	if err != nil {
		return nil, err
	}
	detail := ops.Object{}.Texts("kinds", in.Kinds).Number("depth", int64(in.Depth)).Time("since", p.moment).
		Number("limit", int64(in.Limit)).Bool("first_page", in.After == "")
	ledger.Append(tx, contracts.LedgerGraphRead, c.Caller.Account, in.Root, detail)
	return &store.Empty{}, nil
}

func (a *Area) get(tx *store.Tx, _ *ops.Call, in *contracts.GetGraph, _ *store.Empty) (*contracts.Graph, error) {
	if tx.Looks > walksPerEntry*a.Limits.Visits {
		return nil, contracts.ErrOverloaded.Errorf("too many large reads of the graph came at once, and other calls wait for them: try again shortly")
	}
	p, err := placeOf(tx, in.After, in.Since)
	if err != nil {
		return nil, err
	}
	wanted := func(e edge, r *relation) bool { return among(in.Kinds, e) && r.total().last >= p.moment }
	w := &walk{tx: tx, depth: in.Depth, follows: wanted, visits: a.Limits.Visits}
	rows := scan(tx, "", p.behind)
	if in.Root != "" {
		rows = w.from(in.Root, p.behind)
	}

	out := &contracts.Graph{Relations: []contracts.Relation{}, Warnings: []string{}}
	looks := 0
	for e, r := range rows {
		shown := wanted(e, r)
		if looks++; looks > a.Limits.Looks || shown && len(out.Relations) == in.Limit {
			out.Next = p.String()
			break
		}
		if p.behind = e; shown {
			out.Relations = append(out.Relations, r.total().show(e))
		}
	}
	tx.Looks += looks + a.Limits.Visits - w.visits
	if out.Truncated = w.exhausted; out.Truncated {
		out.Warnings = append(out.Warnings, fmt.Sprintf(
			"%q reaches more than the %d names and relations that one walk covers, and the rest is missing: give a smaller depth, or read the graph without a root", in.Root, a.Limits.Visits))
	} else if w.lost {
		return nil, contracts.ErrConflict.Errorf("the page before ended at %q, which the root does not reach now: start again without after", p.behind.from)
	}
	if dropped := sizes.GetOrZero(tx, nil).dropped; dropped > 0 {
		out.Warnings = append(out.Warnings, fmt.Sprintf(
			"the graph has had no room for %d observations, since a domain may have %d relations: %s", dropped, a.Limits.Relations, makeRoom))
	}
	return out, nil
}
