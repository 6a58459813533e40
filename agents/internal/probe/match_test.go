package probe

import (
	"encoding/json"
	"testing"
)

func TestAnAnswerIsComparedAsAPersonWould(t *testing.T) {
	for _, c := range []struct {
		rows, expected string
		same           bool
	}{
		{`[[42]]`, `42`, true}, {`[[42]]`, `"42"`, true}, {`[[42.4]]`, `42`, false}, {`[[42]]`, `42.00`, true},
		{`[[3.14159]]`, `3.14`, true}, {`[[3.146]]`, `3.14`, false}, {`[[1234.5]]`, `"$1,234.50"`, true}, {`[[1]]`, `1e999999999`, false},
		{`[["007"]]`, `7`, false}, {`[["7"]]`, `7`, true}, {`[["Oslo",27]]`, `" oslo"`, true}, {`[[true]]`, `"Yes"`, true},
		{`[["a"],["b"]]`, `"a"`, false}, {`[["a"],["b"]]`, `["b","a"]`, true}, {`[["a"],["b"]]`, `["a","a"]`, false},
		{`[[1,9]]`, `[1,9]`, true}, {`[[1,9]]`, `[9,1]`, false}, {`[[1,2],[1,3]]`, `[1,2]`, true},
		{`[["a",1],["b",2]]`, `[["b",2],["a",1]]`, true}, {`[["a",1],["b",2]]`, `[["b",1],["a",2]]`, false},
		{`[]`, `[]`, true}, {`[[1]]`, `[]`, false}, {`[[null]]`, `[null]`, true}, {`[[1]]`, `[null]`, false},
	} {
		var reply Reply
		if err := json.Unmarshal([]byte(c.rows), &reply.Rows); err != nil {
			t.Fatal(err)
		}
		if got := reply.Gives([]byte(c.expected)); got != c.same {
			t.Errorf("%s gives %s: %v", c.rows, c.expected, got)
		}
	}
}
