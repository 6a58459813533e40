package events

import (
	"cmp"
	"encoding/hex"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/terms"
)

// publication is what the input does not say of its event, so that a repeat
// gets the first answer even when the event is gone.
type publication struct {
	seq            uint64
	time           int64
	traceID, cause string
}

func (p *publication) Fields(c *store.Codec) {
	store.Uint(c, 1, &p.seq)
	store.Int(c, 2, &p.time)
	store.String(c, 3, &p.traceID)
	store.String(c, 4, &p.cause)
}

func (p *publication) record(c *ops.Call, in *contracts.PublishEvent) *record {
	r := &record{time: p.time, kind: in.EventType, principal: c.Caller.Account, traceID: p.traceID, cause: p.cause, payload: string(in.Payload)}
	if in.FormatVersion > 1 {
		r.version = in.FormatVersion
	}
	return r
}

func (a *Area) publish(tx *store.Tx, c *ops.Call, in *contracts.PublishEvent) (_ *publication, err error) {
	if c.Caller.Builtin && !contracts.BuiltinAgent(c.Caller.Account).Publishes(in.EventType) {
		return nil, contracts.ErrDenied.Errorf("%q publishes only the events that contract.pairs lists for it, and %q is none", c.Caller.Account, in.EventType)
	}
	if !c.Caller.Builtin && contracts.ReservedEventType(in.EventType) {
		return nil, contracts.ErrDenied.Errorf("only moot itself publishes events of the type %q: put a name of your own before it, as in %q",
			in.EventType, "app."+in.EventType)
	}
	if err := terms.Event(in.EventType).Send(tx, c, in.FormatVersion, "payload", in.Payload); err != nil {
		return nil, err
	}
	task, traceID := a.Cause(tx, c, in.CauseRef)
	p := &publication{time: tx.Now, traceID: cmp.Or(in.TraceID, traceID, c.Trace.TraceID(), hex.EncodeToString(c.Seed[:])), cause: cmp.Or(in.CauseRef, task)}
	r := p.record(c, in)
	if r.label, err = c.Caller.Label(in.DataTypes); err != nil {
		return nil, err
	}
	p.seq, err = a.add(tx, r, task, true)
	return p, err
}

func askPublish(tx *store.Tx, c *ops.Call, in *contracts.PublishEvent) *ops.Question {
	return terms.Event(in.EventType).Ask(tx, c, in.FormatVersion, "payload", in.Payload)
}

func showPublished(_ *store.Tx, c *ops.Call, in *contracts.PublishEvent, p *publication) (*contracts.OneEvent, error) {
	return &contracts.OneEvent{Event: p.record(c, in).show(c.Caller.Domain, p.seq)}, nil
}
