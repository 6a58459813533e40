package schemas

import (
	"fmt"
	"regexp"
	"regexp/syntax"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A pattern's size is its number of instructions, with the ranges of their
// classes. A match takes time by that number times the length of the text.
const (
	maxPatternBytes = 2000
	maxPatternSize  = 10_000
	maxPatternsSize = 50_000 // of one schema
	matchesInAStep  = 32
)

// patterns compiles the regular expressions of one schema.
type patterns struct {
	meter *meter
	known map[string]*pattern
	size  int
}

type pattern struct {
	*regexp.Regexp
	meter *meter
	width int // how many instructions may be live at once
}

func (p *pattern) MatchString(text string) bool {
	p.meter.spend(1 + len(text)*p.width/matchesInAStep)
	return p.Regexp.MatchString(text)
}

func (all *patterns) compile(text string) (jsonschema.Regexp, error) {
	if p := all.known[text]; p != nil {
		return p, nil
	}
	if len(text) > maxPatternBytes {
		return nil, fmt.Errorf("it is too costly, with more than %d bytes", maxPatternBytes)
	}
	parsed, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("patterns follow RE2, which has no lookaround and no backreference (%w)", err)
	}
	width, ranges := sizeOf(parsed)
	if all.size += width + ranges/16; width > maxPatternSize || all.size > maxPatternsSize {
		return nil, fmt.Errorf("it is too costly, with its repetitions and the schema's other patterns: bound a length by maxLength")
	}
	compiled, err := regexp.Compile(text)
	if err != nil {
		return nil, err
	}
	all.known[text] = &pattern{compiled, all.meter, width}
	return all.known[text], nil
}

// sizeOf counts without compiling, which is what would be costly. The parser
// has bounded the product of nested repetitions.
func sizeOf(re *syntax.Regexp) (width, ranges int) {
	width = 1
	if re.Op == syntax.OpLiteral {
		width = len(re.Rune)
	} else {
		ranges = len(re.Rune)
	}
	for _, sub := range re.Sub {
		w, r := sizeOf(sub)
		width, ranges = width+w, ranges+r
	}
	if re.Op == syntax.OpRepeat {
		times := max(re.Min, re.Max, 1)
		return width * times, ranges * times
	}
	return width, ranges
}
