package schemas

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/moot/moot/fsm"
)

// keptBytes bounds the compiled schemas that a judge keeps.
const keptBytes = 64 << 20

// Judge answers the state machine's questions. It is safe for concurrent use.
type Judge struct {
	load func(domain, basis string) (json.RawMessage, error)
	// seats bounds the checks that run at once, and so their memory.
	seats chan struct{}

	mu    sync.Mutex
	kept  map[address]*entry
	size  int
	clock uint64
}

// address has the domain, so that no domain waits for another's turn.
type address struct{ domain, basis string }

type entry struct {
	turn   chan struct{} // guards schema
	schema *schema
	size   int
	used   uint64
}

// NewJudge gives a judge that gets the text of a declared schema from load.
func NewJudge(load func(domain, basis string) (json.RawMessage, error)) *Judge {
	return &Judge{load: load, seats: make(chan struct{}, max(2, runtime.GOMAXPROCS(0))), kept: map[address]*entry{}}
}

// Answer gives the verdict on a question. It fails if ctx ends before the check
// begins, or if the schema cannot be read.
func (j *Judge) Answer(ctx context.Context, domain string, q *fsm.Question) (verdict fsm.Verdict, err error) {
	at := address{domain, q.Basis}
	e := j.entry(at)
	for _, place := range [...]chan struct{}{e.turn, j.seats} {
		select {
		case place <- struct{}{}:
			defer func() { <-place }()
		case <-ctx.Done():
			return verdict, ctx.Err()
		}
	}
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the check of a schema panicked: %v", p)
		}
	}()

	verdict.Basis = q.Basis
	if q.Schemas != nil {
		for _, declared := range q.Schemas {
			if _, err := compile(declared.Text); err != nil && verdict.Fault == "" {
				verdict.Fault = declared.Field + " " + err.Error()
			}
		}
		return verdict, nil
	}
	if e.schema == nil {
		text, err := j.load(domain, q.Basis)
		if err != nil {
			return verdict, err
		}
		if e.schema, err = compile(text); err != nil {
			return verdict, fmt.Errorf("the schema of %q %w", q.Contract, err)
		}
		j.weigh(at, e)
	}
	if fault := e.schema.check(q.Payload); fault != "" {
		verdict.Fault = fmt.Sprintf("%s does not pass version %d of the contract %q: %s", q.Field, q.Version, q.Contract, fault)
	}
	return verdict, nil
}

func (j *Judge) entry(at address) *entry {
	j.mu.Lock()
	defer j.mu.Unlock()
	e := j.kept[at]
	if e == nil {
		e = &entry{turn: make(chan struct{}, 1)}
		j.kept[at] = e
	}
	j.clock++
	e.used = j.clock
	return e
}

// weigh counts a schema that was just compiled, and drops those that have been
// unused for longest.
func (j *Judge) weigh(at address, e *entry) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.kept[at] != e {
		return
	}
	e.size = e.schema.size
	for j.size += e.size; j.size > keptBytes; {
		oldest := at
		for other, candidate := range j.kept {
			if j.kept[oldest] == nil || candidate.used < j.kept[oldest].used {
				oldest = other
			}
		}
		j.size -= j.kept[oldest].size
		delete(j.kept, oldest)
	}
}

// check says what is wrong with a payload, if anything. No payload is null.
func (s *schema) check(payload []byte) (fault string) {
	var value any
	if len(payload) > 0 {
		var err error
		if value, err = jsonschema.UnmarshalJSON(bytes.NewReader(payload)); err != nil {
			return "it is not JSON"
		}
	}
	if path, found := hugeNumber(value); found {
		slices.Reverse(path)
		return fmt.Sprintf("the number %s %s", place(pointerTo(path)), numberLimit)
	}
	s.meter.left = freeSteps + stepsPerByte*len(payload)
	defer func() {
		s.meter.key = nil
		if p := recover(); p == (exhausted{}) {
			fault = "it is too costly to check against that schema: send less at once, or declare a version with a simpler schema"
		} else if p != nil {
			panic(p)
		}
	}()
	tree, ok := errors.AsType[*jsonschema.ValidationError](s.root.Validate(value))
	if !ok {
		return ""
	}
	first := mostTelling(tree)
	b := describe(first)
	return fmt.Sprintf("%s it breaks the rule %q: %s", place(pointerTo(first.InstanceLocation)), b.rule, b.text)
}
