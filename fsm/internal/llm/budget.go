package llm

import (
	"slices"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

var budgets = store.DomainTable[budget](store.LLMBudgets) // one row, which outlasts the policy

const (
	maxOpenCalls = 64
	// settleWithin is how long after its time-out a call can still be settled.
	settleWithin = int64(time.Minute / time.Microsecond)
	firstPause   = int64(5 * time.Second / time.Microsecond)
	longestPause = int64(time.Minute / time.Microsecond)
)

// budget is one month's spending. A call counts as spent from its reservation, so
// one whose node has died needs no timer: it only drops out of open.
type budget struct {
	revisions, reservations uint64 // the last of each, which no month resets

	month                            string
	spent                            int64
	calls, inputTokens, outputTokens int64
	open                             []reservation
}

func (b *budget) Fields(c *store.Codec) {
	store.Uint(c, 1, &b.revisions)
	store.Uint(c, 2, &b.reservations)
	store.String(c, 3, &b.month)
	store.Int(c, 4, &b.spent)
	store.Int(c, 5, &b.calls)
	store.Int(c, 6, &b.inputTokens)
	store.Int(c, 7, &b.outputTokens)
	store.List(c, 8, &b.open)
}

// reservation has the prices of its own time, since the policy may change under it.
type reservation struct {
	id, revision              uint64
	inputTokens, outputTokens int
	inputPrice, outputPrice   int64
	until                     int64
}

func (r *reservation) Fields(c *store.Codec) {
	store.Uint(c, 1, &r.id)
	store.Uint(c, 2, &r.revision)
	store.Int(c, 3, &r.inputTokens)
	store.Int(c, 4, &r.outputTokens)
	store.Int(c, 5, &r.inputPrice)
	store.Int(c, 6, &r.outputPrice)
	store.Int(c, 7, &r.until)
}

// cost rounds up. The limits on tokens and prices keep it from overflowing.
func (r *reservation) cost(inputTokens, outputTokens int) int64 {
	return (int64(inputTokens)*r.inputPrice + int64(outputTokens)*r.outputPrice + 999_999) / 1_000_000
}

func (r *reservation) worstCase() int64 { return r.cost(r.inputTokens, r.outputTokens) }

// currentBudget stays in its month when the clock goes back, which would else
// open a fresh budget.
func currentBudget(tx *store.Tx) *budget {
	b := budgets.GetOrZero(tx, nil)
	if month := ops.Time(tx.Now).Format("2006-01"); month > b.month {
		return &budget{revisions: b.revisions, reservations: b.reservations, month: month}
	}
	b.open = slices.DeleteFunc(b.open, func(r reservation) bool { return r.until < tx.Now })
	return b
}

func reserve(tx *store.Tx, _ *ops.Call, in *contracts.ReserveLLMCall) (*store.Count, error) {
	p, b := policies.Get(tx, nil), currentBudget(tx)
	if p == nil || p.revision != in.Revision {
		return nil, contracts.ErrConflict.Errorf("its policy has just changed")
	}
	if reason := p.obstacle(tx, b, in.InputTokens); reason != "" {
		return nil, contracts.ErrConflict.Errorf("%s", reason)
	}
	r := p.reservation(in.InputTokens)
	b.reservations++
	r.id, r.until = b.reservations, tx.Now+p.timeout+settleWithin
	b.spent, b.calls, b.open = b.spent+r.worstCase(), b.calls+1, append(b.open, r)
	budgets.Put(tx, nil, b)
	return &store.Count{N: int64(r.id)}, nil
}

func (p *policy) reservation(inputTokens int) reservation {
	return reservation{revision: p.revision, inputTokens: inputTokens, outputTokens: p.maxTokens, inputPrice: p.inputPrice, outputPrice: p.outputPrice}
}

func (p *policy) affords(b *budget, inputTokens int) bool {
	r := p.reservation(inputTokens)
	return r.worstCase() <= max(p.monthlyCap-b.spent, 0)
}

// obstacle says why no call may begin. Whoever asks a question may read it.
func (p *policy) obstacle(tx *store.Tx, b *budget, inputTokens int) string {
	switch {
	case p.egress == contracts.EgressNothing:
		return "the policy lets nothing be sent to it"
	case tx.Now < p.pausedUntil:
		return "it failed a moment ago, and is left alone for a while"
	case !p.affords(b, inputTokens):
		return "another call could pass the monthly cap"
	case len(b.open) >= maxOpenCalls:
		return "too many calls to it are under way"
	}
	return ""
}

func settle(tx *store.Tx, _ *ops.Call, in *contracts.SettleLLMCall) (*store.Empty, error) {
	b := currentBudget(tx)
	i := slices.IndexFunc(b.open, func(r reservation) bool { return r.id == in.ID })
	if i < 0 {
		return &store.Empty{}, nil
	}
	r := b.open[i]
	switch {
	case in.Free:
		b.spent -= r.worstCase()
	case in.InputTokens > 0 && in.InputTokens <= r.inputTokens && in.OutputTokens > 0 && in.OutputTokens <= r.outputTokens:
		b.spent -= r.worstCase() - r.cost(in.InputTokens, in.OutputTokens)
		b.inputTokens += int64(in.InputTokens)
		b.outputTokens += int64(in.OutputTokens)
	}
	b.open = slices.Delete(b.open, i, i+1)
	budgets.Put(tx, nil, b)
	if p := policies.Get(tx, nil); p != nil && p.revision == r.revision {
		p.follow(tx, in)
	}
	return &store.Empty{}, nil
}

// follow doubles the pause with each failure in a row. Calls that fail together count once.
func (p *policy) follow(tx *store.Tx, in *contracts.SettleLLMCall) {
	switch {
	case in.GaveUpAfter != 0:
		// One asker's haste must not pause the model for those who have time.
		p.failure, p.failedAt, p.slowerThan, p.slowUntil = in.Failure, tx.Now, ops.Micros(in.GaveUpAfter), tx.Now+longestPause
	case in.Failure != "":
		if tx.Now >= p.pausedUntil {
			p.failures++
		}
		pause := max(min(firstPause<<min(max(p.failures-1, 0), 8), longestPause), ops.Micros(in.RetryAfter))
		p.failure, p.failedAt, p.pausedUntil = in.Failure, tx.Now, max(p.pausedUntil, tx.Now+pause)
	case p.failures == 0:
		return
	default:
		p.failures = 0
	}
	policies.Put(tx, nil, p)
}
