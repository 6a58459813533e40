package client

import (
	"bytes"
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/contracts"
)

const (
	batchOpen  = `{"calls":[`
	batchClose = `]}`
)

// outgoing is a call that is fit to share a request with others.
type outgoing struct {
	contracts.Call
	op *contracts.Operation // nil if only a newer swarm may know it
}

// prepare refuses what would spoil a whole batch, and gives a write its key.
func (r *remote) prepare(ctx context.Context, call contracts.Call) (outgoing, error) {
	op, unknownOp := contracts.Lookup(call.Op)
	if unknownOp != nil && contracts.CheckName("op", call.Op) != nil {
		return outgoing{}, unknownOp
	}
	for _, name := range [...]struct{ field, text string }{{"the domain", call.Domain}, {"the idempotency key", call.Key}} {
		if name.text == "" {
			continue
		}
		if err := contracts.CheckName(name.field, name.text); err != nil {
			return outgoing{}, err
		}
	}
	call.Input = bytes.TrimSpace(bytes.TrimPrefix(call.Input, []byte("\xef\xbb\xbf")))
	if len(call.Input) > contracts.MaxInputBytes || len(call.Input) > 0 && !jsontext.Value(call.Input).IsValid(asWritten) {
		if op == nil {
			return outgoing{}, unknownOp
		}
		if _, err := op.Decode(call.Input); err != nil { // in the words that a node would use
			return outgoing{}, err
		}
	}
	call.TraceParent = string(contracts.ParseTraceParent(cmp.Or(call.TraceParent, TraceParent(ctx))))
	out := outgoing{call, op}
	if out.writes() && out.Key == "" {
		out.Key = r.keys.Next()
	}
	return out, nil
}

func (o *outgoing) writes() bool { return o.op == nil || o.op.Writes() }

// leaves reports that the call means whichever node receives it.
func (o *outgoing) leaves() bool { return o.op == contracts.SwarmLeave.Operation }

// mayBeSlow reports that the call would hold back others even without a wait.
func (o *outgoing) mayBeSlow() bool {
	return o.op == nil || o.op.ServedByNode() || o.op == contracts.TablePutChunk.Operation
}

// stale only picks a lane, so a guess will do.
func (o *outgoing) stale() bool { return !o.writes() && bytes.Contains(o.Input, []byte(`"stale"`)) }

// forgettable reports that nobody will repeat the call once it is cancelled.
func (o *outgoing) forgettable() bool { return strings.HasPrefix(o.Key, contracts.MadeUpKeyPrefix) }

// wait is how long the call asks to wait.
func (o *outgoing) wait() time.Duration {
	switch {
	case o.NoWait:
		return 0
	case o.op == nil:
		return contracts.MaxWait
	case !o.op.Waits():
		return 0
	}
	in, err := o.op.Decode(o.Input)
	if err != nil {
		return contracts.MaxWait // a newer swarm may take it
	}
	return o.op.TakeWait(in)
}

// size is at least what appendTo adds, with a comma.
func (o *outgoing) size() int {
	return 96 + len(o.Input) + 2*(len(o.Op)+len(o.Domain)+len(o.Key)+len(o.TraceParent))
}

func (o *outgoing) appendTo(b []byte, noWait bool) []byte {
	b = appendString(b, `{"op":`, o.Op)
	if o.Domain != "" {
		b = appendString(b, `,"domain":`, o.Domain)
	}
	if o.Key != "" {
		b = appendString(b, `,"key":`, o.Key)
	}
	if o.Fence != 0 {
		b = strconv.AppendUint(append(b, `,"fence":`...), o.Fence, 10)
	}
	if o.TraceParent != "" {
		b = appendString(b, `,"traceparent":`, o.TraceParent)
	}
	if o.NoWait || noWait {
		b = append(b, `,"no_wait":true`...)
	}
	if len(o.Input) > 0 {
		b = append(append(b, `,"input":`...), o.Input...)
	}
	return append(b, '}')
}

func appendString(b []byte, prefix, text string) []byte {
	b, _ = jsontext.AppendQuote(append(b, prefix...), text) // prepare has seen that it is UTF-8
	return b
}

// encodeBatch writes the first calls, as many as one request may have.
func encodeBatch(calls []outgoing) (body []byte, count int) {
	size := len(batchOpen) + len(batchClose)
	for count < min(len(calls), contracts.MaxBatchCalls) && size+calls[count].size() <= contracts.MaxBatchBytes {
		size += calls[count].size()
		count++
	}
	body = append(make([]byte, 0, size), batchOpen...)
	for i := range count {
		if i > 0 {
			body = append(body, ',')
		}
		body = calls[i].appendTo(body, false)
	}
	return append(body, batchClose...), count
}
