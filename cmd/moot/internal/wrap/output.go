package wrap

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/contracts"
)

const (
	maxOutputBytes = 4 * contracts.MaxPayloadBytes // indented JSON shrinks
	maxTailBytes   = 2 << 10
)

// capture keeps a program's output, up to a bound.
type capture struct {
	data       []byte
	overflowed bool
	full       chan struct{}
}

func newCapture() *capture { return &capture{full: make(chan struct{})} }

func (c *capture) Write(p []byte) (int, error) {
	switch {
	case c.overflowed:
	case len(c.data)+len(p) > maxOutputBytes:
		c.overflowed = true
		close(c.full)
	default:
		c.data = append(c.data, p...)
	}
	return len(p), nil
}

// tail keeps the end of what passes through it.
type tail struct {
	copyTo io.Writer
	data   []byte
}

func (t *tail) Write(p []byte) (int, error) {
	_, _ = t.copyTo.Write(p) // a closed log must not fail the task
	t.data = append(t.data, p...)
	t.data = t.data[max(0, len(t.data)-maxTailBytes):]
	return len(p), nil
}

func (t *tail) text() string { return strings.TrimSpace(strings.ToValidUTF8(string(t.data), "")) }

// resultOf reads a program's output: a result envelope, other JSON, or text.
func resultOf(output []byte) (agents.Result, error) {
	output = bytes.TrimPrefix(output, []byte("\ufeff"))
	value := bytes.TrimSpace(output)
	var keys struct {
		Status  json.RawMessage `json:"result_status"`
		Payload json.RawMessage `json:"result_payload"`
	}
	switch {
	case len(value) == 0:
		return agents.Result{}, nil
	case !utf8.Valid(output):
		return agents.Result{}, agents.Permanent(errors.New("the output is not UTF-8: print text or JSON, and encode other data, for example with base64"))
	case !jsontext.Value(value).IsValid():
		text, ended := strings.CutSuffix(string(output), "\n")
		if ended {
			text = strings.TrimSuffix(text, "\r")
		}
		return agents.Result{Payload: text}, nil
	case value[0] == '{' && json.Unmarshal(value, &keys) == nil && (keys.Status != nil || keys.Payload != nil):
		return envelopeOf(value)
	}
	return agents.Result{Payload: json.RawMessage(value)}, nil
}

func envelopeOf(object []byte) (agents.Result, error) {
	// With any fence it is the input of task.complete, whose checks name what is wrong.
	in, err := contracts.TaskComplete.Decode(append([]byte(`{"fence":1,`), object[1:]...))
	done, ok := in.(*contracts.CompleteTask)
	switch {
	case !ok:
		return agents.Result{}, agents.Permanent(fmt.Errorf("the output is not a valid result envelope: %w", err))
	case done.Retry:
		return agents.Result{}, errors.New(cmp.Or(done.Reason, "the program asked for a retry"))
	}
	result := agents.Result{Status: done.ResultStatus, Notes: done.UserNotesList, FailedUnits: done.FailedUnitsList, Reason: done.Reason}
	if done.ResultPayload != nil {
		result.Payload = done.ResultPayload
	}
	for _, item := range done.EvidenceList {
		result.Evidence = append(result.Evidence, item)
	}
	return result, nil
}
