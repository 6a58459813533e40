package meaning

import (
	"encoding/json"
	"strings"

	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/contracts"
)

// fields is a payload before it is checked. Those who write one for task.submit
// know concepts as nodes and as knowledge items, and their names for a field hold too.
type fields map[string]json.RawMessage

func fieldsOf(payload json.RawMessage) (f fields) {
	var text string
	if json.Unmarshal(payload, &f) != nil && json.Unmarshal(payload, &text) == nil {
		return fields{"text": payload}
	}
	if f == nil {
		return fields{}
	}
	return f
}

// also takes other names for a field that is absent.
func (f fields) also(field, others string) fields {
	for other := range strings.FieldsSeq(others) {
		if value, given := f[other]; given && f[field] == nil {
			f[field] = value
			delete(f, other)
		}
	}
	return f
}

func (f fields) named() fields { return f.also("name", "key node concept term node_id conflict_id id") }

// read checks a payload as its operation would, and shows a right one if it is not.
func read[In any](op contracts.Op[In, contracts.OneResult], f fields, example string) (*In, error) {
	in, err := op.Decode(writes.Encode(f))
	if err != nil {
		return nil, refuse("%s. A payload is such as %s", detail(err), example)
	}
	return any(in).(*In), nil
}

// changesIn takes a batch, its list of changes, or one change by itself.
func changesIn(payload json.RawMessage) (*contracts.ApplyConcepts, error) {
	f := fieldsOf(payload).also("changes", "nodes operations items")
	var changes []json.RawMessage
	switch {
	case json.Unmarshal(payload, &changes) == nil && changes != nil:
	case f["changes"] == nil:
		changes, f = []json.RawMessage{payload}, fields{}
	case json.Unmarshal(f["changes"], &changes) != nil:
		return nil, refuse(`changes is not a list: give one such as [{"text": "revenue is price times quantity"}]`)
	}
	for i := range changes {
		changes[i] = writes.Encode(fieldsOf(changes[i]).named().also("text", "opinion").also("means", "definition formula").also("action", "op"))
	}
	f["changes"] = writes.Encode(changes)
	return read(contracts.ConceptApply, f, `{"text": "revenue is price times quantity"} or {"changes": [{"action": "approve", "name": "revenue"}]}`)
}
