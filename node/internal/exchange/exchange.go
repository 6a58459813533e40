// Package exchange carries the rare requests between nodes, such as joining:
// one question and one answer, in JSON, on a connection of their own. What it
// reads is bounded in size and time, as a stranger may be asking. The package
// makes no compatibility promise.
package exchange

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/moot/moot/contracts"
)

const (
	maxBytes      = 256 << 10
	maxAtOnce     = 64
	readTimeout   = 5 * time.Second
	answerTimeout = 30 * time.Second
)

// Kind declares a question Q with its answer A.
type Kind[Q, A any] string

type envelope[T any] struct {
	Kind    string           `json:"kind,omitempty"`
	Body    T                `json:"body"`
	Problem *contracts.Error `json:"problem,omitempty"`
}

// Ask puts the question, and closes conn. A refusal is a [*contracts.Error].
func (k Kind[Q, A]) Ask(ctx context.Context, conn net.Conn, question Q) (A, error) {
	defer conn.Close()
	ctx, stop := context.WithTimeout(ctx, answerTimeout)
	defer stop()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	var answer envelope[A]
	err := json.NewEncoder(conn).Encode(envelope[Q]{Kind: string(k), Body: question})
	if err == nil {
		err = json.NewDecoder(io.LimitReader(conn, maxBytes)).Decode(&answer)
	}
	switch {
	case err != nil:
		return answer.Body, fmt.Errorf("no answer from %s: %w", conn.RemoteAddr(), err)
	case answer.Problem != nil:
		return answer.Body, answer.Problem
	}
	return answer.Body, nil
}

// Desk answers the kinds of question that it was taught, before Serve.
type Desk map[string]func(context.Context, net.Conn, json.RawMessage) (json.RawMessage, error)

// Handle teaches desk to answer this kind.
func (k Kind[Q, A]) Handle(desk Desk, answer func(context.Context, net.Conn, Q) (A, error)) {
	desk[string(k)] = func(ctx context.Context, conn net.Conn, body json.RawMessage) (json.RawMessage, error) {
		var question Q
		if err := json.Unmarshal(body, &question); err != nil {
			return nil, contracts.ErrInvalid.Errorf("a malformed %s request: run the same release on both nodes", k)
		}
		out, err := answer(ctx, conn, question)
		if err != nil {
			return nil, err
		}
		return json.Marshal(out)
	}
}

// Serve answers until ctx ends. It closes listener, and waits for its answers.
func (d Desk) Serve(ctx context.Context, listener net.Listener) {
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	var running sync.WaitGroup
	defer running.Wait()
	slots := make(chan struct{}, maxAtOnce)
	for {
		slots <- struct{}{}
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		running.Go(func() {
			defer func() { <-slots }()
			d.answer(ctx, conn)
		})
	}
}

func (d Desk) answer(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	ctx, stop := context.WithTimeout(ctx, answerTimeout)
	defer stop()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	var question, answer envelope[json.RawMessage]
	if conn.SetReadDeadline(time.Now().Add(readTimeout)) != nil || json.NewDecoder(io.LimitReader(conn, maxBytes)).Decode(&question) != nil {
		return
	}
	var err error = contracts.ErrNotFound.Errorf("this node does not know the request %.40q: upgrade it", question.Kind)
	if handler, ok := d[question.Kind]; ok {
		answer.Body, err = handler(ctx, conn, question.Body)
	}
	answer.Problem = contracts.AsError(err)
	_ = json.NewEncoder(conn).Encode(answer) // the asker reports a lost answer
}
