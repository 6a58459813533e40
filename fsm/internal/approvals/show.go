package approvals

import (
	"cmp"
	"iter"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// texts has what people wrote, by seq and part, so that it is written only once.
var texts = store.DomainTable[store.Ref](store.ApprovalTexts)

type part string

const (
	planText       part = "p"
	summaryText    part = "s"
	revocationText part = "r"
)

func reasonOf(person string) part { return part("d" + person) }

// approvalSize bounds an approval's JSON but for its texts and its decisions,
// and decisionSize a decision's but for its texts.
const approvalSize, decisionSize = 600, 150

func (a *approval) textKey(p part) store.Key { return keyOf(a.seq).Tail(string(p)) }

func (a *approval) write(tx *store.Tx, p part, text string) {
	if text != "" {
		texts.Put(tx, a.textKey(p), &store.Ref{ID: text})
	}
}

func (a *approval) read(tx *store.Tx, p part) string { return texts.GetOrZero(tx, a.textKey(p)).ID }

func (a *approval) show(tx *store.Tx) (out contracts.Approval, size int) {
	out = contracts.Approval{
		ID: a.id, Status: a.status, Action: a.action, Plan: ops.JSON(a.read(tx, planText)), PlanHash: a.hash, Summary: a.read(tx, summaryText),
		Requester: a.requester, Gate: a.gate.show(), Excluded: append([]string{}, a.interested...), Decisions: []contracts.ApprovalDecision{},
		Uses: a.uses, Used: a.used, RequestedAt: ops.Time(a.requestedAt), ExpiresAt: ops.Time(a.expiresAt),
		EndedAt: ops.Time(a.endedAt), Reason: explanations[a.voidedBy],
	}
	if !a.gate.allowSelf {
		out.Excluded = append(out.Excluded, a.requester)
	}
	slices.Sort(out.Excluded)
	if out.Excluded = slices.Compact(out.Excluded); !a.open() {
		out.EndedBy = cmp.Or(a.endedBy, contracts.SystemAccount)
	}
	if a.status == contracts.GateRevoked && a.voidedBy == "" {
		out.Reason = a.read(tx, revocationText)
	}
	for _, d := range a.decisions {
		reason := a.read(tx, reasonOf(d.person))
		out.Decisions = append(out.Decisions, contracts.ApprovalDecision{
			Person: d.person, Approve: d.approve, Reason: reason, Uses: d.uses, ValidFor: duration(d.validFor), DecidedAt: ops.Time(d.at),
		})
		if size += decisionSize + ops.TextSize(d.person, reason); !d.approve {
			out.Reason = reason
		}
	}
	return out, size + approvalSize + len(out.Plan) + ops.TextSize(out.Excluded...) + ops.TextSize(a.action, a.requester, a.endedBy, out.Summary, out.Reason)
}

// showReceipt gives the approval as the write left it, however much later.
func showReceipt[In any](tx *store.Tx, _ *ops.Call, _ *In, a *approval) (*contracts.OneApproval, error) {
	out, _ := a.show(tx)
	return &contracts.OneApproval{Approval: out}, nil
}

// current is for reads, which do not wait for the timer to show an expiry.
func (a *approval) current(tx *store.Tx) *approval {
	if a.overdue(tx) {
		a.status, a.endedAt = contracts.GateExpired, a.expiresAt
	}
	return a
}

func get(tx *store.Tx, c *ops.Call, in *contracts.GetApproval) (*contracts.OneApproval, error) {
	a, err := find(tx, in.ID)
	if err != nil {
		return nil, err
	}
	if a.current(tx).status == contracts.GatePending {
		c.WaitOn = []store.WaitKey{waitKey(tx, a.id)}
	}
	return showReceipt(tx, c, in, a)
}

func list(tx *store.Tx, c *ops.Call, in *contracts.ListApprovals) (*contracts.Page[contracts.Approval], error) {
	after, err := ops.NumberIn(cmp.Or(in.After, "0"))
	if err != nil {
		return nil, contracts.ErrInvalid.Errorf("after is %.200q, which is no approval's id: pass the next of a page unchanged, or leave after out", in.After)
	}
	pager := ops.NewPager[contracts.Approval](in.Limit)
	for a := range matching(tx, in.Status, after, in.NewestFirst) {
		if a.current(tx).status != in.Status && in.Status != "" {
			continue
		}
		if item, size := a.show(tx); !pager.Add(item, a.id, size) {
			break
		}
	}
	if len(pager.Page().Items) == 0 {
		c.WaitOn = []store.WaitKey{waitKey(tx, string(in.Status))}
	}
	return pager.Page(), nil
}

func matching(tx *store.Tx, status contracts.GateStatus, after uint64, back bool) iter.Seq[*approval] {
	if status != "" {
		return indexed(tx, byStatus.Beyond(tx, store.K().Str(string(status)), after, back))
	}
	return func(yield func(*approval) bool) {
		for _, a := range approvals.Beyond(tx, nil, after, back) {
			if !yield(a) {
				return
			}
		}
	}
}
