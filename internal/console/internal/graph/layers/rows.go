package layers

import (
	"cmp"
	"math"
	"slices"
)

const sweeps = 6

// among gives the mean height of some stops, or s's own if there are none.
func (s *stop) among(others []*stop) float64 {
	if len(others) == 0 {
		return s.y
	}
	sum := 0.0
	for _, other := range others {
		sum += other.y
	}
	return sum / float64(len(others))
}

// order sorts each column by where its neighbours are, to and fro, and keeps
// unjoined parts apart. Meanwhile a stop's y is its place in its column, from 0 to 1.
func order(columns [][]*stop) {
	number := func(column []*stop) {
		for i, s := range column {
			s.y = (float64(i) + 0.5) / float64(len(column))
		}
	}
	sortBy := func(column []*stop, side func(*stop) []*stop) {
		for _, s := range column {
			s.y = s.among(side(s))
		}
		slices.SortStableFunc(column, func(a, b *stop) int { return cmp.Or(a.part-b.part, cmp.Compare(a.y, b.y)) })
		number(column)
	}
	for _, column := range columns {
		number(column)
	}
	for sweep := 0; ; sweep++ {
		for _, column := range columns {
			sortBy(column, func(s *stop) []*stop { return s.left })
		}
		if sweep == sweeps {
			return
		}
		for _, column := range slices.Backward(columns) {
			sortBy(column, func(s *stop) []*stop { return s.right })
		}
	}
}

// place gives the stops heights near their neighbours', and returns the height of it all.
func place(columns [][]*stop) int {
	for _, column := range columns {
		settle(column, func(*stop) float64 { return 0 })
	}
	for range sweeps {
		for _, column := range columns {
			settle(column, func(s *stop) float64 { return s.among(s.left) })
		}
		for _, column := range slices.Backward(columns) {
			settle(column, func(s *stop) float64 { return s.among(slices.Concat(s.left, s.right)) })
		}
	}
	all, top, bottom := slices.Concat(columns...), math.Inf(1), 0.0
	for _, s := range all {
		top = min(top, s.y-s.room/2)
	}
	for _, s := range all {
		s.y -= top
		bottom = max(bottom, s.y+s.room/2)
	}
	return int(math.Ceil(bottom))
}

// settle moves a column's stops as near to their wishes as their order and room
// allow: neighbours that would collide move as one block, to their mean wish.
func settle(column []*stop, wish func(*stop) float64) {
	type block struct {
		sum   float64
		stops int
	}
	shift := func(b block) float64 { return b.sum / float64(b.stops) }
	var blocks []block
	packed, end := make([]float64, len(column)), 0.0
	for i, s := range column {
		packed[i], end = end+s.room/2, end+s.room
		b := block{wish(s) - packed[i], 1}
		for n := len(blocks); n > 0 && shift(blocks[n-1]) > shift(b); n-- {
			b, blocks = block{b.sum + blocks[n-1].sum, b.stops + blocks[n-1].stops}, blocks[:n-1]
		}
		blocks = append(blocks, b)
	}
	i := 0
	for _, b := range blocks {
		for range b.stops {
			column[i].y = packed[i] + math.Round(shift(b))
			i++
		}
	}
}
