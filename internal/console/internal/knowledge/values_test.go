package knowledge

import (
	"strings"
	"testing"
)

func TestGistReadsAsALine(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"db", `"eu-west"`, "eu-west"},
		{"db", `1.50`, "1.50"},
		{"db", `{}`, "{}"},
		{"db", `""`, `""`},
		{"db", `{"a":[1,2],"b":{"c":null},"d":"e"}`, "a: [1, 2], b: {c: null}, d: e"},
		{"db", `{"name":"gain","means":"a minus b"}`, "name: gain, means: a minus b"},
		{"meaning/orders/gain", `{"name":"gain","means":"a minus b"}`, "a minus b"},
		{"meaning/orders/gain", `[1]`, "1"},
		{"structure/table/orders", `{"table":"orders","columns":[{"name":"a"},{"name":"b"}]}`, "the columns a, b"},
		{"structure/join/a/b/c/d", `{"table":"a","column":"b","to_table":"c","to_column":"d"}`, "a.b refers to c.d"},
		{"structure/other", `{"table":"orders"}`, "table: orders"},
		{"db", `"` + strings.Repeat("é", 9000) + `"`, strings.Repeat("é", gistLength) + "…"},
	} {
		if got := gist(c.key, []byte(c.value)); got != c.want {
			t.Errorf("%.60s reads %q, not %q", c.value, got, c.want)
		}
	}
}

func TestTypedTakesJSONOrText(t *testing.T) {
	for text, want := range map[string]string{
		" eu-west\n": `"eu-west"`, "1.0": "1.0", `"1.0"`: `"1.0"`, `{"a": 1}`: `{"a": 1}`, "a <b>": `"a <b>"`,
		`{"a": 1`: "", `"open`: "", " ": "", "\xff": "",
	} {
		if got, err := typed(text); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%q is %s, %v", text, got, err)
		}
	}
}
