package site

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/moot/moot/contracts"
)

const (
	// settle lets a burst of events cost one drawing.
	settle = 100 * time.Millisecond
	// quiet is the longest silence, which proxies would take for a dead connection.
	quiet = 25 * time.Second
)

// serveLive says "changed" at its start, and after events of some types. It
// opens the event stream anew each time, and so reads few of a busy domain's.
func (s *site) serveLive(v *Visit) error {
	streamer, ok := v.Client.Caller().(contracts.Streamer)
	if !ok {
		return errors.New("the caller has no streams")
	}
	input, err := json.Marshal(contracts.StreamEvents{Types: v.Request.URL.Query()["types"], After: "now", Wait: contracts.Duration(quiet)})
	if err != nil {
		return err
	}
	var watcher sync.WaitGroup
	defer watcher.Wait()
	ctx, stop := context.WithCancel(v.Context())
	defer stop()
	watcher.Go(func() {
		select {
		case <-s.Stopping:
			stop()
		case <-ctx.Done():
		}
	})
	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no")
	for ctx.Err() == nil {
		stream, err := streamer.Stream(ctx, contracts.Call{Domain: v.Domain, Op: contracts.EventStream.Name(), Input: input})
		if err != nil {
			break // the page connects again, and its drawing shows the cause
		}
		// The stream is open first, so no change falls between it and the drawing.
		_, err = io.WriteString(paced{v.w}, "data: changed\n\n")
		if err == nil {
			err = http.NewResponseController(v.w).Flush()
		}
		if err == nil {
			err = awaitEvent(stream)
		}
		if err = errors.Join(err, stream.Close()); err != nil {
			break
		}
		select {
		case <-time.After(settle):
		case <-ctx.Done():
		}
	}
	return nil
}

// awaitEvent returns at the first event, or when the stream's wait has passed.
func awaitEvent(stream io.Reader) error {
	for lines := bufio.NewReader(stream); ; {
		line, _, err := lines.ReadLine()
		switch {
		case bytes.HasPrefix(line, []byte("data:")), errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}
