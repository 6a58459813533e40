package schemas

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/moot/moot/fsm"
)

// list joins n copies of an item, in which %i counts from 0 and %n from 1.
func list(n int, item string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(strings.ReplaceAll(item, "%i", fmt.Sprint(i)), "%n", fmt.Sprint(i+1))
	}
	return strings.Join(items, ",")
}

func TestSchemasThatAreRefused(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a schema was fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(file, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{
		{`{"properties":{"a":{"type":"strng"}}}`, `not a valid JSON Schema at "/properties/a/type"`},
		{`{"required":"a"}`, `at "/required"`},
		{`{"$ref":"#/$defs/none"}`, `not found`},
		{`{"pattern":"(?=a)"}`, `RE2`},
		{`{"$ref":"` + server.URL + `"}`, `outside`},
		{`{"$ref":"file://` + filepath.ToSlash(file) + `"}`, `outside`},
		{`{"$ref":"other.json"}`, `"other.json", which is outside`},
		{`{"$id":"` + server.URL + `/a","items":{"$dynamicRef":"b#x"}}`, `outside`},
		{`{"$defs":{"un used/é%":{"$ref":"` + server.URL + `"}}}`, `outside`},
		{`{"$ref":"#/x","x":{"$ref":"` + server.URL + `"}}`, `outside`},
		{`{"$ref":"https://json-schema.org/draft/2020-12/schema"}`, `outside`},
		{`{"$schema":"` + server.URL + `"}`, `only 2020-12`},
		{`{"$ref":"#/x","x":{"$id":"y","$schema":"` + server.URL + `"}}`, `outside`},
		{`{"$schema":"http://json-schema.org/draft-07/schema#"}`, `only 2020-12`},
		{`{"$ref":"#"}`, `cycle`},
		{`{"$defs":{"a":{"anyOf":[{"$ref":"#/$defs/b"}]},"b":{"not":{"$ref":"#/$defs/a"}}}}`, `cycle`},
		{`{"$dynamicAnchor":"a","if":{"$dynamicRef":"#a"}}`, `cycle`},
		{`{"$dynamicAnchor":"a","items":{"$dynamicRef":"#a"},"$defs":{"b":{"$id":"b","$dynamicAnchor":"a"}}}`, `several anchors`},
		{`{"$ref":"#/$defs/0","$defs":{` + list(14, `"%i":{"allOf":[{"$ref":"#/$defs/%n"},{"$ref":"#/$defs/%n"}]}`) + `,"14":{}}}`, `subschemas to one value`},
		{`{"$ref":"#/$defs/0","$defs":{` + list(40, `"%i":{"$ref":"#/$defs/%n"}`) + `,"40":{}}}`, `leads through`},
		{`{"allOf":[` + list(5000, `{}`) + `]}`, `more than 4000`},
		{`{"properties":{"` + strings.Repeat("a", 2000) + `":{}}}`, `the path`},
		{`{"enum":[1e999999999]}`, `the number at "/enum/0"`},
		{`{"maxLength":1e30}`, `a count at "/maxLength"`},
		{`{"pattern":"` + strings.Repeat("a{1000}", 20) + `"}`, `too costly`},
		{`{"allOf":[` + list(100, `{"pattern":"%ia{1000}"}`) + `]}`, `too costly`},
	} {
		if _, err := compile([]byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) || len(err.Error()) > 800 {
			t.Errorf("%.100s: got %v, want %s", c[0], err, c[1])
		}
	}
}

func TestAPayloadIsRefusedBrieflyWithItsPathAndRule(t *testing.T) {
	const tree = `{"$dynamicAnchor":"n","type":"object","properties":{"kids":{"items":{"$dynamicRef":"#n"}}}}`
	deep := strings.Repeat("[", 60) + strings.Repeat("]", 60)
	for _, c := range [][3]string{
		{`{"properties":{"a/b":{"items":{"minimum":1.5}}}}`, `{"a/b":[2,1,0]}`, `at "/a~1b/1" it breaks the rule "minimum": the number must be at least 1.5`},
		{`{"maximum":9007199254740992}`, `9007199254740993`, `at most 9007199254740992`},
		{`{"multipleOf":0.01}`, `19.99`, ``},
		{`{"type":"object"}`, ``, `at the top level it breaks the rule "type": got null, want object`},
		{`{"required":["a","b"]}`, `{"a":1}`, `"required": the object lacks "b"`},
		{`{"enum":[1,{"a":[10]}]}`, `{"a":[1e1]}`, ``},
		{`{"enum":["a","b"]}`, `"c"`, `"enum": the value must be "a", "b"`},
		{`{"uniqueItems":true}`, `[1,"1",-1,1.0]`, `items 0 and 3 are equal`},
		{`{"format":"email"}`, `"no"`, ``},
		{`{"items":{"propertyNames":{"maxLength":1}}}`, `[{"long":1},{}]`, `at "/0" it breaks the rule "propertyNames"`},
		{`{"anyOf":[{"type":"null"},{"items":{"type":"string"}}]}`, `["a",1]`, `at "/1" it breaks the rule "type"`},
		{`{"oneOf":[{"required":["a"]},{"required":["b"]}]}`, `{}`, `"oneOf": the value fits no alternative`},
		{tree, `{"kids":[{"kids":[{},{}]},{"kids":[{},1]}]}`, `at "/kids/1/kids/1"`},

		{`{"items":{"type":"string"}}`, `["a",` + list(20_000, "0") + `]`, `at "/1" it breaks the rule "type"`},
		{`{"items":{"type":"integer","minimum":0}}`, `[` + list(60_000, "0") + `]`, ``},
		{`{"additionalProperties":false}`, `{` + list(5000, `"%i":0`) + `}`, `and 4992 more`},
		{`{"pattern":"^a*$"}`, `"` + strings.Repeat("a", 1<<20) + `b"`, `must match "^a*$"`},
		{`{"uniqueItems":true}`, `[` + list(20_000, "%i") + `]`, ``},
		{`{"items":{"type":"integer"}}`, `[1,1e999999999]`, `the number at "/1" has more than 400 digits`},
		{`{"items":{"allOf":[{"$ref":"#"},{"$ref":"#"}]}}`, deep, `too costly`},
		{`{"items":{"not":{"anyOf":[` + list(1000, `{"type":"string"}`) + `]}}}`, `[` + list(5000, "0") + `]`, `too costly`},
		{`{"pattern":"[ab]{1000}c"}`, `"` + strings.Repeat("a", 1<<20) + `"`, `too costly`},
	} {
		s, err := compile([]byte(c[0]))
		if err != nil {
			t.Fatalf("%.100s %v", c[0], err)
		}
		for range 2 { // a check leaves nothing behind
			if got := s.check([]byte(c[1])); !strings.Contains(got, c[2]) || (got == "") != (c[2] == "") || len(got) > 800 {
				t.Errorf("%.100s on %.60s: got %.900q, want %q", c[0], c[1], got, c[2])
			}
		}
	}
}

func drawValue(t *rapid.T, depth int) string {
	form := rapid.SampledFrom([]string{`1`, `1.0`, `10`, `1e1`, `-0`, `0`, `"a"`, `null`, `true`, `[]`, `[?]`, `[?,?,?]`, `{"a":?}`, `{"b":?,"a":?}`}).Draw(t, "value")
	for depth > 0 && strings.Contains(form, "?") {
		form = strings.Replace(form, "?", drawValue(t, depth-1), 1)
	}
	return strings.ReplaceAll(form, "?", "1")
}

func drawSchema(t *rapid.T, depth int) string {
	form := rapid.SampledFrom([]string{
		`{"items":?}`, `{"anyOf":[?,?]}`, `{"oneOf":[?,?]}`, `{"not":?}`, `{"contains":?,"unevaluatedItems":?}`, `{"if":?,"then":?,"else":?}`,
		`{"allOf":[?],"unevaluatedProperties":?}`, `{"properties":{"a":?},"additionalProperties":?}`, `{"patternProperties":{"a":?}}`,
		`{"prefixItems":[?],"items":{"$ref":"#"}}`, `{"const":!}`, `{"enum":[!,!]}`, `{"uniqueItems":true}`, `{"type":"integer"}`, `{"required":["b"]}`, `false`,
	}).Draw(t, "schema")
	for depth > 0 && strings.Contains(form, "?") {
		form = strings.Replace(form, "?", drawSchema(t, depth-1), 1)
	}
	for strings.Contains(form, "!") {
		form = strings.Replace(form, "!", drawValue(t, 1), 1)
	}
	return strings.ReplaceAll(form, "?", "true")
}

func TestTheMeterChangesNoVerdict(t *testing.T) {
	for seed := range 300 {
		c := rapid.Custom(func(t *rapid.T) []string {
			return []string{drawSchema(t, 3), drawValue(t, 3), drawValue(t, 2), drawValue(t, 2), drawValue(t, 1)}
		}).Example(seed)
		metered, err := compile([]byte(c[0]))
		document, _ := jsonschema.UnmarshalJSON(strings.NewReader(c[0]))
		compiler := jsonschema.NewCompiler()
		if err != nil || compiler.AddResource(base, document) != nil {
			t.Fatalf("%s %v", c[0], err)
		}
		plain := compiler.MustCompile(base)
		for _, payload := range c[1:] {
			value, _ := jsonschema.UnmarshalJSON(strings.NewReader(payload))
			if got, want := metered.check([]byte(payload)), plain.Validate(value); (got == "") != (want == nil) {
				t.Errorf("%s on %s: got %q, and the library alone %v", c[0], payload, got, want)
			}
		}
	}
}

func TestAJudgeKeepsSchemasWithinItsBound(t *testing.T) {
	loads := 0
	j := NewJudge(func(string, string) (json.RawMessage, error) {
		loads++
		return json.RawMessage(`{"type":"string","description":"` + strings.Repeat("a", 60_000) + `"}`), nil
	})
	const others = 100
	for i := range others {
		for _, basis := range []string{"busy", fmt.Sprint(i)} {
			if verdict, err := j.Answer(t.Context(), "d", &fsm.Question{Basis: basis}); err != nil || verdict.Basis != basis || verdict.Fault == "" {
				t.Fatal(verdict, err)
			}
		}
	}
	if loads != others+1 || j.size > keptBytes || len(j.kept) >= others {
		t.Errorf("%d loads, and %d schemas of %d bytes are kept", loads, len(j.kept), j.size)
	}
}
