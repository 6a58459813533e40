package forward

import (
	"bufio"
	"context"
	"net"
	"sync/atomic"
	"time"
)

// writeTimeout ends a connection whose other side has stopped reading.
const writeTimeout = 10 * time.Second

// wire is a connection with one writer, which sends together the frames that
// came while it was busy.
type wire struct {
	conn   net.Conn
	in     *bufio.Reader
	frames chan []byte
	unsent atomic.Int64    // bytes of the frames that were given to send
	ctx    context.Context // ends with the connection
	end    context.CancelFunc
}

func newWire(ctx context.Context, conn net.Conn) *wire {
	w := &wire{conn: conn, in: bufio.NewReaderSize(conn, 32<<10), frames: make(chan []byte, 256)}
	w.ctx, w.end = context.WithCancel(ctx)
	return w
}

// send reports whether the frame was queued.
func (w *wire) send(ctx context.Context, frame []byte) bool {
	if w.ctx.Err() != nil {
		return false
	}
	w.unsent.Add(int64(len(frame)))
	select {
	case w.frames <- frame:
		return true
	case <-ctx.Done():
	case <-w.ctx.Done():
	}
	w.unsent.Add(-int64(len(frame)))
	return false
}

// write runs until the wire ends, and closes the connection.
func (w *wire) write() {
	defer w.conn.Close()
	defer w.end()
	// A write that is stuck must not hold up the end.
	defer context.AfterFunc(w.ctx, func() { _ = w.conn.Close() })()
	out := bufio.NewWriterSize(w.conn, 32<<10)
	for {
		select {
		case <-w.ctx.Done():
			return
		case frame := <-w.frames:
			if w.conn.SetWriteDeadline(time.Now().Add(writeTimeout)) != nil {
				return
			}
			if _, err := out.Write(frame); err != nil || len(w.frames) == 0 && out.Flush() != nil {
				return
			}
			w.unsent.Add(-int64(len(frame)))
		}
	}
}
