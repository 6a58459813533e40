package forward

import (
	"context"
	"net"
	"sync"
)

// maxRequests bounds the requests of one connection. It is above the number of
// calls that a node admits, so only a faulty peer meets it.
const maxRequests = 1 << 16

// A slow link holds about maxUnsent bytes of large answers at the leader.
const largeFrame, maxUnsent = 16 << 10, 64 << 20

// Handler is the leader's side.
type Handler interface {
	// Run does a request. When ctx ends it stops waiting, but still reports on
	// what it has proposed.
	Run(ctx context.Context, req Request) Response
	// Undelivered is told of a response that had no connection left to go on.
	Undelivered(req Request, resp Response)
}

// Serve answers the requests on conn until it or ctx ends, and waits for them.
func Serve(ctx context.Context, conn net.Conn, handler Handler) {
	w := newWire(ctx, conn)
	var running sync.WaitGroup
	defer running.Wait()
	defer w.end()
	running.Go(w.write)

	var mu sync.Mutex
	cancels := map[uint64]context.CancelFunc{}
	cancel := func(id uint64) {
		mu.Lock()
		defer mu.Unlock()
		if stop := cancels[id]; stop != nil {
			stop()
			delete(cancels, id)
		}
	}
	for {
		kind, id, body, err := readFrame(w.in)
		if err != nil {
			return
		}
		if kind == kindCancel {
			cancel(id)
		}
		if kind != kindRequest {
			continue
		}
		req, err := decodeRequest(body)
		if err != nil {
			return
		}
		call, stop := context.WithCancel(w.ctx)
		mu.Lock()
		cancels[id] = stop
		open := len(cancels)
		mu.Unlock()
		if open > maxRequests {
			return
		}
		running.Go(func() {
			defer cancel(id)
			resp := handler.Run(call, req)
			frame := encodeResponse(id, resp)
			if len(frame) > largeFrame && w.unsent.Load() > maxUnsent {
				// The sender asks again, and a write's key then brings the same answer.
				resp = Response{Status: Unknown}
				frame = encodeResponse(id, resp)
			}
			if !w.send(w.ctx, frame) {
				handler.Undelivered(req, resp)
			}
		})
	}
}
