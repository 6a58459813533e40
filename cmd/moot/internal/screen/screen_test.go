package screen

import (
	"encoding/json"
	"strings"
	"testing"
)

const hostile = "a\x1b[2J\r\u009b\u202e\x7f\tb"

func TestTextCannotMoveTheTerminal(t *testing.T) {
	var out strings.Builder
	s := &Screen{Out: &out, Err: &out}
	s.Line("%s", hostile+"\n\xff")
	s.Remark("%s", hostile)
	s.Table([][]string{{"名前", "X"}, {"é\n", ""}})
	want := `a\x1b[2J\r\u009b\u202e\x7f\tb\n\xff
a\x1b[2J\r\u009b\u202e\x7f\tb
名前  X
é\n   -
`
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", out.String(), want)
	}
}

func TestSafeJSONMeansTheSame(t *testing.T) {
	value, _ := json.Marshal(hostile)
	safe := SafeJSON(value)
	var back string
	if err := json.Unmarshal([]byte(safe), &back); err != nil || back != hostile || strings.ContainsFunc(safe, obeyed) {
		t.Errorf("%q reads as %q, %v", safe, back, err)
	}
}
