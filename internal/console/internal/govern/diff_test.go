package govern

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestCompareMarksOnlyWhatChanged(t *testing.T) {
	got := compare("a\nb\nc\nd\ne\nf\ng\nh\ni", "a\nb\nc\nd\nE\nf\ng\nh\ni")
	want := slices.Concat(plainLines("a\nb\nc\nd"), []line{{"-", "e"}, {"+", "E"}}, plainLines("f\ng\nh\ni"))
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAComparisonHasAllOfBothPlans(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	word := func() string {
		return []string{"@@ -1,1 +1,1 @@", "+", "-", "}", fmt.Sprint(random.Int()), fmt.Sprint(random.Int())}[random.IntN(6)]
	}
	without := func(lines []line, mark string) (texts []string) {
		for _, l := range lines {
			if l.Mark != mark {
				texts = append(texts, l.Text)
			}
		}
		return texts
	}
	for range 500 {
		before, now := []string{word()}, []string{word()}
		for range random.IntN(80) {
			text, fate := word(), random.IntN(15)
			if fate != 0 {
				before = append(before, text)
			}
			if fate != 1 {
				now = append(now, text)
			}
		}
		lines := compare(strings.Join(before, "\n"), strings.Join(now, "\n"))
		if !slices.Equal(without(lines, "-"), now) || !slices.Equal(without(lines, "+"), before) {
			t.Fatalf("from %q\nto %q\nis %q", before, now, lines)
		}
	}
}
