package calculator

import (
	"math"
	"slices"

	"github.com/cockroachdb/apd/v3"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// vector has a value for each row of a frame, as a code into a dictionary, so
// that work is done once for each distinct value. The code just past the
// dictionary is the cell of a partner that does not exist.
type vector struct {
	kind    Kind
	codes   []uint32
	cells   []sheet.Cell
	texts   []string
	numbers []apd.Decimal
	times   []int64
}

func kindOf(column *sheet.Column) Kind {
	switch column.Type {
	case contracts.ColumnNumber:
		return Number
	case contracts.ColumnDate:
		return Date
	default:
		return Text
	}
}

func vectorOf(c *sheet.Column) vector {
	return vector{kindOf(c), c.Codes, c.Cells, c.Texts, c.Numbers, c.Times}
}

// The codes of every condition. In this order, "and" is the least and "or" the greatest.
const (
	no uint32 = iota
	maybe
	yes
)

func truth(holds bool) uint32 {
	if holds {
		return yes
	}
	return no
}

func conditions(codes []uint32) vector {
	return vector{kind: YesNo, codes: codes, cells: []sheet.Cell{sheet.Typed, sheet.Empty, sheet.Typed}, times: []int64{0, 0, 1}}
}

func (v *vector) typed(code uint32) bool {
	return int(code) < len(v.cells) && v.cells[code] == sheet.Typed
}

func (v *vector) at(i int) scalar { return v.entry(v.codes[i]) }

func (v *vector) entry(code uint32) (s scalar) {
	if int(code) == len(v.cells) || v.cells[code] == sheet.Empty {
		return s
	}
	if v.texts != nil {
		s.text = v.texts[code]
	}
	switch s.kind = v.kind; {
	case v.cells[code] == sheet.Odd:
		s.kind = Text
	case v.kind == Number:
		s.number = &v.numbers[code]
	case v.kind != Text:
		s.time = v.times[code]
	}
	return s
}

// enter adds a computed value to the dictionary, and gives its code.
func (v *vector) enter(s scalar) uint32 {
	cell := sheet.Typed
	if s.kind == Unknown {
		cell = sheet.Empty
	}
	v.cells = append(v.cells, cell)
	switch {
	case v.kind == Text:
		v.texts = append(v.texts, s.text)
	case v.kind == Date:
		v.times = append(v.times, s.time)
	case s.number != nil:
		v.numbers = append(v.numbers, *s.number)
	default:
		v.numbers = append(v.numbers, apd.Decimal{})
	}
	return uint32(len(v.cells) - 1)
}

// none stands for a row that does not exist.
const none = math.MaxUint32

// pick gives the values at some places.
func (v vector) pick(places []uint32) vector {
	codes := make([]uint32, len(places))
	for i, place := range places {
		if place == none {
			codes[i] = uint32(len(v.cells))
		} else {
			codes[i] = v.codes[place]
		}
	}
	v.codes = codes
	return v
}

// recode calls f once for each distinct code, unless the dictionary is far larger than the vector.
func (r *run) recode(v vector, f func(scalar) uint32) []uint32 {
	return r.combine(v, vector{codes: v.codes}, func(s, _ scalar) uint32 { return f(s) })
}

// combine is recode for pairs. A second vector of no kind is ignored.
func (r *run) combine(a, b vector, f func(a, b scalar) uint32) []uint32 {
	codes := make([]uint32, len(a.codes))
	width := len(b.cells) + 1
	var memo []uint32 // a result plus one
	if size := (len(a.cells) + 1) * width; size <= 8*len(codes)+1024 {
		memo = make([]uint32, size)
	}
	for i, first := range a.codes {
		second := uint32(0)
		if width > 1 {
			second = b.codes[i]
		}
		pair := int(first)*width + int(second)
		if memo != nil && memo[pair] != 0 {
			codes[i] = memo[pair] - 1
			continue
		}
		r.tick()
		codes[i] = f(a.entry(first), b.entry(second))
		if memo != nil {
			memo[pair] = codes[i] + 1
		}
	}
	return codes
}

// classes numbers the distinct rows of some vectors, in the order in which they first appear.
func (r *run) classes(size int, vectors []vector) (of, firsts []uint32) {
	count := 0
	for i, v := range vectors {
		ids := map[identity]uint32{}
		next := r.recode(v, func(s scalar) uint32 { return number(ids, s.identity()) })
		if count = len(ids); i > 0 {
			pairs := map[uint64]uint32{}
			for j := range next {
				r.tick()
				next[j] = number(pairs, uint64(of[j])<<32|uint64(next[j]))
			}
			count = len(pairs)
		}
		of = next
	}
	firsts = make([]uint32, 0, count)
	for i := 0; i < size && len(firsts) < count; i++ {
		if int(of[i]) == len(firsts) {
			firsts = append(firsts, uint32(i))
		}
	}
	return of, firsts
}

func number[K comparable](ids map[K]uint32, key K) uint32 {
	id, seen := ids[key]
	if !seen {
		id = uint32(len(ids))
		ids[key] = id
	}
	return id
}

// ordinals gives, for each typed code that a vector uses, a number that orders as its value does.
func (r *run) ordinals(v vector) []int64 {
	if v.kind == Date || v.kind == YesNo {
		return v.times
	}
	if v.kind == Number {
		if multiples, _ := v.scaled(); multiples != nil {
			return multiples
		}
	}
	used := newBitmap(len(v.cells))
	for _, code := range v.codes {
		if v.typed(code) {
			used.add(code)
		}
	}
	compare := func(a, b uint32) int {
		r.tick()
		return v.entry(a).compare(v.entry(b))
	}
	sorted := slices.SortedFunc(used.from(0), compare)
	ordinals := make([]int64, len(v.cells))
	for i := 1; i < len(sorted); i++ {
		ordinals[sorted[i]] = ordinals[sorted[i-1]] + int64(compare(sorted[i], sorted[i-1]))
	}
	return ordinals
}
