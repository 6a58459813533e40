package exact

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestExactShowsWhatCannotBeSeen(t *testing.T) {
	got, err := JSON([]byte("{\"k\u200b\":[1.50,\"é 字\u00a0\u202e\u009b\x7f\u3164\ufe0f\U000e0041\\n\\u001b[2K\"]}"))
	want := "{\n  \"k\\u200b\": [\n    1.50,\n    " + `"é 字\u00a0\u202e\u009b\u007f\u3164\ufe0f\udb40\udc41\n\u001b[2K"` + "\n  ]\n}"
	if err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
	if got, err := JSON([]byte(`{"a":1,"a":2}`)); err == nil {
		t.Errorf("a value with two meanings gave %s", got)
	}
}

func TestQuotedKeepsEveryCharacterAndIsPrintedAsItIs(t *testing.T) {
	var all strings.Builder
	for r := range rune(unicode.MaxRune + 1) {
		if utf8.ValidRune(r) {
			all.WriteRune(r)
		}
	}
	var back string
	shown := Quoted(all.String())
	if err := json.Unmarshal([]byte(shown), &back); err != nil || back != all.String() || strings.ContainsFunc(shown, func(r rune) bool { return !unicode.IsPrint(r) }) {
		t.Errorf("it reads as something else, or a terminal would obey it: %v", err)
	}
}
