package tasks

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/terms"
)

const payloadField = "request_payload"

func askSubmit(tx *store.Tx, c *ops.Call, in *contracts.SubmitTask) *ops.Question {
	return terms.Request(in.RequestType).Ask(tx, c, in.FormatVersion, payloadField, in.RequestPayload)
}

func fitsContract(tx *store.Tx, c *ops.Call, in *contracts.SubmitTask, by *Trigger) error {
	if by != nil {
		return terms.Request(in.RequestType).SendUnchecked(tx, c, in.FormatVersion)
	}
	return terms.Request(in.RequestType).Send(tx, c, in.FormatVersion, payloadField, in.RequestPayload)
}

func mayReceive(tx *store.Tx, c *ops.Call, in *contracts.ClaimTasks) error {
	for _, kind := range in.Types {
		if err := terms.Request(kind).Receive(tx, c); err != nil {
			return err
		}
	}
	return nil
}

// WakeClaims has every parked claim of a type decided again.
func WakeClaims(tx *store.Tx, kind string) { tx.WakeAll(queueWaitKey(tx, kind)) }

func askComplete(tx *store.Tx, c *ops.Call, in *contracts.CompleteTask) *ops.Question {
	l := leases.Get(tx, in.Fence)
	if l == nil || l.Kind != leases.OfTask || l.Holder != c.Caller.Account {
		return nil
	}
	return load(tx, seqOf(l.ID)).askResult(tx, c, in)
}

// askResult is only about a result that is ok: any worker must be able to say
// that it failed, got part of the way, or needs an answer.
func (t *task) askResult(tx *store.Tx, c *ops.Call, in *contracts.CompleteTask) *ops.Question {
	kind := terms.Request(t.kind)
	if c.NoTerms || in.ResultStatus != contracts.ResultOK || !kind.HasResults(tx) {
		return nil
	}
	return kind.AskResult(tx, requests.Get(tx, keyOf(t.seq)).formatVersion, in.ResultPayload)
}
