package schedules

import (
	"iter"
	"strconv"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// maxPassedOver bounds the findings that one page reads and leaves out.
const maxPassedOver = 10_000

func listFindings(tx *store.Tx, c *ops.Call, in *contracts.ListFindings) (*contracts.Page[contracts.Finding], error) {
	var after store.Parts
	if in.After != "" {
		seq, err := strconv.ParseUint(in.After, 10, 64)
		if err != nil {
			return nil, contracts.ErrInvalid.Errorf("after is %.40q: give the next of the page before, or a finding's id", in.After)
		}
		after = store.Parts(findingKey(seq))
	}
	c.CheckDue = !in.Stale && checkDue(tx)
	pager, passed := ops.NewPager[contracts.Finding](in.Limit), 0
	for f := range candidates(tx, in, after) {
		if in.Kind != "" && f.kind != in.Kind || in.Open && f.resolvedAt != 0 {
			if passed++; passed == maxPassedOver {
				pager.Page().Next = f.id()
				break
			}
		} else if !pager.Add(f.show(), f.id(), 512+ops.TextSize(f.subject, f.schedule, f.request)) {
			break
		}
	}
	return pager.Page(), nil
}

// candidates yields findings, newest first, from the narrowest index that has all that match.
func candidates(tx *store.Tx, in *contracts.ListFindings, after store.Parts) iter.Seq[*finding] {
	return func(yield func(*finding) bool) {
		if in.Schedule == "" && !in.Open {
			for _, f := range findings.After(tx, nil, after) {
				if !yield(f) {
					return
				}
			}
			return
		}
		index, prefix := opened, store.Key(nil)
		if in.Schedule != "" {
			index, prefix = bySchedule, store.K().Str(in.Schedule)
		}
		for key := range index.After(tx, prefix, after) {
			if !yield(findings.Get(tx, store.Key(key))) {
				return
			}
		}
	}
}

func (f *finding) show() contracts.Finding {
	return contracts.Finding{
		ID: f.id(), Kind: f.kind, Subject: f.subject, Schedule: f.schedule, OpenedAt: ops.Time(f.openedAt), ResolvedAt: ops.Time(f.resolvedAt),
		Resolution: f.resolution, LastSeen: ops.Time(f.lastSeen), RequestID: f.request, ExitStatus: f.exitStatus,
	}
}
