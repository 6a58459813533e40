package drawing

import (
	"fmt"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
)

func delegation(from, to string) contracts.Relation {
	return contracts.Relation{Kind: contracts.EdgeDelegation, From: from, To: to, Mode: contracts.ModeUnknown, Confidence: 1, Count: 1}
}

func TestATreeShowsEachRelationOnce(t *testing.T) {
	got := Tree([]contracts.Relation{
		delegation("a", "b"), delegation("b", "a"), delegation("top", "a"), delegation("top", "b"), delegation("x", "y"), delegation("y", "x"),
	}, "")
	if want := `top
├── a
│   └── b
│       └── a  [cycle]
└── b  [see above]
x
└── y
    └── x  [cycle]
`; strings.ReplaceAll(got, "  (delegation, 1x)", "") != want {
		t.Errorf("got\n%s", got)
	}

	var chain []contracts.Relation
	for i := range 1000 {
		chain = append(chain, delegation(fmt.Sprint(i), fmt.Sprint(i+1)))
	}
	if got := Tree(chain, "0"); strings.Count(got, "└──") != len(chain) || strings.Contains(got, strings.Repeat("    ", maxIndent)) {
		t.Errorf("a long chain gave\n%.3000s", got)
	}
}

func TestNamesStayText(t *testing.T) {
	odd := []contracts.Relation{delegation(`"]; <b>\N&lt;`, "_my_agent\u202e")}
	for _, c := range [][2]string{
		{Mermaid(odd), `n0["#34;#93;#59;#32;#60;b#62;#92;N#38;lt#59;"]`},
		{Mermaid(odd), `n1["#95;my_agent#92;u202e"]`},
		{DOT(odd), `n0 [label="\"]; <b>\\N&amp;lt;"];`},
		{DOT(odd), `n1 [label="_my_agent\\u202e"];`},
		{Tree(odd, ""), `_my_agent\u202e  (`},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("%s is not in\n%s", c[1], c[0])
		}
	}
}
