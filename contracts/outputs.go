package contracts

import (
	"bytes"
	"reflect"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/contracts/internal/quick"
)

var (
	// Payloads were checked on their way in, and go out as they came.
	asSent = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true), json.Deterministic(true))

	// plans has the short way for the outputs that have one, by pointer type.
	plans = sync.OnceValue(func() map[reflect.Type]*quick.Plan {
		all := map[reflect.Type]*quick.Plan{}
		for _, op := range operations {
			all[reflect.PointerTo(op.output)] = quick.For(op.output)
		}
		return all
	})
	scratch = sync.Pool{New: func() any { return new([]byte) }}
)

// EncodeOutput writes an output as JSON. Its payloads must be valid JSON.
func EncodeOutput(out Output) ([]byte, error) {
	plan := plans()[reflect.TypeOf(out)]
	if plan == nil {
		return json.Marshal(out, asSent)
	}
	buffer, _ := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	data := plan.Append((*buffer)[:0], reflect.ValueOf(out).Elem())
	if cap(data) > 64<<10 {
		return data, nil
	}
	*buffer = data
	return bytes.Clone(data), nil
}

// DecodeOutput fills in an empty output from a node's answer. It ignores the
// fields that a later release adds.
func DecodeOutput(data []byte, out Output) error {
	if plan := plans()[reflect.TypeOf(out)]; plan != nil {
		value := reflect.ValueOf(out).Elem()
		if rest, ok := plan.Read(data, value); ok && len(rest) == 0 {
			return nil
		}
		value.SetZero()
	}
	return json.Unmarshal(data, out, asSent)
}

// DecodeReplies reads a node's answer to a batch. The outputs may share memory
// with data, and are left to [DecodeOutput].
// It is for moot's own packages, and promises nothing.
func DecodeReplies(data []byte) ([]Reply, error) {
	if replies, ok := cutOutputs(data); ok {
		return replies, nil
	}
	var batch BatchReplies
	err := json.Unmarshal(data, &batch, asSent)
	return batch.Results, err
}

// cutOutputs is the short way for an answer without an error.
func cutOutputs(data []byte) (replies []Reply, ok bool) {
	for rest, ok := bytes.CutPrefix(data, []byte(`{"results":[{"output":`)); ok; rest, ok = bytes.CutPrefix(data, []byte(`},{"output":`)) {
		size := quick.ValueSize(rest)
		if size == 0 || rest[0] != '{' {
			return nil, false
		}
		reply := Reply{Output: rest[:size:size]}
		data, reply.WouldWait = bytes.CutPrefix(rest[size:], []byte(`,"would_wait":true`))
		if rest, ok := bytes.CutPrefix(data, []byte(`,"traceparent":"`)); ok && len(rest) > traceParentBytes && rest[traceParentBytes] == '"' {
			if reply.TraceParent = ParseTraceParent(string(rest[:traceParentBytes])); reply.TraceParent == "" || rest[0] != '0' || rest[1] != '0' {
				return nil, false
			}
			data = rest[traceParentBytes+1:]
		}
		replies = append(replies, reply)
	}
	return replies, len(replies) > 0 && string(bytes.TrimSpace(data)) == `}]}`
}
