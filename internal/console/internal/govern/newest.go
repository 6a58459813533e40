package govern

import (
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/contracts"
)

// backward reads a list from its end, although its operation gives the oldest
// first. Items are numbered in rising order, so the end is found by halving, in
// a number of calls that grows with the logarithm of the list's length.
type backward[T any] struct {
	// after gives a page of the items whose numbers are above a cursor.
	after func(cursor string, limit int) (contracts.Page[T], error)
	// number gives an item's.
	number func(T) uint64
}

// noEnd is above every number, and can be added to itself.
const noEnd = 1 << 61

// numberIn reads the number with which an id or a cursor begins, or gives 0.
func numberIn(id string) uint64 {
	digits, _, _ := strings.Cut(id, "-")
	n, _ := strconv.ParseUint(digits, 10, 64)
	return min(n, noEnd)
}

// page gives the newest items behind a cursor of its own, which may be empty.
func (b backward[T]) page(cursor string, size int) (page contracts.Page[T], err error) {
	below := uint64(noEnd)
	if cursor != "" {
		if below = numberIn(cursor); below == 0 {
			return page, contracts.ErrInvalid.Errorf("after is %.200q, which is no place in this list: go back to its first page", cursor)
		}
	}
	if page.Items, err = b.between(0, below-1, size+1); len(page.Items) > size {
		page.Items = page.Items[:size]
		page.Next = strconv.FormatUint(b.number(page.Items[size-1]), 10)
	}
	return page, err
}

// between gives the newest items whose numbers are above low and at most high.
func (b backward[T]) between(low, high uint64, want int) ([]T, error) {
	if low >= high || want == 0 {
		return nil, nil
	}
	page, err := b.after(strconv.FormatUint(low, 10), want)
	if err != nil {
		return nil, err
	}
	var found []T
	if read := numberIn(page.Next); page.Next != "" && read < high {
		// While the end is far below high, steps grow instead of shrinking.
		middle := (read + high) / 2
		if read < middle/8 {
			middle = read * 8
		}
		if found, err = b.between(middle, high, want); err != nil {
			return nil, err
		}
		older, err := b.between(read, middle, want-len(found))
		if err != nil {
			return nil, err
		}
		found = append(found, older...)
	}
	for _, item := range slices.Backward(page.Items) {
		if len(found) < want && b.number(item) <= high {
			found = append(found, item)
		}
	}
	return found, nil
}
