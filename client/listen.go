package client

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"math/rand/v2"
	"net"
	"time"

	"github.com/moot/moot/contracts"
)

// silenceLimit is several of a node's keep-alives. A connection can be dead
// though its node answers probes.
const silenceLimit = 10 * time.Second

// Listen gives the domain's events, each once and in order, as they happen. When
// its node stops, hangs, is cut off or drops it for reading slowly, it goes on
// where it was, at another node if there is one. Once it has begun, it keeps
// trying for as long as ctx lasts.
//
// An error is the last thing that it yields: that of ctx, a refusal such as
// [contracts.ErrCompacted], or that the client or its node in this process is
// closed. It ends without one only when the input's Wait passes with no event.
func (c *Client) Listen(ctx context.Context, in contracts.StreamEvents) iter.Seq2[contracts.Event, error] {
	return func(yield func(contracts.Event, error) bool) {
		l := listener{client: c, in: in, yield: yield}
		for pause := firstPause; ; pause = min(2*pause, maxPause) {
			before := l.in.After
			again, err := l.listen(ctx)
			if !again {
				if err != nil {
					yield(contracts.Event{}, err)
				}
				return
			}
			if l.in.After != before {
				pause = firstPause
			}
			select {
			case <-time.After(pause/2 + rand.N(pause/2)):
			case <-ctx.Done():
			}
		}
	}
}

// listener is one range over Listen. Its input's After moves with the events.
type listener struct {
	client *Client
	in     contracts.StreamEvents
	yield  func(contracts.Event, error) bool
	begun  bool
}

// listen follows one stream to its end, and says whether another is worth opening.
func (l *listener) listen(ctx context.Context) (again bool, err error) {
	streaming, stop := context.WithCancel(ctx)
	defer stop()
	stream, err := l.client.EventStream(streaming, l.in)
	switch {
	case err != nil && ctx.Err() != nil:
		return false, ctx.Err()
	case errors.Is(err, ErrClosed), errors.Is(err, net.ErrClosed):
		return false, err
	case err != nil:
		return l.begun && (errors.Is(err, contracts.ErrNoQuorum) || errors.Is(err, contracts.ErrOverloaded)), err
	}
	defer stream.Close()
	l.begun = true

	watched := &impatient{stream, time.AfterFunc(silenceLimit, stop)}
	defer watched.alarm.Stop()
	lines := bufio.NewScanner(watched)
	lines.Buffer(nil, 2*contracts.MaxInputBytes)
	var id contracts.EventCursor
	var data []byte
	for lines.Scan() && ctx.Err() == nil {
		switch name, value, _ := bytes.Cut(lines.Bytes(), []byte(": ")); {
		case string(name) == "id":
			id = contracts.EventCursor(value)
		case string(name) == "data":
			data = bytes.Clone(value)
		case string(lines.Bytes()) == ": quiet":
			return false, nil
		case len(lines.Bytes()) == 0 && id != "":
			if more, err := l.deliver(id, data); !more {
				return false, err
			}
			id, data = "", nil
		}
	}
	return ctx.Err() == nil, ctx.Err()
}

func (l *listener) deliver(id contracts.EventCursor, data []byte) (more bool, err error) {
	if l.in.After = id; data == nil {
		return true, nil
	}
	var event contracts.Event
	if err := contracts.DecodeOutput(data, &event); err != nil {
		return false, contracts.ErrInternal.Errorf("event %.20s cannot be read (%v): use a client of the swarm's release", id, err)
	}
	return l.yield(event, nil), nil
}

// impatient lets its alarm run only during a read: the time that the program
// takes for an event is no silence.
type impatient struct {
	io.Reader
	alarm *time.Timer
}

func (r *impatient) Read(into []byte) (int, error) {
	r.alarm.Reset(silenceLimit)
	defer r.alarm.Stop()
	return r.Reader.Read(into)
}
