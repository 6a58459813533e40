package api

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/contracts"
)

const (
	lastEventHeader = "Last-Event-ID"
	// There may be thousands of listeners, so each gets little: in this process,
	// and in the system's socket buffer, which would else grow to megabytes.
	eventPieceBytes  = 16 << 10
	eventSocketBytes = 32 << 10
)

type connKey struct{}

// ConnContext is for the field of that name in the server around the door.
func ConnContext(ctx context.Context, conn net.Conn) context.Context {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	return context.WithValue(ctx, connKey{}, conn)
}

// resumed lets Last-Event-ID overrule after, which an EventSource sends unchanged
// when it connects again.
func resumed(input []byte, header http.Header) ([]byte, error) {
	id := header.Get(lastEventHeader)
	if id == "" {
		return input, nil
	}
	if _, ok := contracts.EventCursor(id).Seq(); !ok {
		return nil, contracts.ErrInvalid.Errorf("%s is %.40q: give the id of the last event that arrived", lastEventHeader, id)
	}
	var fields map[string]jsontext.Value
	if input = bytes.TrimSpace(bytes.TrimPrefix(input, []byte("\xef\xbb\xbf"))); len(input) > 0 && json.Unmarshal(input, &fields) != nil {
		return input, nil //nolint:nilerr // the node refuses it, in better words
	}
	if fields == nil {
		fields = map[string]jsontext.Value{}
	}
	fields["after"] = jsontext.Value(`"` + id + `"`)
	return json.Marshal(fields)
}

// sendEvents drops a listener sooner than another reader: it loses nothing by that.
func (d *door) sendEvents(w http.ResponseWriter, r *http.Request, stream io.Reader) {
	if conn, ok := r.Context().Value(connKey{}).(interface{ SetWriteBuffer(int) error }); ok {
		_ = conn.SetWriteBuffer(eventSocketBytes) // else the system's own bound holds
	}
	w.Header().Set("Connection", "close")
	w.Header().Set("X-Accel-Buffering", "no")
	out, control, piece := pacedWriter{w, d.stall / 3}, http.NewResponseController(w), make([]byte, eventPieceBytes)
	send := func(text []byte) {
		if _, err := out.Write(text); err != nil || control.Flush() != nil {
			panic(http.ErrAbortHandler)
		}
	}
	send([]byte(": listening\n\n"))
	for between := true; ; {
		n, err := stream.Read(piece)
		if n > 0 {
			send(piece[:n])
			between = bytes.HasSuffix(piece[:n], []byte("\n\n"))
		}
		switch {
		case err == nil:
			continue
		case !between:
			panic(http.ErrAbortHandler)
		case !errors.Is(err, io.EOF):
			// A comment, since a listener takes all else for an event. Its next
			// connection gets the refusal, if there is one.
			problem := contracts.AsError(interrupted(err, false))
			send(fmt.Appendf(nil, ": end %s %q\n\n", problem.Code, problem.Detail))
		}
		return
	}
}
