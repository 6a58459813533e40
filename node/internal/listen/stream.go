package listen

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"
	"weak"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/waiting"
)

const (
	pieceBytes     = 16 << 10
	keepAliveEvery = 2 * time.Second
)

// stream is one listener. It has no goroutine: all happens in Read.
type stream struct {
	hub        *Hub
	command    fsm.Command
	quietLimit time.Duration
	ctx        context.Context
	cancel     context.CancelFunc
	unhook     func() bool

	mu     sync.Mutex
	ticket *waiting.Ticket // nil once closed
	after  contracts.EventCursor
	told   contracts.EventCursor // the last id that was sent
	unsent []byte
	large  largeEvent
	over   bool

	opened, lastEvent, lastSent time.Time
}

// largeEvent is one that is longer than a piece, and partly sent. Between two
// reads the collector may take its text, which is then made again.
type largeEvent struct {
	seq  uint64 // zero if there is none
	text weak.Pointer[[]byte]
	sent int
}

func (s *stream) start(authorizedAt uint64) error {
	ctx, stop := context.WithTimeout(s.ctx, patience)
	defer stop()
	for applied := s.hub.State.Applied(); applied < authorizedAt; applied = s.hub.State.Applied() {
		if s.ticket.Wait(ctx, []waiting.Key{anyCommit}, applied) != nil {
			return s.explain(contracts.ErrNoQuorum.Errorf(`this node is behind the leader: call another, or see "moot status"`))
		}
	}
	feed, refused := s.hub.State.Follow(s.command, s.after, 0, s.hub.Clock().UnixMicro())
	if refused != nil {
		return refused
	}
	if !s.ticket.Sit(feed.WaitOn[len(feed.WaitOn)-1]) {
		return contracts.ErrOverloaded.Errorf("this account has its share of the node's listeners: close some, or call another node")
	}
	now := time.Now()
	s.opened, s.lastEvent, s.lastSent, s.told = now, now, now, s.after
	if s.after == contracts.AfterNow {
		s.after = contracts.AfterSeq(feed.Position)
		s.unsent = s.keepAlive()
	}
	return nil
}

// Read gives [io.EOF] only when the stream's wait has passed without an event,
// which the comment "quiet" tells from a connection that a proxy has ended.
func (s *stream) Read(into []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		if err := s.explain(nil); err != nil {
			return 0, err
		}
		switch {
		case len(s.unsent) > 0:
			n := copy(into, s.unsent)
			if s.unsent, s.lastSent = s.unsent[n:], time.Now(); len(s.unsent) == 0 {
				s.unsent = nil
			}
			return n, nil
		case s.large.seq != 0:
			return s.readLarge(into)
		case s.over:
			return 0, io.EOF
		}
		if err := s.refill(); err != nil {
			return 0, err
		}
	}
}

// explain gives the end of the node or of the caller, if it has come, or else err.
func (s *stream) explain(err error) error {
	switch {
	case s.hub.Open.Err() != nil:
		return contracts.ErrNoQuorum.Errorf("this node is stopping: call another")
	case s.ctx.Err() != nil:
		return s.ctx.Err()
	}
	return err
}

// refill finds something to send, or waits until there may be something.
func (s *stream) refill() error {
	if s.cutOff() {
		return contracts.ErrNoQuorum.Errorf(`this node has not been level with a leader for %v: call another, or see "moot status"`, patience)
	}
	feed, text, err := s.look(s.after)
	if err != nil {
		return err
	}
	s.after = contracts.AfterSeq(feed.Position)
	if n := len(feed.Items); n > 0 {
		last := feed.Items[n-1].Seq
		s.told, s.lastEvent = contracts.AfterSeq(last), time.Now()
		if n == 1 && len(*text) > pieceBytes {
			s.large = largeEvent{seq: last, text: weak.Make(text)}
		} else {
			s.unsent = *text
		}
		return nil
	}
	limit := keepAliveEvery - time.Since(s.lastSent)
	if limit <= 0 {
		s.unsent = s.keepAlive()
		return nil
	}
	if feed.Next != "" {
		return nil
	}
	if s.quietLimit > 0 {
		if limit = min(limit, s.quietLimit-time.Since(s.lastEvent)); limit <= 0 {
			s.unsent, s.over = append(s.keepAlive(), ": quiet\n\n"...), true
			return nil
		}
	}
	s.await(feed, limit)
	return nil
}

func (s *stream) await(feed fsm.Feed, limit time.Duration) {
	ctx, stop := context.WithTimeout(s.ctx, limit)
	defer stop()
	rested := time.After(time.Duration(s.hub.Len()-1) * restEach)
	if s.ticket.Wait(ctx, feed.WaitOn, feed.Applied) != nil {
		s.ticket.Rise()
		return
	}
	select {
	case <-rested:
	case <-ctx.Done():
	}
}

func (s *stream) cutOff() bool {
	at := s.hub.CaughtUpAt()
	return time.Since(s.opened) > patience && (at == nil || time.Since(*at) > patience)
}

// keepAlive also moves the listener's id past the events that its filter left
// out, or it would one day resume from a place that is compacted.
func (s *stream) keepAlive() []byte {
	if s.told == s.after {
		return []byte(": keep-alive\n\n")
	}
	s.told = s.after
	return fmt.Appendf(nil, ": keep-alive\nid: %s\n\n", s.after)
}

// look reads one piece of events. They have no event field, which would hide
// them from an EventSource's onmessage.
func (s *stream) look(after contracts.EventCursor) (fsm.Feed, *[]byte, error) {
	select {
	case s.hub.turns <- struct{}{}:
		defer func() { <-s.hub.turns }()
	case <-s.ctx.Done():
		return fsm.Feed{}, nil, s.explain(nil)
	}
	feed, refused := s.hub.State.Follow(s.command, after, pieceBytes, s.hub.Clock().UnixMicro())
	if refused != nil {
		return feed, nil, refused
	}
	var text []byte
	for i := range feed.Items {
		data, err := contracts.EncodeOutput(&feed.Items[i])
		if err != nil {
			return feed, nil, err
		}
		text = fmt.Appendf(text, "id: %d\ndata: %s\n\n", feed.Items[i].Seq, data)
	}
	return feed, &text, nil
}

func (s *stream) readLarge(into []byte) (int, error) {
	text := s.large.text.Value()
	if text == nil {
		feed, again, err := s.look(contracts.AfterSeq(s.large.seq - 1))
		if err != nil {
			return 0, err
		}
		if len(feed.Items) != 1 || feed.Items[0].Seq != s.large.seq {
			return 0, contracts.ErrNoQuorum.Errorf("the caller's access changed in the middle of an event: listen again")
		}
		text, s.large.text = again, weak.Make(again)
	}
	n := copy(into, (*text)[s.large.sent:])
	if s.large.sent, s.lastSent = s.large.sent+n, time.Now(); s.large.sent == len(*text) {
		s.large = largeEvent{}
	}
	return n, nil
}

// Close may be called during a Read, which it ends.
func (s *stream) Close() error {
	s.unhook()
	s.cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ticket != nil {
		s.ticket.Leave()
		s.ticket = nil
	}
	return nil
}
