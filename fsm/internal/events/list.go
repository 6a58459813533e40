package events

import (
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

const (
	// Commits wait for a read, so one leaves out only so many events, or bytes.
	maxSkipped      = 2000
	maxSkippedBytes = contracts.MaxPageBytes
	// envelopeSize bounds an event's JSON but for its texts and its payload.
	envelopeSize = 200
)

func list(tx *store.Tx, c *ops.Call, in *contracts.ListEvents) (*contracts.EventPage, error) {
	page, err := Page(tx, &c.Caller, in, contracts.MaxPageBytes)
	if err == nil && len(page.Items) == 0 && page.Next == "" {
		c.WaitOn = WaitKeys(tx, in.Types)
	}
	return page, err
}

// Page gives the events that a principal asks for and may see, in at most
// maxBytes of JSON unless the first alone has more.
func Page(tx *store.Tx, p *ops.Principal, in *contracts.ListEvents, maxBytes int) (*contracts.EventPage, error) {
	s := spans.GetOrZero(tx, nil)
	w := way(in.NewestFirst)
	after, err := s.place(in.After, w)
	if err != nil {
		return nil, err
	}
	page := &contracts.EventPage{Items: []contracts.Event{}, Position: s.last}
	if after == s.last && w != backwards {
		return page, nil
	}
	var size, skipped, skippedBytes int
	for seq, r := range w.merge(after, w.sources(tx, p, in.Types)...) {
		wanted := p.Sees(r.label) && (r.kind == "" || contracts.MatchEventType(in.Types, r.kind) && Sees(tx, p, r.kind))
		if wanted {
			size += len(r.payload) + ops.TextSize(r.kind, p.Domain, r.principal, r.traceID, r.cause) + envelopeSize
		}
		if n := len(page.Items); wanted && n > 0 && (n >= in.Limit || size > maxBytes) || skipped >= maxSkipped || skippedBytes >= maxSkippedBytes {
			if w == backwards {
				page.Next = string(contracts.AfterSeq(seq + 1))
			} else {
				page.Position, page.Next = seq-1, string(contracts.AfterSeq(seq-1))
			}
			break
		}
		if wanted {
			page.Items = append(page.Items, r.show(p.Domain, seq))
		} else {
			skipped, skippedBytes = skipped+1, skippedBytes+len(r.payload)
		}
	}
	return page, nil
}

// place gives the seq beyond which a reader goes on.
func (s *span) place(cursor contracts.EventCursor, w way) (uint64, error) {
	seq, isSeq := cursor.Seq()
	switch {
	case w == backwards && isSeq:
		return min(seq, s.last+1), nil
	case w == backwards:
		return s.last + 1, nil
	case cursor == contracts.AfterNow:
		return s.last, nil
	case !isSeq:
		return s.gone, nil
	case seq < s.gone:
		return 0, contracts.ErrCompacted.Errorf(
			"events %d to %d are gone, because the domain's retention has ended for them, or it was reset: go on with after %d, or leave it out", seq+1, s.gone, s.gone)
	case seq > s.last:
		return 0, contracts.ErrConflict.Errorf(
			`after is %d, but this domain's events end at %d: if the swarm was restored from a backup, the later ones are lost, so go on with "now"; else check the domain`,
			seq, s.last)
	}
	return seq, nil
}

// WaitKeys gives the keys of which an event of any of these types wakes one.
func WaitKeys(tx *store.Tx, types []string) (keys []store.WaitKey) {
	if len(types) > 0 && !slices.ContainsFunc(types, func(t string) bool { return strings.HasSuffix(t, "*") }) {
		for _, eventType := range types {
			keys = append(keys, waitKey(tx, eventType))
		}
		return keys
	}
	if keys = append(keys, anyOther(tx)); contracts.MatchEventType(types, taskDone) {
		keys = append(keys, waitKey(tx, taskDone))
	}
	return keys
}
