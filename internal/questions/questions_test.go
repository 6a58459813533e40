package questions

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestFilesAreReadAsPeopleSaveThem(t *testing.T) {
	for file, want := range map[string]string{
		"Question;Expected;Decline\r\nhow many?;42;\r\nwho, then?;Zo\xeb;\r\nwhy?;;yes\r\n": `[{"text":"how many?","expected":42},{"text":"who, then?","expected":"Zoë"},{"text":"why?","decline":true}]`,
		"id\ttext\texpected\n1\twhich?\t[1, 2]\n2\twhen?\t\n":                               `[{"text":"which?","expected":[1,2]},{"text":"when?"}]`,
		"sep=;\nquestion;expected\nwho?\nhow many?;3":                                       `[{"text":"who?"},{"text":"how many?","expected":3}]`,
		"# basics\r\nhow many, in all?\r\n\r\nwho?":                                         `[{"text":"how many, in all?"},{"text":"who?"}]`,
		`["who?", {"question": "how many?", "expected": 1.50}]`:                             `[{"text":"who?"},{"text":"how many?","expected":1.50}]`,
		"{\"text\": \"a\"}\n{\"text\": \"b\"}\n":                                            `[{"text":"a"},{"text":"b"}]`,
		`{"question_set": {"name": "x", "questions": [{"text": "a"}]}}`:                     `[{"text":"a"}]`,
		"question,expcted\nhow many?,3\n":                                                   `line 2: the column "expcted" is not known`,
		"how many?,3\n":                                                                     `name them in a first line`,
		`[{"text": "a", "expect": 1}]`:                                                      `question 1: json: unknown field "expect"`,
		`[{"text": "a"}]]`:                                                                  `is none`,
		" \n":                                                                               `it is empty`,
	} {
		all, err := Read([]byte(file))
		got, _ := json.Marshal(all)
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), want) {
			t.Errorf("%q gives %s, want %s", file, got, want)
		}
	}
}
