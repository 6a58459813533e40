package forward

import (
	"bufio"
	"bytes"
	"context"
	"net"
	"reflect"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// echo answers each command with itself; a request that waits, once it is canceled.
type echo struct{ parked, lost chan struct{} }

func (e echo) Run(ctx context.Context, req Request) Response {
	if req.Wait > 0 {
		e.parked <- struct{}{}
		<-ctx.Done()
	}
	return Response{Outcomes: []Outcome{{Body: req.Calls[0].Command, Granted: true}}}
}

func (e echo) Undelivered(Request, Response) { e.lost <- struct{}{} }

func connected(t *testing.T) (*Client, echo, chan net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	handler, conns := echo{make(chan struct{}, 1), make(chan struct{}, 1)}, make(chan net.Conn, 8)
	var servers sync.WaitGroup
	servers.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conns <- conn
			servers.Go(func() { Serve(t.Context(), conn, handler) })
		}
	})
	client := NewClient(t.Context(), func(ctx context.Context) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", listener.Addr().String())
	})
	t.Cleanup(func() { listener.Close(); client.Wait(); servers.Wait() })
	return client, handler, conns
}

func ask(wait time.Duration, command ...byte) Request {
	return Request{Wait: wait, Calls: []Call{{Command: command}}}
}

func TestCallsShareAConnectionAndACanceledOneStillHearsOfItsGrant(t *testing.T) {
	client, handler, conns := connected(t)
	ctx, cancel := context.WithCancel(t.Context())
	slow := make(chan Response)
	go func() { slow <- client.Do(ctx, ask(time.Minute, 1)) }()
	<-handler.parked
	var callers sync.WaitGroup
	for i := range byte(200) {
		callers.Go(func() {
			if resp := client.Do(t.Context(), ask(0, i)); resp.Status != Done || resp.Outcomes[0].Body[0] != i {
				t.Errorf("call %d got %+v", i, resp)
			}
		})
	}
	callers.Wait()
	cancel()
	if resp := <-slow; resp.Status != Done || !resp.Outcomes[0].Granted || len(conns) != 1 {
		t.Errorf("got %+v over %d connections", resp, len(conns))
	}
}

func TestABrokenConnectionLeavesTheOutcomeUnknownAndIsReplaced(t *testing.T) {
	client, handler, conns := connected(t)
	slow := make(chan Response)
	go func() { slow <- client.Do(t.Context(), ask(time.Minute, 1)) }()
	<-handler.parked
	(<-conns).Close()
	if resp := <-slow; resp.Status != Unknown {
		t.Errorf("got %+v", resp)
	}
	<-handler.lost
	if resp := client.Do(t.Context(), ask(0, 2)); resp.Status != Done {
		t.Errorf("afterwards got %+v", resp)
	}
}

// answersMuch answers with 1 MiB, and says when it has.
type answersMuch struct{ ran chan struct{} }

func (a answersMuch) Run(context.Context, Request) Response {
	a.ran <- struct{}{}
	return Response{Outcomes: []Outcome{{Body: make([]byte, 1<<20)}}}
}

func (answersMuch) Undelivered(Request, Response) {}

func TestAnswersThatASlowLinkCannotTakeAreNotKept(t *testing.T) {
	const requests = 200
	near, far := net.Pipe()
	var running sync.WaitGroup
	defer running.Wait()
	defer near.Close()
	handler := answersMuch{make(chan struct{})}
	running.Go(func() { Serve(t.Context(), far, handler) })
	for id := range uint64(requests) {
		if _, err := near.Write(encodeRequest(id, ask(0, 1))); err != nil {
			t.Fatal(err)
		}
		<-handler.ran
	}
	kept, in := 0, bufio.NewReader(near)
	for range requests {
		_, _, body, err := readFrame(in)
		if err != nil {
			t.Fatal(err)
		}
		if len(body) > largeFrame {
			kept++
		}
	}
	if kept < maxUnsent>>20 || kept == requests {
		t.Errorf("%d of %d answers were kept", kept, requests)
	}
}

func FuzzFrames(f *testing.F) {
	f.Add(encodeRequest(1, Request{Term: 3, Write: true, Wait: time.Second, Calls: []Call{{Command: []byte("abc"), Grows: true}}}))
	f.Add(encodeResponse(2, Response{Outcomes: []Outcome{{Body: []byte("{}"), Blocked: true}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, id, body, err := readFrame(bufio.NewReader(bytes.NewReader(data)))
		if err != nil {
			return
		}
		if req, err := decodeRequest(body); err == nil {
			if again, err := decodeRequest(encodeRequest(id, req)[headerBytes:]); err != nil || !reflect.DeepEqual(req, again) {
				t.Fatalf("%+v came back as %+v, %v", req, again, err)
			}
		}
		if resp, err := decodeResponse(body); err == nil {
			if again, err := decodeResponse(encodeResponse(id, resp)[headerBytes:]); err != nil || !reflect.DeepEqual(resp, again) {
				t.Fatalf("%+v came back as %+v, %v", resp, again, err)
			}
		}
	})
}
