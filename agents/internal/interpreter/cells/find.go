package cells

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

const (
	// Small is the most distinct values that a column may have to be searched word by word.
	Small = 20_000
	// longest is the length beyond which a cell is prose, which nobody types to name a row.
	longest = 400
	// prose is how many times as many words as were said a cell may have, for them to name it.
	prose = 6
)

// Fit says how well words fit a cell.
type Fit uint8

// The fits, from the worst.
const (
	None      Fit = iota
	Partial       // the words are in the cell
	Inflected     // the cell is another form or name of the words
	Exact         // but for case, accents and punctuation
)

// Match is the cells of a column that some words name.
type Match struct {
	Fit   Fit
	Texts []string
	Rows  int
}

// Find gives the cells that the tokens name whole, in all their spellings.
func Find(c *sheet.Column, tokens []english.Token) Match {
	p := Of(c)
	key := english.Key(tokens)
	exact := p.withKey(c, key)
	codes := slices.Clone(exact)
	for _, alias := range english.Aliases(key) {
		if alias != key && p.allows(c, alias) {
			codes = append(codes, p.withKey(c, alias)...)
		}
	}
	if len(exact) > 0 {
		if name := strings.ToLower(c.Name); len(tokens) > 1 && (strings.HasSuffix(name, " by") || strings.HasSuffix(name, "(s)")) {
			// Such a column has lists: what Ann Lee wrote includes what she wrote with others.
			codes = append(codes, p.search(c, stemsOf(tokens), func(cell []string) bool { return holds(cell, stemsOf(tokens)) })...)
		}
		return p.match(c, Exact, codes)
	}
	if len(codes) == 0 {
		said := stemsOf(tokens)
		codes = p.search(c, said, func(cell []string) bool { return slices.Equal(cell, said) })
	}
	return p.match(c, Inflected, codes)
}

// FindPart gives the cells that have the tokens among their words.
func FindPart(c *sheet.Column, tokens []english.Token) Match {
	p := Of(c)
	said := stemsOf(tokens)
	codes := p.search(c, said, func(cell []string) bool { return holds(cell, said) })
	for _, alias := range english.Aliases(english.Key(tokens)) {
		if stem := english.Stem(alias); p.allows(c, alias) {
			// A single letter counts only at the start, as in "W 3-1", and a short code only at the end, as in "Dayton, OH".
			codes = append(codes, p.search(c, []string{stem}, func(cell []string) bool {
				return len(alias) > 2 && holds(cell, []string{stem}) || len(alias) == 1 && cell[0] == stem || len(alias) == 2 && cell[len(cell)-1] == stem
			})...)
		}
	}
	return p.match(c, Partial, codes)
}

// Words gives the words in a small column's cells.
func Words(c *sheet.Column) []string {
	p := Of(c)
	p.wordsOnce.Do(func() { p.indexWords(c) })
	return p.words
}

// allows keeps a one-letter alias to the columns in which it is customary.
func (p *Profile) allows(c *sheet.Column, alias string) bool {
	if len(alias) > 1 {
		return true
	}
	name := strings.ToLower(c.Name)
	if alias == "m" || alias == "f" {
		return strings.Contains(name, "sex") || strings.Contains(name, "gender")
	}
	return strings.Contains(name, "res") || strings.Contains(name, "outcome") || strings.Contains(name, "score") || strings.Contains(name, "w/l")
}

// holds reports whether the words stand in the cell side by side, or in a short
// cell in any order. York is not held by New York, nor Virginia by West Virginia.
func holds(cell, said []string) bool {
	if len(cell) > prose*len(said) {
		return false
	}
	for i := 0; i+len(said) <= len(cell); i++ {
		if slices.Equal(cell[i:i+len(said)], said) {
			return i == 0 || !english.Among(cell[i-1], "new north south east west northern southern non not no")
		}
	}
	return len(said) > 1 && len(cell) <= len(said)+2 && !slices.ContainsFunc(said, func(s string) bool { return !slices.Contains(cell, s) }) &&
		len(slices.Compact(slices.Sorted(slices.Values(said)))) == len(said)
}

func (p *Profile) search(c *sheet.Column, said []string, fits func(cell []string) bool) []uint32 {
	if len(said) == 0 {
		return nil
	}
	p.wordsOnce.Do(func() { p.indexWords(c) })
	rarest := p.postings[said[0]]
	for _, stem := range said[1:] {
		if codes := p.postings[stem]; len(codes) < len(rarest) {
			rarest = codes
		}
	}
	var codes []uint32
	for _, code := range rarest {
		if fits(p.stems[code]) {
			codes = append(codes, code)
		}
	}
	return codes
}

func (p *Profile) match(c *sheet.Column, fit Fit, codes []uint32) Match {
	if len(codes) == 0 {
		return Match{}
	}
	slices.Sort(codes)
	m := Match{Fit: fit}
	for _, code := range slices.Compact(codes) {
		m.Texts = append(m.Texts, c.Texts[code])
		m.Rows += int(p.Counts[code])
	}
	return m
}

// worded reports whether a cell is text that a question could name.
func (p *Profile) worded(c *sheet.Column, code int) bool {
	return p.Counts[code] > 0 && len(c.Texts[code]) <= longest &&
		(c.Cells[code] == sheet.Odd || c.Cells[code] == sheet.Typed && c.Type == contracts.ColumnText)
}

func (p *Profile) indexWords(c *sheet.Column) {
	if p.Distinct > Small {
		return
	}
	p.stems, p.postings = make([][]string, len(c.Texts)), map[string][]uint32{}
	for code, text := range c.Texts {
		if !p.worded(c, code) {
			continue
		}
		tokens := english.Tokens(text)
		p.stems[code] = stemsOf(tokens)
		for _, t := range tokens {
			codes := p.postings[t.Stem]
			if len(codes) == 0 {
				p.words = append(p.words, t.Word)
			}
			if len(codes) == 0 || codes[len(codes)-1] != uint32(code) {
				p.postings[t.Stem] = append(codes, uint32(code))
			}
		}
	}
}

func stemsOf(tokens []english.Token) []string {
	var stems []string
	for _, t := range tokens {
		if !t.Sign {
			stems = append(stems, t.Stem)
		}
	}
	return stems
}

// Count says how many rows have a number.
func Count(c *sheet.Column, number string) (rows int) {
	wanted, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return 0
	}
	p := Of(c)
	for code, cell := range c.Cells {
		if cell != sheet.Typed {
			continue
		}
		if v, ok := magnitude(c, code); ok && v == wanted {
			rows += int(p.Counts[code])
		}
	}
	return rows
}

// listMarks part the members of a list in one cell, and set off a remark.
var listMarks = regexp.MustCompile(`\s*(?:[,;|/\n(]| & | and )\s*`)

// FindListed gives the further cells that have a match's text as one member of a list.
func FindListed(c *sheet.Column, m Match) Match {
	p := Of(c)
	var codes []uint32
	for _, code := range p.search(c, stemsOf(english.Tokens(m.Texts[0])), func([]string) bool { return true }) {
		text := c.Texts[code]
		if !slices.Contains(m.Texts, text) && slices.ContainsFunc(listMarks.Split(text, -1), func(member string) bool { return strings.EqualFold(member, m.Texts[0]) }) {
			codes = append(codes, code)
		}
	}
	return p.match(c, Partial, codes)
}

// Mentions reports whether a cell has a text in it, in any case.
func Mentions(c *sheet.Column, text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(c.Texts, func(cell string) bool { return strings.Contains(strings.ToLower(cell), text) })
}
