package forward

import (
	"context"
	"net"
	"sync"
	"time"
)

// cancelGrace is how long a canceled request waits for the leader's last word.
const cancelGrace = time.Second

// Client sends requests to one leader. It connects when it has to.
type Client struct {
	ctx  context.Context
	dial func(context.Context) (net.Conn, error)

	dialing chan struct{} // held while current is looked at or replaced
	current *session
	running sync.WaitGroup
}

type session struct {
	*wire
	mu      sync.Mutex
	lastID  uint64
	pending map[uint64]chan Response
}

// NewClient makes a client that lasts as long as ctx. The caller must Wait.
func NewClient(ctx context.Context, dial func(context.Context) (net.Conn, error)) *Client {
	return &Client{ctx: ctx, dial: dial, dialing: make(chan struct{}, 1)}
}

// Wait returns when the client's context has ended, and its goroutines too.
func (c *Client) Wait() {
	<-c.ctx.Done()
	c.dialing <- struct{}{}
	<-c.dialing
	c.running.Wait()
}

// Do sends a request and waits for its response. When ctx ends it asks the
// leader to stop, and may still return a response that is Done.
func (c *Client) Do(ctx context.Context, req Request) Response {
	s := c.connect(ctx)
	if s == nil {
		return Response{Status: NotDone}
	}
	id, answer := s.expect()
	defer s.take(id)
	if !s.send(ctx, encodeRequest(id, req)) {
		return Response{Status: NotDone}
	}
	resp, ok := s.await(ctx, answer)
	if !ok {
		grace, stop := context.WithTimeout(s.ctx, cancelGrace)
		defer stop()
		s.send(grace, endFrame(startFrame(kindCancel, id, 0)))
		resp, ok = s.await(grace, answer)
	}
	if !ok || resp.Status == Done && len(resp.Outcomes) != len(req.Calls) {
		return Response{Status: Unknown}
	}
	return resp
}

func (c *Client) connect(ctx context.Context) *session {
	select {
	case c.dialing <- struct{}{}:
		defer func() { <-c.dialing }()
	case <-ctx.Done():
		return nil
	}
	if c.ctx.Err() != nil {
		return nil
	}
	if c.current != nil && c.current.ctx.Err() == nil {
		return c.current
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(c.ctx, stop)()
	conn, err := c.dial(ctx)
	if err != nil {
		return nil
	}
	c.current = &session{wire: newWire(c.ctx, conn), pending: map[uint64]chan Response{}}
	c.running.Go(c.current.write)
	c.running.Go(c.current.read)
	return c.current
}

func (s *session) expect() (uint64, chan Response) {
	answer := make(chan Response, 1)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	s.pending[s.lastID] = answer
	return s.lastID, answer
}

func (s *session) take(id uint64) chan Response {
	s.mu.Lock()
	defer s.mu.Unlock()
	answer := s.pending[id]
	delete(s.pending, id)
	return answer
}

func (s *session) await(ctx context.Context, answer chan Response) (Response, bool) {
	select {
	case resp := <-answer:
		return resp, true
	case <-ctx.Done():
	case <-s.ctx.Done():
	}
	select {
	case resp := <-answer:
		return resp, true
	default:
		return Response{}, false
	}
}

func (s *session) read() {
	defer s.end()
	for {
		kind, id, body, err := readFrame(s.in)
		if err != nil {
			return
		}
		if kind != kindResponse {
			continue
		}
		resp, err := decodeResponse(body)
		if err != nil {
			return
		}
		if answer := s.take(id); answer != nil {
			answer <- resp
		}
	}
}
