package definitions

import (
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/lazy"
)

// token is a word, a number, a sign, or a whole name of a column or a concept.
type token struct {
	word     string // in lower case; empty for a name
	from, to int    // its bytes in the text
	named    []operand
}

var (
	tokenPattern = lazy.Regexp(`\d{1,3}(?:,\d{3})+(?:\.\d+)?\b|\d*\.\d+[\pL]*|[\pL\pM\pN_]+(?:['.][\pL_][\pL\pM\pN_]*)*|[<>!]=|\S`)
	plainSigns   = strings.NewReplacer("×", "*", "·", "*", "÷", "/", "−", "-", "–", "-", "’", "'", "“", `"`, "”", `"`, "`", "", "[", "(", "]", ")", "\u00a0", " ")
)

func tokensOf(text string) (tokens []token) {
	for _, at := range tokenPattern().FindAllStringIndex(text, -1) {
		if word := strings.ToLower(text[at[0]:at[1]]); word != `"` {
			tokens = append(tokens, token{word: word, from: at[0], to: at[1]})
		}
	}
	return tokens
}

// span is some tokens in a row.
type span []token

// starts gives the length of the first phrase that the span starts with, or 0.
// The phrases are parted by "|".
func (s span) starts(phrases string) int {
	for phrase := range strings.SplitSeq(phrases, "|") {
		words := strings.Fields(phrase)
		if len(words) <= len(s) && slices.EqualFunc(words, s[:len(words)], func(w string, t token) bool { return w == t.word }) {
			return len(words)
		}
	}
	return 0
}

// after gives what follows one of the phrases at the start.
func (s span) after(phrases string) (span, bool) {
	n := s.starts(phrases)
	return s[n:], n > 0 && n < len(s)
}

// bare leaves out an article in front, and commas around.
func (s span) bare() span {
	for len(s) > 1 && s.starts("the|a|an|its|their|,") > 0 {
		s = s[1:]
	}
	for len(s) > 1 && s[len(s)-1].word == "," {
		s = s[:len(s)-1]
	}
	return s
}

// cut is a span without one phrase in its middle.
type cut struct {
	left, phrase, right span
}

// cuts gives each way to part the span at one of the phrases, outside brackets, from the right.
func (s span) cuts(phrases string) (found []cut) {
	for i, depth := 0, 0; i < len(s); i++ {
		depth += s[i].nesting()
		if n := s[i:].starts(phrases); n > 0 && depth == 0 && i > 0 && i+n < len(s) {
			found = append(found, cut{s[:i], s[i : i+n], s[i+n:]})
			i += n - 1
		}
	}
	slices.Reverse(found)
	return found
}

// items parts a list such as "a, b and c".
func (s span) items() []span {
	if cuts := s.cuts(", and|and|,"); len(cuts) > 0 {
		return append(cuts[0].left.items(), cuts[0].right)
	}
	return []span{s}
}

func (t token) nesting() int {
	switch t.word {
	case "(":
		return 1
	case ")":
		return -1
	}
	return 0
}

// closing gives the place of the bracket that closes the span's first token, or -1.
func (s span) closing() int {
	for i, depth := 0, 0; i < len(s) && s[0].word == "("; i++ {
		if depth += s[i].nesting(); depth == 0 {
			return i
		}
	}
	return -1
}

func (s span) balanced() bool {
	depth := 0
	for _, t := range s {
		if depth += t.nesting(); depth < 0 {
			return false
		}
	}
	return depth == 0
}
