// Package cells finds the words of a question among the values of a column.
// What it works out about a column is kept for as long as the column lives.
package cells

import (
	"math"
	"runtime"
	"sync"
	"weak"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// Profile is what the grammar needs to know of a column's values.
type Profile struct {
	Counts   []uint32 // of rows, by code
	Distinct int
	Filled   int
	Odd      int
	// Min and Max are numbers, or seconds in a column of dates.
	Min, Max float64
	Whole    bool
	// Rising and Falling count the steps from one row to the next.
	Rising, Falling int
	// Numbered says that the cells are text that starts with a number, as "7th" and "12 km (7 mi)" do.
	Numbered bool
	// Yes and No have the spellings in a column that holds nothing else.
	Yes, No []string

	keysOnce  sync.Once
	keys      []uint64 // sorted: the hash of a cell, and below it its code
	wordsOnce sync.Once
	stems     [][]string          // by code
	postings  map[string][]uint32 // by stem
	words     []string
}

// profiles maps a weak pointer to a column to its entry. No entry refers to its column, which would keep it alive.
var profiles sync.Map

type entry struct {
	once    sync.Once
	profile Profile
}

// Of gives the profile of a column.
func Of(c *sheet.Column) *Profile {
	key := weak.Make(c)
	held, ok := profiles.Load(key)
	if !ok {
		if held, ok = profiles.LoadOrStore(key, &entry{}); !ok {
			runtime.AddCleanup(c, func(key weak.Pointer[sheet.Column]) { profiles.Delete(key) }, key)
		}
	}
	e := held.(*entry)
	e.once.Do(func() { e.profile.measure(c) })
	return &e.profile
}

// Unique reports whether nearly every row has a value of its own.
func (p *Profile) Unique() bool { return p.Distinct*10 >= p.Filled*9 && p.Filled > 0 }

func (p *Profile) measure(c *sheet.Column) {
	p.Counts = make([]uint32, len(c.Texts))
	for _, code := range c.Codes {
		p.Counts[code]++
	}
	p.Min, p.Max, p.Whole = math.Inf(1), math.Inf(-1), true
	values := make([]float64, len(c.Texts))
	numbered, flag := 0, true
	for code, text := range c.Texts {
		values[code] = math.NaN()
		if c.Cells[code] == sheet.Empty || p.Counts[code] == 0 {
			continue
		}
		p.Distinct++
		p.Filled += int(p.Counts[code])
		if flag {
			flag = p.addTruth(text)
		}
		if c.Cells[code] == sheet.Odd {
			p.Odd++
		} else if v, ok := magnitude(c, code); ok {
			values[code], p.Min, p.Max = v, min(p.Min, v), max(p.Max, v)
			p.Whole = p.Whole && v == math.Trunc(v)
			numbered += int(p.Counts[code])
		}
	}
	if !flag || p.Yes == nil || p.No == nil && c.Type != contracts.ColumnText {
		p.Yes, p.No = nil, nil
	}
	p.Numbered = c.Type == contracts.ColumnText && numbered*10 >= p.Filled*6 && numbered > 0
	last := math.NaN()
	for _, code := range c.Codes {
		v := values[code]
		if v > last {
			p.Rising++
		} else if v < last {
			p.Falling++
		}
		if !math.IsNaN(v) {
			last = v
		}
	}
}

func (p *Profile) addTruth(text string) bool {
	yes, ok := english.Truth(text)
	if yes {
		p.Yes = append(p.Yes, text)
	} else if ok {
		p.No = append(p.No, text)
	}
	return ok
}

func magnitude(c *sheet.Column, code int) (float64, bool) {
	switch c.Type {
	case contracts.ColumnDate:
		return float64(c.Times[code]), true
	case contracts.ColumnNumber:
		if n := &c.Numbers[code]; n.Coeff.IsInt64() && n.Exponent <= 0 && n.Exponent > -20 {
			return float64(n.Sign()) * float64(n.Coeff.Int64()) / math.Pow10(int(-n.Exponent)), true
		}
		v, err := c.Numbers[code].Float64()
		return v, err == nil
	}
	n, ok := sheet.LeadingNumber(c.Texts[code])
	if !ok {
		return 0, false
	}
	v, err := n.Float64()
	return v, err == nil
}
