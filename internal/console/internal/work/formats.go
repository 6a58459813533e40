package work

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

const (
	gistLength = 90
	// shownLength is how much of a payload a page has. The rest is in the download.
	shownLength = 20_000
)

// plainFields are moot's own, and their values need no name.
var plainFields = []string{"request_type", "result_status", "event_type", "question"}

// gist gives the start of a payload on one line: an object as its fields, but for
// those that are empty or named. It reads no more than it shows.
func gist(payload json.RawMessage, without ...string) string {
	fields := json.NewDecoder(bytes.NewReader(payload))
	if open, err := fields.Token(); err != nil || open != json.Delim('{') {
		if isEmpty(payload) {
			return ""
		}
		return site.Clip(site.Text(payload), gistLength)
	}
	var line string
	for fields.More() && utf8.RuneCountInString(line) <= gistLength {
		token, err := fields.Token()
		var value json.RawMessage
		if err != nil || fields.Decode(&value) != nil {
			break
		}
		if name, _ := token.(string); !isEmpty(value) && !slices.Contains(without, name) {
			if line != "" {
				line += " · "
			}
			if !slices.Contains(plainFields, name) {
				line += name + ": "
			}
			line += site.Clip(site.Text(value), gistLength)
		}
	}
	return site.Clip(line, gistLength)
}

func isEmpty(value json.RawMessage) bool {
	return len(value) <= len("null") && slices.Contains([]string{"", "null", `""`, "[]", "{}"}, string(value))
}

// laidOut gives a payload as indented JSON, up to shownLength. No payload gives "".
func laidOut(payload json.RawMessage) string {
	switch {
	case len(payload) == 0 || string(payload) == "null":
		return ""
	case len(payload) > 4*shownLength: // indenting could multiply it
		return site.Clip(string(payload), shownLength)
	}
	return site.Clip(site.Exact(payload), shownLength)
}

// option gives an answer exactly, but a string without its quotes.
func option(value json.RawMessage) string {
	text := site.Exact(value)
	if inner, isString := strings.CutPrefix(text, `"`); isString && len(inner) > 1 {
		return strings.TrimSuffix(inner, `"`)
	}
	return text
}

// outcomeOf is a task's state, or for one that is done how it ended.
func outcomeOf(task contracts.Task) string {
	if task.State == contracts.TaskDone && task.Result != nil && task.Result.ResultStatus != contracts.ResultOK {
		return string(task.Result.ResultStatus)
	}
	return string(task.State)
}

// madeUp is the end of an id that no person chose.
var madeUp = regexp.MustCompile(`^[[:alnum:]_-]{12,}[0-9a-f]{4}([0-9a-f]{8})$`)

// shortID keeps the end of an id that moot made up, since those begin alike.
func shortID(id string) string {
	if found := madeUp.FindStringSubmatch(id); found != nil {
		return "…" + found[1]
	}
	return site.Clip(id, 32)
}
