package contracts_test

import (
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
)

func TestAnyNamesGiveValidKeysOfTheirOwn(t *testing.T) {
	long := strings.Repeat("é", 100)
	names := []string{"a", "a/b", "b", "b/c", "c", "a%2fb", "%", "a\nb", "a\u0085", long, long + "x", long + "y"}
	seen := map[string]bool{}
	for _, table := range names {
		for _, column := range names {
			key := contracts.ColumnKey(table, column)
			if err := contracts.CheckName("key", key); err != nil || seen[key] {
				t.Errorf("%q and %q give %q, which is taken or not valid: %v", table, column, key, err)
			}
			seen[key] = true
		}
	}
}

func TestAnEditIsAboutOneThing(t *testing.T) {
	for fields, want := range map[string]string{
		`"column": "c"`:                                          "changes nothing",
		`"type": "text"`:                                         "column is missing",
		`"column": "c", "type": "int"`:                           "use one of",
		`"column": "c", "header_line": 2`:                        "an edit for each",
		`"column": "c", "unit": "", "to_table": "u"`:             "an edit for each",
		`"column": "c", "remove": true`:                          "give all three",
		`"column": "c", "to_table": "t", "to_column": "d"`:       "joined to itself",
		`"column": "c", "day_first": false, "date_order": "dmy"`: "keep one",
		`"skip_lines": [0]`:                                      "count lines from 1",
	} {
		if _, err := contracts.StructureEdit.Decode([]byte(`{"table": "t", ` + fields + `}`)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", fields, err, want)
		}
	}
}
