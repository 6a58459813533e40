package knowledge

import (
	"cmp"
	"strconv"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

var history = store.DomainTable[change](store.KnowledgeHistory) // by key and seq

type change struct {
	what      contracts.Change
	about     string   // the side that was asserted or judged
	evidence  []string // what an assertion added
	reason    string
	by        string
	time      int64
	aboutTier contracts.Tier

	// The item afterwards.
	version  uint64
	shown    string
	tier     contracts.Tier
	conflict string
}

func (ch *change) Fields(c *store.Codec) {
	store.String(c, 1, &ch.what)
	store.String(c, 2, &ch.about)
	store.Strings(c, 3, &ch.evidence)
	store.String(c, 4, &ch.reason)
	store.String(c, 5, &ch.by)
	store.Int(c, 6, &ch.time)
	store.String(c, 7, &ch.aboutTier)
	store.Uint(c, 8, &ch.version)
	store.String(c, 9, &ch.shown)
	store.String(c, 10, &ch.tier)
	store.String(c, 11, &ch.conflict)
}

func (e *edit) remember(ch change) {
	ch.by, ch.time, ch.version, ch.shown, ch.tier = e.by, e.tx.Now, e.version, e.shown, e.current().tier
	if ch.about == ch.shown {
		ch.about = ""
	} else {
		ch.aboutTier = e.side(ch.about).tier
	}
	if e.dispute != nil {
		ch.conflict = e.dispute.id
	}
	history.Put(e.tx, under(e.key).Uint(e.changes), &ch)
}

func (ch *change) show(tx *store.Tx, key string, seq uint64) (out contracts.KnowledgeChange, size int) {
	out = contracts.KnowledgeChange{
		Seq: seq, Time: ops.Time(ch.time), Change: ch.what, Principal: cmp.Or(ch.by, contracts.SystemAccount),
		Key: key, Value: ops.JSON(textOf(tx, key, ch.shown)), ValueHash: ch.shown, Version: ch.version, Tier: ch.tier,
		RivalTier: ch.aboutTier, Evidence: textsOf(tx, key, ch.evidence), ConflictID: ch.conflict, Reason: ch.reason,
	}
	if ch.about != "" {
		out.Rival = ops.JSON(textOf(tx, key, ch.about))
	}
	size = frameSize + len(out.Value) + len(out.Rival) + ops.TextSize(key, ch.by, ch.reason)
	for _, piece := range out.Evidence {
		size += len(piece) + 1
	}
	return out, size
}

func listChanges(tx *store.Tx, c *ops.Call, in *contracts.ListKnowledgeChanges) (*contracts.Page[contracts.KnowledgeChange], error) {
	after, err := strconv.ParseUint(cmp.Or(in.After, "0"), 10, 64)
	if err != nil {
		return nil, contracts.ErrInvalid.Errorf("after is %.200q: give a change's seq, or the next of the page before", in.After)
	}
	it, err := find(tx, c, in.Key)
	if err != nil {
		return nil, err
	}
	var hidden uint64 // the last change that the caller may not see
	if !seesPast(&c.Caller) {
		hidden = it.labelledAt
	}
	end := hidden + 1
	if !in.NewestFirst {
		after, end = max(after, hidden), it.changes
	}
	pager, lowest, looked := ops.NewPager[contracts.KnowledgeChange](in.Limit), lowestRank(tx, in.MinTier), 0
	for rest, ch := range history.Beyond(tx, under(in.Key), after, in.NewestFirst) {
		seq := rest.Uint()
		if seq <= hidden {
			break
		}
		cursor := strconv.FormatUint(seq, 10)
		if rank(ch.tier) >= lowest {
			if out, size := ch.show(tx, in.Key, seq); !pager.Add(out, cursor, size) {
				break
			}
		}
		if looked++; looked == maxLooks && seq != end {
			pager.Page().Next = cursor
			break
		}
	}
	return pager.Page(), nil
}
