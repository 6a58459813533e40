package api

import (
	"bufio"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/moot/moot/contracts"
)

const (
	jsonType    = "application/json"
	problemType = "application/problem+json"
	textType    = "text/plain; charset=utf-8"

	// A reader has the stall time for each piece of this size.
	pieceBytes = 128 << 10
)

// buffers turn the many small pieces of a batch's answer into few writes.
var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, pieceBytes) }}

// deliver sends a call's output, unless it is large and slow readers hold too
// much already. Small answers, such as renewals', always go.
func (d *door) deliver(w http.ResponseWriter, wrote func() bool, pieces ...[]byte) error {
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	if size > pieceBytes {
		defer d.unread.Add(-int64(size))
		if d.unread.Add(int64(size)) > 2*d.budget {
			const why = "this node holds too many large answers that are yet to be read"
			if wrote() {
				return contracts.ErrOutcomeUnknown.Errorf("%s, and drops this one: send the call again with the same idempotency key", why)
			}
			return contracts.ErrOverloaded.Errorf("%s: try again in a moment", why)
		}
	}
	d.send(w, http.StatusOK, jsonType, pieces...)
	return nil
}

// send answers with the pieces in a row, and a line break for terminals.
func (d *door) send(w http.ResponseWriter, status int, contentType string, pieces ...[]byte) {
	size := 1
	for _, piece := range pieces {
		size += len(piece)
	}
	describeAnswer(w.Header(), contentType, size)
	w.WriteHeader(status)

	// After an error the buffer takes nothing more, and nobody is left to tell.
	out := buffers.Get().(*bufio.Writer)
	out.Reset(d.paced(w))
	for _, piece := range pieces {
		_, _ = out.Write(piece)
	}
	_ = out.WriteByte('\n')
	_ = out.Flush()
	out.Reset(nil)
	buffers.Put(out)
}

func describeAnswer(header http.Header, contentType string, size int) {
	header["Content-Type"] = []string{contentType}
	header["Content-Length"] = []string{strconv.Itoa(size)}
	header["Cache-Control"] = []string{"no-store"}
	header["X-Content-Type-Options"] = []string{"nosniff"}
}

// pacedWriter drops a caller that stops reading. The clock starts with each
// write, so the time that a call waited does not count.
type pacedWriter struct {
	http.ResponseWriter
	stall time.Duration
}

func (d *door) paced(w http.ResponseWriter) pacedWriter { return pacedWriter{w, d.stall} }

func (p pacedWriter) Write(data []byte) (written int, err error) {
	control := http.NewResponseController(p.ResponseWriter)
	for written < len(data) && err == nil {
		_ = control.SetWriteDeadline(time.Now().Add(p.stall))
		var n int
		n, err = p.ResponseWriter.Write(data[written:min(written+pieceBytes, len(data))])
		written += n
	}
	return written, err
}

func (p pacedWriter) Unwrap() http.ResponseWriter { return p.ResponseWriter }
