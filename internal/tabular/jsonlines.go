package tabular

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// detectFormat trusts the user, then a first line that is plainly JSON, then
// the extension.
func detectFormat(lines *lineReader, options Options) (Format, error) {
	switch {
	case options.Format == CSV || options.Format == JSONLines:
		return options.Format, nil
	case options.Format != "":
		return "", fmt.Errorf("there is no format %q: use %s or %s", options.Format, CSV, JSONLines)
	case options.Separator != 0 || options.HeaderLine != 0:
		return CSV, nil
	}
	sample := slices.DeleteFunc(slices.Clone(lines.ahead), line.blank)
	first := strings.TrimSpace(sample[0].text)
	valid := json.Valid([]byte(first))
	extension := strings.ToLower(filepath.Ext(options.Name))
	switch {
	case extension == ".jsonl" || extension == ".ndjson" || valid && first[0] == '{':
		return JSONLines, nil
	case extension == ".csv" || extension == ".tsv":
		return CSV, nil
	case valid && first[0] == '[' && len(sample) == 1:
		return "", lineErrorf(sample[0].number, "format", "the file is one JSON array: "+oneValueALine)
	case valid && first[0] == '"' && len(sample) > 1 && json.Valid([]byte(sample[1].text)):
		return "", lineErrorf(sample[0].number, "format", "it may be a JSON string or the header of one column: name the file .jsonl or .csv")
	case valid && first[0] != '"', extension == ".json", first[0] == '{', first == "[":
		return JSONLines, nil
	case slices.ContainsFunc(sample[:min(len(sample), 3)], isObject):
		return JSONLines, nil // under a comment or a code fence, which is then named as the bad line
	}
	return CSV, nil
}

const oneValueALine = `write each value on a line of its own, as "jq -c '.[]'" does for an array`

func isObject(l line) bool { return strings.HasPrefix(l.text, `{"`) && json.Valid([]byte(l.text)) }

func nextValue(lines *lineReader) (Row, error) {
	l, err := lines.next()
	for err == nil && l.blank() {
		l, err = lines.next()
	}
	if err != nil {
		return Row{}, err
	}
	var value bytes.Buffer
	// Files that were joined end to end have a byte order mark for each.
	if err := json.Compact(&value, []byte(strings.TrimPrefix(l.text, byteOrderMark))); err != nil {
		if text := strings.TrimSpace(l.text); text == "[" || text == "{" || text == "[{" {
			return Row{}, lineErrorf(l.number, "", "a JSON value goes on over several lines: "+oneValueALine)
		}
		return Row{}, lineErrorf(l.number, "", "it is not one JSON value (%v): mend or remove it", err)
	}
	return Row{Line: l.number, JSON: value.Bytes()}, nil
}
