package mcp

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/api/internal/schema"
)

// arguments are a tool's input. Each value stays as it was written, for the
// operation to judge.
type arguments map[string]jsontext.Value

// encode leaves payloads as they are.
func encode[T any](value T) ([]byte, error) {
	return json.Marshal(value, jsontext.PreserveRawStrings(true), json.Deterministic(true))
}

// parseArguments refuses a field that the tool does not have, with the nearest that it has.
func parseArguments(t *tool, data []byte) (arguments, error) {
	var args arguments
	if len(data) > 0 {
		if err := json.Unmarshal(data, &args); err != nil {
			if _, clearer := t.op.Decode(data); clearer != nil {
				return nil, clearer
			}
			return nil, contracts.ErrInvalid.Errorf("the arguments cannot be read (%v): give a JSON object", err)
		}
	}
	var known []string
	for _, f := range slices.Concat(schema.FieldsOf(t.op.InputType()), schema.FieldsOf(t.more)) {
		known = append(known, f.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if !slices.Contains(known, name) {
			// The nearest in spelling is often not what a model meant, as with question for text.
			offered := slices.DeleteFunc(known, func(field string) bool { return slices.Contains(t.hidden, field) })
			slices.Sort(offered)
			offered = slices.Compact(offered)
			return nil, contracts.ErrInvalid.Errorf("unknown field %.200q: the nearest is %q, and the tool takes %s",
				name, contracts.Nearest(name, offered), strings.Join(offered, ", "))
		}
	}
	if args == nil {
		args = arguments{}
	}
	return args, nil
}

// has reports whether a field says anything. Some models fill in every field,
// with blanks where they have nothing to say.
func (a arguments) has(name string) bool {
	return !slices.Contains([]string{"", "null", `""`, "0", "false", "[]", "{}"}, string(a[name]))
}

// hasValue is has for a field of any JSON, in which 0 and false mean something.
func (a arguments) hasValue(name string) bool {
	return !slices.Contains([]string{"", "null", `""`}, string(a[name]))
}

// only gives some fields, for a call that goes on with something. It refuses
// the others but those to spare, which would silently do nothing.
func (a arguments) only(names []string, spare ...string) (arguments, error) {
	kept := arguments{}
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if slices.Contains(names, name) {
			kept[name] = a[name]
		} else if a.has(name) && !slices.Contains(spare, name) {
			return nil, contracts.ErrInvalid.Errorf("%s does not go with %s in this call: leave one of them out", name, names[0])
		}
	}
	return kept, nil
}

func (a arguments) text(name string) (text string) {
	_ = json.Unmarshal(a[name], &text) // the operation refuses what is no string
	return text
}

func (a arguments) setText(name, text string) {
	a[name], _ = jsontext.AppendQuote(nil, text) // it mends broken UTF-8, and says so
}

func (a arguments) fence() (fence uint64, _ error) {
	if a.has("fence") && json.Unmarshal(a["fence"], &fence) != nil {
		return 0, contracts.ErrInvalid.Errorf("fence is %.40s: give the number that came with the task or the lock", string(a["fence"]))
	}
	return fence, nil
}

// limit fills in a duration that is left out, and cuts one that is too long.
func (a arguments) limit(name string, usual, most time.Duration) (time.Duration, error) {
	d := contracts.Duration(usual)
	if a.hasValue(name) {
		if err := d.UnmarshalJSON(a[name]); err != nil {
			return 0, contracts.ErrInvalid.Errorf("%s: %v", name, err)
		}
	}
	d = min(d, contracts.Duration(most))
	a.setText(name, d.String())
	return time.Duration(d), nil
}

func (a arguments) limitWait(usual time.Duration) (time.Duration, error) {
	return a.limit("wait", usual, maxWait)
}
