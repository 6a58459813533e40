package govern

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/moot/moot/contracts"
)

func listOf(numbers []uint64, cut int, calls *int) backward[uint64] {
	return backward[uint64]{
		func(after string, limit int) (page contracts.Page[uint64], _ error) {
			*calls++
			from, _ := slices.BinarySearch(numbers, numberIn(after)+1)
			to := min(from+min(limit, cut), len(numbers))
			if page.Items = numbers[from:to]; to < len(numbers) {
				page.Next = fmt.Sprint(numbers[to-1], "-9f86d081")
			}
			return page, nil
		},
		func(n uint64) uint64 { return n },
	}
}

func TestBackwardPagesGiveEveryItemOnceAndTheNewestFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var numbers, got []uint64
		last := uint64(0)
		for range random.IntN(200) {
			last += 1 + random.Uint64N(1<<random.IntN(12))
			numbers = append(numbers, last)
		}
		size := 1 + random.IntN(30)
		list := listOf(numbers, 1+random.IntN(40), new(int))
		for cursor := ""; ; {
			page, err := list.page(cursor, size)
			if err != nil || page.Next != "" && len(page.Items) != size {
				t.Fatalf("a page of %d has %v: %v", size, page, err)
			}
			if got, cursor = append(got, page.Items...), page.Next; cursor == "" {
				break
			}
		}
		if slices.Reverse(got); !slices.Equal(got, numbers) {
			t.Fatalf("pages of %d gave\n%v, not\n%v", size, got, numbers)
		}
	}
}

func TestTheEndOfALongListTakesFewCalls(t *testing.T) {
	numbers, calls := make([]uint64, 1_000_000), 0
	for i := range numbers {
		numbers[i] = uint64(i + 1)
	}
	page, err := listOf(numbers, 1000, &calls).page("", 50)
	if err != nil || page.Items[0] != 1_000_000 || calls > 40 {
		t.Errorf("%d calls gave %v: %v", calls, page, err)
	}
}

func TestBackwardRefusesACursorThatIsNone(t *testing.T) {
	if _, err := listOf(nil, 1, new(int)).page("soon", 5); !errors.Is(err, contracts.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}
