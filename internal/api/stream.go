package api

import (
	"errors"
	"io"
	"net/http"

	"github.com/moot/moot/contracts"
)

// serveStream passes each piece on as it comes, and holds no more than one.
func (d *door) serveStream(w http.ResponseWriter, r *http.Request, caller contracts.Caller, op *contracts.Operation, call contracts.Call) (err error) {
	streamer, ok := caller.(contracts.Streamer)
	if !ok {
		return contracts.ErrNotFound.Errorf("this node does not serve %s: ask another", op.Name())
	}
	events := op == contracts.EventStream.Operation
	if events {
		if call.Input, err = resumed(call.Input, r.Header); err != nil {
			return err
		}
	}
	stream, err := streamer.Stream(r.Context(), call)
	if err != nil {
		return interrupted(err, false)
	}
	defer stream.Close()
	w.Header().Set("Content-Type", op.StreamType())
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if events {
		d.sendEvents(w, r, stream)
		return nil
	}
	out, control, piece := d.paced(w), http.NewResponseController(w), make([]byte, pieceBytes)
	for {
		n, readErr := stream.Read(piece)
		_, err := out.Write(piece[:n])
		if err == nil && errors.Is(readErr, io.EOF) {
			return nil
		}
		if err != nil || readErr != nil || control.Flush() != nil {
			// The status has gone out. Only a broken connection keeps a part from passing for the whole.
			panic(http.ErrAbortHandler)
		}
	}
}
