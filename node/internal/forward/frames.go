// Package forward carries calls from the node that took them to the leader,
// many at once over one connection. The leader answers every request once,
// also one that was canceled, so that the sender learns of grants that it can
// no longer deliver. The package makes no compatibility promise.
package forward

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"
)

// MaxAnswerBytes bounds the outputs of one response.
const MaxAnswerBytes = 48 << 20

const (
	maxFrameBytes = MaxAnswerBytes + 16<<20
	maxCalls      = 1 << 12
)

// Request is a run of reads, or of writes, to be done in order.
type Request struct {
	Term  uint64        // only the leader of this term may run it, so a request that was stuck on the way never runs late
	Write bool          // all of its calls are writes, or none
	Wait  time.Duration // only for a single call
	Calls []Call
}

// Call is one encoded command, and what the leader must know without decoding it.
type Call struct {
	Command []byte
	Blocks  bool // a write that may find nothing to do
	Grows   bool // a write that is refused when the disk is low
}

// Status says what became of a request as a whole.
type Status uint8

// The statuses.
const (
	Done    Status = iota
	NotDone        // the node did not lead, or the request never left
	Unknown        // some of its writes may happen
)

// Response answers a request. If it is Done it has an outcome for each call.
type Response struct {
	Status   Status
	Outcomes []Outcome
}

// Outcome is one call's output or problem, as JSON.
type Outcome struct {
	Body    []byte
	Failed  bool
	Blocked bool // waiting might give a better answer
	Granted bool // it holds leases
}

// A frame is its length (4 bytes), its kind, a request's id (8 bytes) and a body.
const (
	kindRequest byte = iota + 1
	kindResponse
	kindCancel
)

const headerBytes = 4 + 1 + 8

var errMalformed = errors.New("malformed forwarding frame")

func startFrame(kind byte, id uint64, size int) []byte {
	frame := make([]byte, headerBytes, headerBytes+size)
	frame[4] = kind
	binary.BigEndian.PutUint64(frame[5:], id)
	return frame
}

func endFrame(frame []byte) []byte {
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-headerBytes))
	return frame
}

func readFrame(r *bufio.Reader) (kind byte, id uint64, body []byte, err error) {
	header, err := r.Peek(headerBytes)
	if err != nil {
		return 0, 0, nil, err
	}
	size := binary.BigEndian.Uint32(header)
	if size > maxFrameBytes {
		return 0, 0, nil, fmt.Errorf("%w: %d bytes", errMalformed, size)
	}
	kind, id, body = header[4], binary.BigEndian.Uint64(header[5:]), make([]byte, size)
	if _, err = r.Discard(headerBytes); err == nil {
		_, err = io.ReadFull(r, body)
	}
	return kind, id, body, err
}

func encodeRequest(id uint64, req Request) []byte {
	size := 32
	for _, call := range req.Calls {
		size += len(call.Command) + 6
	}
	frame := startFrame(kindRequest, id, size)
	for _, n := range []uint64{req.Term, flags(req.Write), uint64(req.Wait), uint64(len(req.Calls))} {
		frame = binary.AppendUvarint(frame, n)
	}
	for _, call := range req.Calls {
		frame = appendItem(frame, flags(call.Blocks, call.Grows), call.Command)
	}
	return endFrame(frame)
}

func decodeRequest(body []byte) (Request, error) {
	r := reader{rest: body}
	req := Request{Term: r.number(), Write: r.number()&1 != 0, Wait: time.Duration(r.number())}
	req.Calls = make([]Call, r.count())
	for i := range req.Calls {
		set, command := r.item()
		req.Calls[i] = Call{Command: command, Blocks: set&1 != 0, Grows: set&2 != 0}
	}
	return req, r.err
}

func encodeResponse(id uint64, resp Response) []byte {
	size := 16
	for _, outcome := range resp.Outcomes {
		size += len(outcome.Body) + 6
	}
	frame := startFrame(kindResponse, id, size)
	frame = binary.AppendUvarint(frame, uint64(resp.Status))
	frame = binary.AppendUvarint(frame, uint64(len(resp.Outcomes)))
	for _, outcome := range resp.Outcomes {
		frame = appendItem(frame, flags(outcome.Failed, outcome.Blocked, outcome.Granted), outcome.Body)
	}
	return endFrame(frame)
}

func decodeResponse(body []byte) (Response, error) {
	r := reader{rest: body}
	resp := Response{Status: Status(min(r.number(), uint64(Unknown)))}
	resp.Outcomes = make([]Outcome, r.count())
	for i := range resp.Outcomes {
		set, text := r.item()
		resp.Outcomes[i] = Outcome{Body: text, Failed: set&1 != 0, Blocked: set&2 != 0, Granted: set&4 != 0}
	}
	return resp, r.err
}

func flags(bits ...bool) (set uint64) {
	for i, bit := range bits {
		if bit {
			set |= 1 << i
		}
	}
	return set
}

func appendItem(frame []byte, set uint64, data []byte) []byte {
	frame = binary.AppendUvarint(binary.AppendUvarint(frame, set), uint64(len(data)))
	return append(frame, data...)
}

// reader leaves alone what follows the fields that it knows, where a later
// release may add more.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.rest, r.err = nil, errMalformed
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) bounded(most int) int {
	n := r.number()
	if n > uint64(min(most, len(r.rest))) {
		r.rest, r.err = nil, errMalformed
		return 0
	}
	return int(n)
}

func (r *reader) count() int { return r.bounded(maxCalls) }

func (r *reader) item() (set uint64, data []byte) {
	set = r.number()
	size := r.bounded(maxFrameBytes)
	data, r.rest = r.rest[:size:size], r.rest[size:]
	return set, data
}
