package knowledge

import (
	"fmt"
	"testing"

	"github.com/moot/moot/contracts"
)

// listed has the changes from first to last, three for each version, and gives at most some in a call.
func listed(first, last uint64, most int, calls *int) changes {
	return func(after uint64, limit int) (page contracts.Page[contracts.KnowledgeChange], _ error) {
		*calls++
		for seq := max(first, after+1); seq <= last; seq++ {
			if len(page.Items) == min(limit, most) {
				page.Next = fmt.Sprint(seq - 1)
				break
			}
			page.Items = append(page.Items, contracts.KnowledgeChange{Seq: seq, Version: (seq + 2) / 3})
		}
		return page, nil
	}
}

func TestHistoryPagesGiveEachStepOnceFromTheNewest(t *testing.T) {
	for last := range uint64(130) {
		for _, first := range []uint64{1, 40} {
			for _, most := range []int{1, 7, 1000} {
				want := last
				for cursor, more := "", true; more; more = cursor != "" {
					page, err := history(listed(first, last, most, new(int)), cursor, 0)
					if err != nil || len(page.Items) > pageSteps {
						t.Fatalf("%d steps, %v", len(page.Items), err)
					}
					for _, step := range page.Items {
						if step.Seq != want {
							t.Fatalf("from %d to %d by %d: step %d stands where %d should", first, last, most, step.Seq, want)
						}
						want--
					}
					cursor = page.Next
				}
				if want >= first {
					t.Fatalf("from %d to %d by %d: the pages end before step %d", first, last, most, want)
				}
			}
		}
	}
}

func TestALongHistoryTakesFewCalls(t *testing.T) {
	calls := 0
	page, err := history(listed(1, 1_000_000, 1000, &calls), "", 0)
	if err != nil || page.Items[0].Seq != 1_000_000 || calls > 40 {
		t.Errorf("%d calls gave %+v, %v", calls, page.Items[0], err)
	}
}

func TestEachEarlierVersionIsOfferedOnce(t *testing.T) {
	page, _ := history(listed(1, 9, 1000, new(int)), "", 3)
	var offered []uint64
	for _, step := range page.Items {
		if step.Reverts {
			offered = append(offered, step.Seq)
		}
	}
	if fmt.Sprint(offered) != "[6 3]" {
		t.Errorf("the steps %v bring a version back", offered)
	}
}
