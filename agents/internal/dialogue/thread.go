package dialogue

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/moot/moot/agents/internal/interpreter"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	threadLife   = 7 * 24 * time.Hour // since its last question
	threadsKept  = 500                // for one account
	remarksKept  = 8                  // in one thread
	threadPrefix = "thread/"
	// One new thread in so many clears away the old ones.
	sweepEvery = 32
)

// thread is one account's conversation, in the agent's private state.
type thread struct {
	At      time.Time `json:"at"`
	Remarks []remark  `json:"remarks"`

	key     string
	version uint64
}

// remark is a question of a thread. One that a model planned has no slots.
type remark struct {
	RequestID  string             `json:"request_id"`
	Slots      *interpreter.Slots `json:"slots,omitzero"`
	Unanswered bool               `json:"unanswered,omitzero"`
}

// digest makes a part of a key from a name of any length and with any character.
func digest(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:16])
}

func askerPrefix(account string) string { return threadPrefix + digest(account) + "/" }

func newThread(account, id string) *thread { return &thread{key: askerPrefix(account) + digest(id)} }

// load leaves the thread empty if it is unknown or has expired.
func (th *thread) load(ctx context.Context, c *client.Client, now time.Time) error {
	item, err := c.StateGet(ctx, contracts.GetState{Key: th.key})
	if err != nil && !errors.Is(err, contracts.ErrNotFound) {
		return err
	}
	*th = thread{key: th.key, version: item.Version}
	if json.Unmarshal(item.Value, th) != nil || now.Sub(th.At) > threadLife {
		th.Remarks = nil
	}
	return nil
}

func (th *thread) place(requestID string) int {
	return slices.IndexFunc(th.Remarks, func(r remark) bool { return r.RequestID == requestID })
}

// before gives what a question follows on from, and whether unanswered ones lie
// between. A second attempt finds what the first did, and never itself.
func (th *thread) before(requestID string) (previous *interpreter.Slots, skipped bool) {
	r, skipped := th.lastAnswered(requestID)
	return r.Slots, skipped
}

func (th *thread) lastAnswered(requestID string) (_ remark, skipped bool) {
	earlier := th.Remarks
	if i := th.place(requestID); i >= 0 {
		earlier = earlier[:i]
	}
	for _, r := range slices.Backward(earlier) {
		if !r.Unanswered {
			return r, skipped
		}
		skipped = true
	}
	return remark{}, false
}

// record stores a question once, also while others of the thread are answered.
func (th *thread) record(ctx context.Context, c *client.Client, r remark, now time.Time) error {
	for {
		if i := th.place(r.RequestID); i >= 0 {
			th.Remarks[i] = r
		} else {
			// Of several unanswered ones in a row, the last says all.
			if n := len(th.Remarks); r.Unanswered && n > 0 && th.Remarks[n-1].Unanswered {
				th.Remarks = th.Remarks[:n-1]
			}
			th.Remarks = append(th.Remarks[max(0, len(th.Remarks)-remarksKept+1):], r)
		}
		th.At = now
		value, err := json.Marshal(th)
		if err != nil {
			return err
		}
		if _, err = c.StatePut(ctx, contracts.PutState{Key: th.key, Value: value, IfVersion: &th.version}); !errors.Is(err, contracts.ErrConflict) {
			return err
		}
		if err := th.load(ctx, c, now); err != nil {
			return err
		}
	}
}

// sweep deletes an account's threads beyond the newest, and expired ones of the
// accounts around a place that its seed picks, who may never ask again.
func sweep(ctx context.Context, c *client.Client, account, seed string, now time.Time) error {
	var deletions []contracts.Call
	for _, in := range []contracts.ListState{
		{Prefix: askerPrefix(account), Limit: contracts.MaxPageItems},
		{Prefix: threadPrefix, After: threadPrefix + digest(seed), Limit: contracts.DefaultPageItems},
	} {
		page, err := c.StateList(ctx, in)
		if err != nil {
			return err
		}
		threads := make([]thread, len(page.Items))
		for i, item := range page.Items {
			_ = json.Unmarshal(item.Value, &threads[i]) // one that cannot be read counts as expired
			threads[i].key, threads[i].version = item.Key, item.Version
		}
		slices.SortFunc(threads, func(a, b thread) int { return b.At.Compare(a.At) })
		for i, th := range threads {
			if i >= threadsKept || now.Sub(th.At) > threadLife {
				input, _ := json.Marshal(contracts.DeleteState{Key: th.key, IfVersion: &th.version})
				deletions = append(deletions, contracts.Call{Domain: c.Domain(), Op: contracts.StateDelete.Name(), Input: input})
			}
		}
	}
	_, err := c.Caller().CallAll(ctx, deletions[:min(len(deletions), contracts.MaxBatchCalls)])
	return err
}
