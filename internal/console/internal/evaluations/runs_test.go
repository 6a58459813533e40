package evaluations

import "testing"

func TestAnswersReadAsLines(t *testing.T) {
	for answer, want := range map[string]string{
		`13.50`: "13.50", `"Tea"`: "Tea", `null`: "(empty)", `[]`: "(no rows)",
		`["Tea","Cocoa"]`: "Tea\nCocoa", `[["Tea",13],["",null]]`: "Tea · 13\n(empty) · (empty)",
	} {
		if got := inWords([]byte(answer)); got != want {
			t.Errorf("%s reads %q, not %q", answer, got, want)
		}
	}
}

func TestOnlyAFlawlessRunHasAHundredPercent(t *testing.T) {
	if got := percentOf(249, 250) + percentOf(3, 3) + percentOf(0, 0); got != "99%100%0%" {
		t.Error(got)
	}
}
