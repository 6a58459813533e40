package client

import (
	"bytes"
	"encoding/json"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/moot/moot/contracts"
)

// decodeReplies reads the answer to a batch. Its outputs share memory with data.
func decodeReplies(data []byte, calls int) ([]contracts.Reply, error) {
	if replies, ok := cutOutputs(data, calls); ok {
		return replies, nil
	}
	batch := contracts.BatchReplies{Results: make([]contracts.Reply, 0, calls)}
	err := jsonv2.Unmarshal(data, &batch, asWritten)
	return batch.Results, err
}

// cutOutputs is the short way for the usual answer, laid out as a node does it
// and without an error. It only finds where each output ends: whoever takes one
// parses it anyway, and parsing it here too took a third of a client's time.
func cutOutputs(data []byte, calls int) ([]contracts.Reply, bool) {
	replies := make([]contracts.Reply, calls)
	before := `{"results":[{"output":`
	for i := range replies {
		rest, ok := bytes.CutPrefix(data, []byte(before))
		size := objectSize(rest)
		if !ok || size == 0 {
			return nil, false
		}
		replies[i].Output = json.RawMessage(rest[:size:size])
		data, replies[i].WouldWait = bytes.CutPrefix(rest[size:], []byte(`,"would_wait":true`))
		before = `},{"output":`
	}
	return replies, string(bytes.TrimSpace(data)) == `}]}`
}

// objectSize gives the size of the JSON object that data starts with, or 0.
func objectSize(data []byte) int {
	if len(data) == 0 || data[0] != '{' {
		return 0
	}
	for depth, i := 0, 0; i < len(data); i++ {
		switch data[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		case '"':
			for escaped := true; escaped; {
				length := bytes.IndexByte(data[i+1:], '"')
				if length < 0 {
					return 0
				}
				i += 1 + length
				escaped = false
				for back := i - 1; data[back] == '\\'; back-- {
					escaped = !escaped
				}
			}
		}
	}
	return 0
}
