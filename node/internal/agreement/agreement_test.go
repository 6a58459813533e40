package agreement

import "testing"

func TestOnlyAMajorityWithOneHashAtOneIndexOutvotes(t *testing.T) {
	voters := map[string]bool{"a": true, "b": true, "c": true}
	for name, c := range map[string]struct {
		points  map[string][]Point
		who     string
		want    Standing
		differs bool // from b
	}{
		"agreed":             {map[string][]Point{"a": {{5, "x"}}, "b": {{5, "x"}}}, "a", Confirmed, false},
		"lagging":            {map[string][]Point{"a": {{4, "w"}}, "b": {{5, "x"}}, "c": {{5, "x"}}}, "a", Unknown, false},
		"empty":              {map[string][]Point{"a": {{0, "w"}}, "b": {{0, "x"}}, "c": {{0, "x"}}}, "a", Unknown, false},
		"outvoted":           {map[string][]Point{"a": {{5, "y"}}, "b": {{5, "x"}}, "c": {{5, "x"}}}, "a", Outvoted, true},
		"at a mark":          {map[string][]Point{"a": {{4, "y"}, {7, "q"}}, "b": {{4, "x"}, {5, "r"}}, "c": {{6, "s"}, {4, "x"}}}, "a", Outvoted, true},
		"one against one":    {map[string][]Point{"a": {{5, "y"}}, "b": {{5, "x"}}}, "a", Unknown, true},
		"all differ":         {map[string][]Point{"a": {{5, "y"}}, "b": {{5, "x"}}, "c": {{5, "z"}}}, "a", Unknown, true},
		"replicas count not": {map[string][]Point{"a": {{5, "y"}}, "b": {{5, "x"}}, "r": {{5, "x"}}, "s": {{5, "x"}}}, "a", Unknown, true},
		"a replica":          {map[string][]Point{"r": {{5, "y"}}, "b": {{5, "x"}}, "c": {{5, "x"}}}, "r", Outvoted, true},
		"mended since":       {map[string][]Point{"a": {{5, "y"}, {9, "z"}}, "b": {{5, "x"}, {9, "z"}}, "c": {{5, "x"}}}, "a", Confirmed, false},
	} {
		var book Book
		for id, points := range c.points {
			book.Note(id, points...)
		}
		got, _ := book.Judge(c.who, voters)
		if _, differs := book.Differ(c.who, "b"); got != c.want || differs != c.differs {
			t.Errorf("%s: standing %d, and differs is %v", name, got, differs)
		}
	}
}

func TestTheBookIsBounded(t *testing.T) {
	var book Book
	for index := range uint64(3 * pointsKept) {
		book.Note("a", Point{index + 1, "x"})
		book.Note("gone", Point{index + 1, "x"})
	}
	book.Keep(func(id string) bool { return id == "a" })
	if kept := book.points["a"]; len(book.points) != 1 || len(kept) != pointsKept || kept[pointsKept-1].Index != 3*pointsKept {
		t.Errorf("%d members, and %d points", len(book.points), len(kept))
	}
}
