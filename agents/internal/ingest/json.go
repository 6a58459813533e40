package ingest

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/agents/internal/lazy"
	"github.com/moot/moot/internal/tabular"
)

var jsonStart = lazy.Regexp(`^\x{feff}?\s*((//|#|\x60{3}).*\s+)*(\{\s*("|\})|\[\s*(\{|\]\s*$|\[\s*["\d]|"[^"]*"\s*[,\]]|[\d.]+\s*,[^\n]*\]\s*(\n|$)))`)

const maxDepth = 16

// jsonRows turns objects into rows. A key of a nested object is named such as address.city.
type jsonRows struct {
	*reading
	in      *jsontext.Decoder
	keys    map[string]int
	names   []string
	path    []byte
	lists   bool
	counted bool // objects share a line, so each is numbered as if it had its own
}

func (r *reading) scanJSON(ctx context.Context, file io.Reader) error {
	text, encoding, err := tabular.Text(file, r.how.Encoding)
	if err != nil {
		return err
	}
	buffered := bufio.NewReader(text)
	if mark, _, err := buffered.ReadRune(); err == nil && mark != '\ufeff' {
		_ = buffered.UnreadRune() // it was just read
	}
	lines := &lineCounter{in: &looseJSON{in: buffered}}
	j := &jsonRows{reading: r, keys: map[string]int{}, in: jsontext.NewDecoder(lines, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	r.named, r.comma, r.Options.Encoding = true, true, encoding
	for err == nil {
		var token jsontext.Token
		token, err = j.in.ReadToken()
		switch line := lines.lineAt(j.in.InputOffset()); {
		case err != nil:
		case token.Kind() == '{':
			if n := len(r.lines); n > 0 && r.lines[n-1] >= uint32(line) {
				line, j.counted = int(r.lines[n-1])+1, true
			}
			if err = r.addRow(ctx, line); err == nil {
				j.path = j.path[:0]
				err = j.object(0)
			}
		case token.Kind() != ']' && (token.Kind() != '[' || j.in.StackDepth() > 1):
			return refuse(`line %d has a JSON value that is not an object: write each row as one, such as {"name": "Ann"}`, line)
		}
	}
	if _, refused := errors.AsType[*Refusal](err); refused {
		return err
	} else if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return refuse("line %d is not valid JSON, or is cut short: mend or remove it", lines.lineAt(min(bad.ByteOffset, lines.read-1)))
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	return j.finish()
}

func (j *jsonRows) object(depth int) error {
	prefix := len(j.path)
	for j.in.PeekKind() != '}' {
		key, err := j.in.ReadValue()
		if err != nil {
			return err
		}
		if j.path = append(j.path[:prefix], unquote(key)...); j.in.PeekKind() == '{' && depth < maxDepth {
			if _, err = j.in.ReadToken(); err == nil {
				j.path = append(j.path, '.')
				err = j.object(depth + 1)
			}
		} else {
			err = j.cell()
		}
		if err != nil {
			return err
		}
	}
	_, err := j.in.ReadToken()
	return err
}

// unquote takes a string that the decoder has checked. Bytes that are not UTF-8 are read as Windows-1252.
func unquote(quoted []byte) []byte {
	if quoted = tabular.Mend(quoted); bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // half a surrogate pair becomes U+FFFD
	return text
}

func (j *jsonRows) cell() error {
	value, err := j.in.ReadValue()
	if err != nil {
		return err
	}
	if len(value) > tabular.MaxRowBytes {
		return refuse("a value in the object on line %d is longer than %d MiB: write each row as an object on a line of its own", j.lines[len(j.lines)-1], tabular.MaxRowBytes>>20)
	}
	at, known := j.keys[string(j.path)]
	if !known {
		at = len(j.names)
		j.names = append(j.names, string(j.path))
		j.keys[j.names[at]] = at
		if err := j.open(at); err != nil {
			return err
		}
		j.columns[at].name = j.names[at]
	}
	switch value.Kind() {
	case 'n':
		return nil
	case '"':
		return j.put(at, strings.TrimSpace(string(unquote(value))), false)
	case '[', '{':
		j.lists, value = true, jsontext.Value(tabular.Mend(value)).Clone()
		_ = value.Compact() // it stays as written if it cannot be made shorter
	}
	return j.put(at, string(value), value.Kind() == '0')
}

func (j *jsonRows) finish() error {
	for at, c := range j.columns {
		// null in place of an object is no column of its own.
		for _, name := range j.names {
			if len(c.texts) == 1 && strings.HasPrefix(name, c.name+".") {
				j.columns[at] = nil
			}
		}
		if len(j.lines) == 1 && len(c.texts) > 1 && strings.HasPrefix(c.texts[1], `[{"`) {
			return refuse(`the file is one JSON object with its rows inside: give the list alone, as "jq -c '.KEY[]'" does`)
		}
	}
	j.note("", "read as JSON in %s, with a row for each object", j.Options.Encoding)
	if j.counted {
		j.note("", "objects share a line, so each is numbered as if it had a line of its own")
	}
	if j.lists {
		j.note("", "a list stays in one cell, as JSON text")
	}
	return nil
}
