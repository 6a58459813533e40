package ops

import "github.com/moot/moot/contracts"

// Pager fills one page of a list, up to its limit and to contracts.MaxPageBytes.
type Pager[T any] struct {
	page    contracts.Page[T]
	limit   int
	bytes   int
	last    string
	skipped int
}

// NewPager starts a page of at most limit items.
func NewPager[T any](limit int) *Pager[T] {
	return &Pager[T]{page: contracts.Page[T]{Items: []T{}}, limit: limit}
}

// Add offers the next item, with the cursor that follows it and a bound on its
// size as JSON. It returns false if the page was full without it.
func (p *Pager[T]) Add(item T, cursor string, size int) bool {
	p.bytes += size
	if n := len(p.page.Items); n > 0 && (n >= p.limit || p.bytes > contracts.MaxPageBytes) {
		p.page.Next = p.last
		return false
	}
	p.page.Items, p.last = append(p.page.Items, item), cursor
	return true
}

// Skip passes over an item that is not to be shown, and whose cursor tells nothing.
// It returns false when the page has to end there, since commits wait for a read.
func (p *Pager[T]) Skip(cursor string) bool {
	const most = 2000
	if p.skipped++; p.skipped == most {
		p.page.Next = cursor
	}
	return p.skipped < most
}

// Page returns the page.
func (p *Pager[T]) Page() *contracts.Page[T] { return &p.page }

// TextSize bounds the size of strings as JSON, whichever way it escapes them.
func TextSize(texts ...string) int {
	size := 0
	for _, text := range texts {
		size += len(text) + len(`"",`)
		for i := range len(text) {
			switch b := text[i]; {
			case b < ' ', b == '"', b == '\\', b == '<', b == '>', b == '&', b == 0xe2:
				size += len(`\u0000`) - 1
			}
		}
	}
	return size
}
