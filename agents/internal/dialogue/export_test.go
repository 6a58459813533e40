package dialogue

import (
	"context"
	"time"

	"github.com/moot/moot/agents/internal/interpreter"
	"github.com/moot/moot/client"
)

const (
	ThreadLife  = threadLife
	ThreadsKept = threadsKept
	RemarksKept = remarksKept
)

var Sweep = sweep

// Say records a question whose table is its id, and gives that of the one which
// it follows on from, and how many the thread holds.
func Say(ctx context.Context, c *client.Client, account, threadID, id string, now time.Time) (follows string, held int, err error) {
	th := newThread(account, threadID)
	if err := th.load(ctx, c, now); err != nil {
		return "", 0, err
	}
	if previous, _ := th.before(id); previous != nil {
		follows = previous.Table
	}
	err = th.record(ctx, c, remark{RequestID: id, Slots: &interpreter.Slots{Table: id}}, now)
	return follows, len(th.Remarks), err
}
