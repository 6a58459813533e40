package api

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/moot/moot/contracts"
)

func (d *door) serveBatch(w http.ResponseWriter, r *http.Request) error {
	if r.Method != http.MethodPost {
		return wrongMethod(w, "POST", "use POST /v1/batch")
	}
	token, err := bearer(r)
	switch {
	case err != nil:
		return err
	case r.URL.RawQuery != "":
		return errQueryOnPost
	case r.Header[keyHeader] != nil || r.Header[fenceHeader] != nil:
		return contracts.ErrInvalid.Errorf(`a batch takes no %s or %s: give each call its own "key" and "fence"`, keyHeader, fenceHeader)
	}
	body, err := d.readBody(w, r, contracts.MaxBatchBytes, "a batch may have 8 MiB: split it")
	if err != nil {
		return err
	}
	defer d.free(body)
	batch, err := contracts.DecodeBatch(body)
	if err != nil {
		return err
	}
	if parent := traceParent(r.Header); parent != "" {
		for i := range batch.Calls {
			batch.Calls[i].TraceParent = cmp.Or(batch.Calls[i].TraceParent, parent)
		}
	}
	replies, err := d.As(token).CallAll(r.Context(), batch.Calls)
	if err != nil {
		return interrupted(err, true)
	}
	return d.deliver(w, func() bool { return slices.ContainsFunc(batch.Calls, writes) }, d.pieces(replies)...)
}

func writes(call contracts.Call) bool {
	op, err := contracts.Lookup(call.Op)
	return err == nil && op.Writes()
}

var (
	resultsOpen  = []byte(`{"results":[`)
	resultsClose = []byte(`]}`)
	outputOpen   = []byte(`,{"output":`)
	errorOpen    = []byte(`,{"error":`)
	replyClose   = []byte(`}`)
	waitClose    = []byte(`,"would_wait":true}`)
	traceOpen    = []byte(`,"traceparent":"`)
	traceClose   = []byte(`"}`)
	emptyObject  = []byte(`{}`)
)

// pieces lays out a [contracts.BatchReplies] around the outputs, which are
// neither parsed nor copied.
func (d *door) pieces(replies []contracts.Reply) [][]byte {
	pieces := append(make([][]byte, 0, 3*len(replies)+2), resultsOpen)
	for i, reply := range replies {
		open, value, end := outputOpen, []byte(reply.Output), replyClose
		if reply.Error != nil {
			open, value = errorOpen, d.encodeProblem(reply.Error)
		} else if len(value) == 0 {
			value = emptyObject
		}
		if i == 0 {
			open = open[1:]
		}
		if reply.WouldWait {
			end = waitClose
		}
		if reply.TraceParent != "" { // which needs no escapes
			end = slices.Concat(end[:len(end)-1], traceOpen, []byte(reply.TraceParent), traceClose)
		}
		pieces = append(pieces, open, value, end)
	}
	return append(pieces, resultsClose)
}
