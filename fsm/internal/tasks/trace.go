package tasks

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/moot/moot/contracts"
)

// traceParent is where a worker continues the task's trace: under the span that
// submitted it, or under one that stands for the task if that span is not known
// or is of another trace.
func (t *task) traceParent(submitted contracts.TraceParent) contracts.TraceParent {
	if submitted.TraceID() == t.traceID {
		return submitted
	}
	text := append(make([]byte, 0, 64), "00-"...)
	if isTraceID(t.traceID) {
		text = append(text, t.traceID...)
	} else { // an id of the submitter's own making
		sum := sha256.Sum256([]byte(t.traceID))
		text = hex.AppendEncode(text, sum[:16])
	}
	var span [8]byte
	binary.BigEndian.PutUint64(span[:], xxhash.Sum64String(t.id)|1)
	text = append(hex.AppendEncode(append(text, '-'), span[:]), "-01"...)
	if submitted != "" && !submitted.Sampled() {
		text[len(text)-1] = '0'
	}
	return contracts.TraceParent(text)
}

func isTraceID(id string) bool {
	return len(id) == 32 && strings.Trim(id, "0123456789abcdef") == "" && strings.Trim(id, "0") != ""
}
