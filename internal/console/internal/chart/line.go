package chart

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
)

// maxDots is how many points can be told apart on a phone.
const maxDots = 60

// Line is a measure over time. Y counts from the top.
type Line struct {
	// Path is for a box of 100 by 100. It breaks where a value is unknown.
	Path   string
	Dots   []Dot
	Levels []Tick
	Times  []Tick
}

// Dot is a known value.
type Dot struct {
	Label, Value string
	X, Y         float64
}

// Tick is a label on an axis.
type Tick struct {
	Label string
	At    float64
	// Anchor keeps the labels of times within the drawing.
	Anchor string
}

var quarter = regexp.MustCompile(`^([0-9]{4})[- ]?Q([1-4])$`)

// placeInTime reports whether all labels are different times, and then sorts by them.
func placeInTime(data []datum, label contracts.PlanOutput) bool {
	numbered := slices.Contains([]contracts.Operator{contracts.OpYear, contracts.OpQuarter, contracts.OpMonth, contracts.OpDay}, label.Value.Op) ||
		strings.EqualFold(label.Value.Column, "year")
	seen := map[float64]bool{}
	for i := range data {
		at, ok := timeOf(data[i].label, numbered)
		if !ok || seen[at] {
			return false
		}
		data[i].time, seen[at] = at, true
	}
	slices.SortFunc(data, func(a, b datum) int { return cmp.Compare(a.time, b.time) })
	return true
}

func timeOf(label string, numbered bool) (float64, bool) {
	if n, err := strconv.Atoi(label); err == nil {
		return float64(n), numbered
	}
	if parts := quarter.FindStringSubmatch(label); parts != nil {
		label = fmt.Sprintf("%s-%02d", parts[1], 3*(parts[2][0]-'0')-2)
	}
	for _, layout := range []string{"2006-01", time.DateOnly, time.DateTime, "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, label); err == nil {
			return float64(t.Unix()), true
		}
	}
	return 0, false
}

func lineOf(data []datum) *Line {
	first, last := data[0], data[len(data)-1]
	across := scale{first.time, last.time}
	up, levels := levelsOf(scaleOf(data))
	line := &Line{Levels: levels, Times: []Tick{{first.label, 0, "start"}, {last.label, 100, "end"}}}
	var path strings.Builder
	for i, d := range data {
		if d.text == "" {
			continue
		}
		dot := Dot{d.label, d.text, across.place(d.time), rounded(100 - up.place(d.value))}
		if i == 0 || data[i-1].text == "" {
			fmt.Fprintf(&path, "M%v %v", dot.X, dot.Y) // with the next, a value between two gaps is a point
		}
		fmt.Fprintf(&path, "L%v %v", dot.X, dot.Y)
		if len(data) <= maxDots {
			line.Dots = append(line.Dots, dot)
		}
	}
	middle := data[len(data)/2]
	if at := across.place(middle.time); at > 40 && at < 60 && len(middle.label) <= len(time.DateOnly) {
		line.Times = append(line.Times, Tick{middle.label, at, "middle"})
	}
	line.Path = path.String()
	return line
}

// levelsOf widens a scale to round numbers, and gives those.
func levelsOf(s scale) (_ scale, levels []Tick) {
	rough := (s.high - s.low) / 5
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if factor*step >= rough {
			step *= factor
			break
		}
	}
	from, to := math.Floor(s.low/step), math.Ceil(s.high/step)
	s = scale{from * step, to * step}
	for n := from; n <= to; n++ {
		levels = append(levels, Tick{Label: short(n * step), At: rounded(100 - s.place(n*step))})
	}
	return s, levels
}

// short writes a round number in a few characters.
func short(value float64) string {
	unit := ""
	for _, next := range []string{"k", "M", "B", "T"} {
		if size := math.Abs(value); size >= 1000 && size < 1e15 {
			value, unit = value/1000, next
		}
	}
	return strconv.FormatFloat(value, 'g', 3, 64) + unit
}
