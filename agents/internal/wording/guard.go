package wording

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"unicode"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/contracts"
)

// Guard says why a result does not bear a sentence out. Each number and name
// must be the result's or the plan's, a value must stand beside its own row's
// name, and a single answer must be given. In doubt it refuses, since the
// template can always answer instead. It does not understand English, so it
// cannot catch every false statement that is made of the right parts.
func Guard(sentence string, plan *contracts.QueryPlan, result *calculator.Result) error {
	template := Sentence(plan, result)
	if len(sentence) > len(template)+2000 {
		return errors.New("the sentence is too long")
	}
	if strings.ContainsFunc(sentence, func(r rune) bool { return unicode.IsControl(r) && r != '\n' || unicode.Is(unicode.Bidi_Control, r) }) {
		return errors.New("the sentence has a control character")
	}
	r := reading{lexicon: newLexicon(newAnswer(plan, result)), tokens: tokenize(sentence), template: tokenize(template)}
	for _, check := range []func() error{r.scan, r.checkOtherWords, r.checkAnswer, r.checkClaims, r.checkRows} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

// reading is a sentence, cut into mentions and other words.
type reading struct {
	*lexicon
	tokens, template tokens
	mentions         []mention // of cells
	others           []int     // the words that are neither names nor numbers
}

func (r *reading) scan() error {
	t := r.tokens
	afterCell := -1 // the end of the last mention, if that was of a cell
	for i := 0; i < len(t); {
		m := r.name(t, i)
		if f, found := t.figure(i, r.units); found && f.end >= m.end {
			if f.end > m.end {
				m = mention{start: i, end: f.end}
			}
			m.free = m.free || r.isCount(f, i) || r.isConstant(f, afterCell, i)
			if m.cells = append(m.cells, r.cellsStating(r.signed(f, i))...); !m.free && len(m.cells) == 0 {
				return fmt.Errorf("the number %s is not in the result", t[i:m.end])
			}
		}
		if m.end == i {
			if !isMark(t[i].text) {
				r.others = append(r.others, i)
			}
			i++
			continue
		}
		if i, afterCell = m.end, -1; len(m.cells) > 0 {
			r.mentions, afterCell = append(r.mentions, m), m.end
		}
	}
	return nil
}

// signed reads "5 fewer" and "fell by 5" as -5.
func (r *reading) signed(f figure, start int) figure {
	t := r.tokens
	before, after := start-1, f.end
	if hedges[t.at(before)] {
		before--
	}
	if among(t.at(before), "by of") {
		before--
	}
	if isWord(t.at(after)) && t.at(after+2) == "than" && !ordinary[t.at(after)] {
		after++
	}
	falls := among(t.at(before), "fell dropped decreased declined shrank down decrease drop decline loss") && r.entries[t.at(before)] == nil
	if f.value.Sign() > 0 && (falls || among(t.at(after), "less fewer lower")) {
		f.value = new(big.Rat).Neg(f.value)
	}
	return f
}

// isCount reports whether a figure counts rows of the result, as in "the top 3" and "4 more".
func (r *reading) isCount(f figure, start int) bool {
	if !f.value.IsInt() || !f.value.Num().IsInt64() || f.value.Sign() <= 0 || f.percent || f.currency != "" {
		return false
	}
	n, total := int(f.value.Num().Int64()), r.result.Total
	before, after := r.tokens.at(start-1), r.tokens.at(f.end)
	switch {
	case f.ordinal:
		return n > r.plan.Offset && n-r.plan.Offset <= total && len(r.plan.OrderBy) > 0
	case among(after, "more others other") && among(before, "and plus with"):
		named := map[int]bool{}
		for _, m := range r.mentions {
			for _, cell := range m.cells {
				named[cell.row] = true
			}
		}
		return n < total && total-n <= min(len(named), len(r.mentions))
	case among(before, "the top bottom first last all these across among"):
		return n == total || slices.Contains(r.counts, n)
	default:
		return n == total && total > 1 && len(r.mentions) == 0 && isWord(after) && (start == 0 || among(before, "are were"))
	}
}

// isConstant reports whether a figure is one of the plan's, and does not stand where a row's value would.
func (r *reading) isConstant(f figure, afterCell, start int) bool {
	if !slices.ContainsFunc(r.constants, func(n *big.Rat) bool { return n.Cmp(f.value) == 0 }) {
		return false
	}
	return r.tokens.at(start-1) != ":" && (afterCell < 0 || slices.ContainsFunc(r.tokens[afterCell:start], func(t token) bool {
		return among(t.lower, "than over above under below least most in since before after from to between for during")
	}))
}

// checkOtherWords refuses a word that looks like a name: by its capital, by
// quotes, by standing in a list of names, or by being in a column that the plan reads.
func (r *reading) checkOtherWords() error {
	t := r.tokens
	strange := map[string]bool{}
	for _, i := range r.others {
		opens := i == 0 || among(t.at(i-1), ". ! ? :")
		lower := strings.IndexFunc(t[i].text, unicode.IsLower) == 0
		if ordinary[t.at(i)] && (lower || opens || t[i].text == "I") {
			continue
		}
		if !lower || t.at(i-1) == `"` && t[i].attached || r.listed(i) {
			return fmt.Errorf("the name %q is not in the result", t[i].text)
		}
		strange[t.at(i)] = true
	}
	if len(strange) == 0 {
		return nil
	}
	sentence := strings.ToLower(t.String())
	for _, column := range r.result.Used {
		for _, text := range column.Texts {
			if column.Type != contracts.ColumnText || !strings.Contains(sentence, strings.ToLower(text)) {
				continue
			}
			if slices.ContainsFunc(tokenize(text), func(w token) bool { return strange[w.lower] }) {
				return fmt.Errorf("the name %q is not in the result", strings.ToLower(text))
			}
		}
	}
	return nil
}

// listed reports whether a word stands by itself next to a cell, in a list.
func (r *reading) listed(i int) bool {
	t := r.tokens
	joins := func(at int) bool { return among(t.at(at), ", ; and or") }
	return slices.ContainsFunc(r.mentions, func(m mention) bool {
		follows := i > m.end && i-m.end <= 3 && joins(i-1) && (joins(m.end) || t.at(m.end) == ")") && (joins(i+1) || !isWord(t.at(i+1)) && isMark(t.at(i+1)))
		leads := m.start == i+2 && joins(i+1) && among(t.at(i-1), ": , are were") && r.numbers[m.cells[0]] == nil
		return follows || leads
	})
}
