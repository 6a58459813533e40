package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"sync/atomic"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/moot/moot/contracts"
)

const (
	// How long a node that passes its probes may take, beyond a call's wait.
	answerLimit = 30 * time.Second
	// More than any one reply has, so that a wrong address cannot fill memory.
	maxReplyBytes   = 4 * contracts.MaxPageBytes
	maxProblemBytes = 64 << 10
)

var errTooSlow = errors.New("it took the request, and gave no answer in time")

// post makes one try at one node. It gives a reply for each call in body, or
// what kept the whole request from being answered.
func (r *remote) post(ctx context.Context, n *node, body []byte, calls int, wait time.Duration) ([]contracts.Reply, *setback) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	limit := time.AfterFunc(wait+max(answerLimit, r.patience), func() { abort(errTooSlow) })
	defer limit.Stop()

	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	req, err := http.NewRequestWithContext(httptrace.WithClientTrace(ctx, trace), http.MethodPost, n.batchURL, bytes.NewReader(body))
	if err != nil {
		return nil, misdirected(n, "cannot be called (%v): check the address", err)
	}
	req.Header = r.header

	open, answered := &request{abort}, false
	r.track(n, open)
	defer func() { n.untrack(open, answered) }()

	// A transport, unlike a client, follows no redirect.
	resp, err := r.transport.RoundTrip(req)
	if err != nil {
		return nil, broken(ctx, n, err, connected.Load())
	}
	defer resp.Body.Close()
	answered = true
	if resp.StatusCode != http.StatusOK {
		return nil, r.refusal(n, resp)
	}
	data, err := readAll(resp, int64(calls)*maxReplyBytes)
	if err != nil {
		return nil, broken(ctx, n, err, true)
	}
	replies, err := contracts.DecodeReplies(data)
	if err != nil || !complete(replies, calls) {
		back := misdirected(n, "does not answer as a moot node does: check the address")
		back.unsure = true
		return nil, back
	}
	r.reached.Store(true)
	return replies, nil
}

func complete(replies []contracts.Reply, calls int) bool {
	for _, reply := range replies {
		if len(reply.Output) == 0 && reply.Error == nil && !reply.WouldWait {
			return false
		}
	}
	return len(replies) == calls
}

func readAll(resp *http.Response, most int64) ([]byte, error) {
	if size := resp.ContentLength; size >= 0 && size <= min(most, maxReplyBytes) {
		data := make([]byte, size)
		_, err := io.ReadFull(resp.Body, data)
		return data, err
	}
	return io.ReadAll(io.LimitReader(resp.Body, most))
}

// broken explains a request that got no whole answer.
func broken(ctx context.Context, n *node, err error, connected bool) *setback {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return misdirected(n, `has a certificate that is not trusted (%v): give the CA that "moot ca" prints, and use a name that the certificate has`, err)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return misdirected(n, "does not speak TLS: check the scheme and the port")
	}
	back := &setback{node: n, kind: unreachable, unsure: connected}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		// The transport dials a second time only if it has written nothing.
		back.kind, back.unsure, err = absent, false, op.Err
	}
	if ctx.Err() != nil {
		back.kind, err = unreachable, context.Cause(ctx)
	}
	back.problem = contracts.ErrNoQuorum.Errorf("cannot reach %s (%v): check the address, and that the node runs", n.base, err)
	return back
}

// refusal explains a status other than 200, from a node or from a proxy.
func (r *remote) refusal(n *node, resp *http.Response) *setback {
	status := resp.StatusCode
	data, _ := readAll(resp, maxProblemBytes) // without it, the status has to do
	problem := new(contracts.Error)
	var back *setback
	switch {
	case status/100 == 3:
		return misdirected(n, "redirects to %q, and a token follows no redirect: give the node's own address", resp.Header.Get("Location"))
	case status == http.StatusRequestTimeout:
		back = &setback{node: n, kind: unreachable, problem: contracts.ErrNoQuorum.Errorf("the request reached %s too slowly: check the network", n.base)}
	case jsonv2.Unmarshal(data, problem) == nil && problem.Code != "" && problem.Status == status:
		r.reached.Store(true)
		back = classify(n, problem)
	case status == http.StatusTooManyRequests:
		back = classify(n, contracts.ErrOverloaded.Errorf("%s has too many requests: try again later", n.base))
	case status == http.StatusRequestEntityTooLarge:
		back = classify(n, contracts.ErrTooLarge.Errorf("a proxy at %s refuses a request of this size: raise its limit to 8 MiB", n.base))
	case status >= http.StatusInternalServerError:
		back = &setback{node: n, kind: unreachable, unsure: true,
			problem: contracts.ErrNoQuorum.Errorf("%s answers with HTTP status %d: check that the node behind it runs", n.base, status)}
	default:
		return misdirected(n, "answers with HTTP status %d, and not as a moot node does (%.100q): check the scheme and the port", status, bytes.TrimSpace(data))
	}
	if back.kind == overloaded {
		back.retryAfter = retryAfter(resp.Header.Get("Retry-After"))
	}
	return back
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}

func misdirected(n *node, format string, args ...any) *setback {
	return &setback{node: n, kind: misaddressed, problem: contracts.ErrInvalid.Errorf("%s %s", n.base, fmt.Sprintf(format, args...))}
}
