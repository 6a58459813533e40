package score

import "testing"

func TestJudge(t *testing.T) {
	type rows = [][]string
	for name, c := range map[string]struct {
		q    Question
		got  rows
		want Verdict
	}{
		"any order":             {Question{Want: rows{{"a", "1"}, {"b", "2"}}}, rows{{"b", "2.0"}, {"a", "1"}}, Right},
		"swapped values":        {Question{Want: rows{{"a", "1"}, {"b", "2"}}}, rows{{"b", "1"}, {"a", "2"}}, Wrong},
		"a measure beside":      {Question{Want: rows{{"a"}}}, rows{{"a", "7"}}, Right},
		"only in a later cell":  {Question{Want: rows{{"7"}}}, rows{{"a", "7"}}, Wrong},
		"a row too many":        {Question{Want: rows{{"a"}}}, rows{{"a"}, {"a"}}, Wrong},
		"nearly the number":     {Question{Want: rows{{"100"}}}, rows{{"100.001"}}, Wrong},
		"declined":              {Question{Want: rows{{"1"}}}, nil, Declined},
		"rightly declined":      {Question{}, nil, Right},
		"answered in vain":      {Question{}, rows{{"0"}}, Wrong},
		"as a person copies it": {Question{Want: rows{{"1,451 m"}, {`"Zoë"`}, {"3 May 2001"}}, Loose: true}, rows{{"zoe[1]"}, {"1451"}, {"2001-05-03"}}, Right},
		"an item too many":      {Question{Want: rows{{"a"}}, Loose: true}, rows{{"a"}, {"b"}}, Wrong},
		"another day":           {Question{Want: rows{{"3 May 2001"}}, Loose: true}, rows{{"3"}}, Wrong},
	} {
		if got := c.q.Judge(c.got != nil, c.got); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}
