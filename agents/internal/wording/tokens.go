package wording

import (
	"math/big"
	"slices"
	"strings"
	"unicode"

	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/agents/internal/lazy"
)

// token is a word, a numeral or a mark.
type token struct {
	text, lower string
	attached    bool // to the token before it
}

var (
	tokenPattern = lazy.Regexp(`\d+(?:,\d{3}\b)*(?:\.\d+)?(?:e[-+]\d{1,5}\b)?|\B\.\d+|\pL[\pL\pM]*|\S`)
	plainMarks   = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "−", "-", "–", "-", "‐", "-", "‑", "-", "\u00a0", " ", "\u202f", " ")
)

type tokens []token

func tokenize(text string) (all tokens) {
	text = plainMarks.Replace(text)
	end := -1
	for _, span := range tokenPattern().FindAllStringIndex(text, -1) {
		word := text[span[0]:span[1]]
		all, end = append(all, token{word, strings.ToLower(word), span[0] == end}), span[1]
	}
	return all
}

// at gives a token in lower case, or nothing beyond either end.
func (t tokens) at(i int) string {
	if i < 0 || i >= len(t) {
		return ""
	}
	return t[i].lower
}

func (t tokens) attached(i int) bool { return i < len(t) && t[i].attached }

func (t tokens) String() string {
	var text strings.Builder
	for i, token := range t {
		text.WriteString(choose.Either(i > 0 && !token.attached, " ", "") + token.text)
	}
	return text.String()
}

func (t tokens) startsWith(phrase tokens) bool {
	return len(t) >= len(phrase) && slices.EqualFunc(t[:len(phrase)], phrase, func(a, b token) bool { return a.lower == b.lower })
}

func isWord(text string) bool { return strings.IndexFunc(text, unicode.IsLetter) == 0 }
func isMark(text string) bool { return !isWord(text) && !strings.ContainsFunc(text, unicode.IsNumber) }

// figure is a number as a sentence states it.
type figure struct {
	value, step *big.Rat // step is the worth of its last digit
	currency    string
	percent     bool
	ordinal     bool
	end         int // the token after it
}

// figure reads a number that starts at a token. A unit of the result is not taken for a scale.
func (t tokens) figure(start int, units []tokens) (f figure, found bool) {
	i, negative := start, false
	sign := func() {
		hyphen := t.at(i) == "-" && t.attached(i+1) && (!t.attached(i) || isMark(t.at(i-1)))
		if hyphen || t.at(i) == "minus" || t.at(i) == "negative" {
			i, negative = i+1, true
		}
	}
	if sign(); isCurrency(t.at(i)) {
		f.currency, i = t.at(i), i+1
		sign()
	}
	if numeral := strings.ReplaceAll(t.at(i), ",", ""); strings.ContainsAny(numeral, "0123456789") {
		if f.value, found = new(big.Rat).SetString(numeral); !found {
			return f, false
		}
		f.step, _ = new(big.Rat).SetString(lastDigit(numeral))
		i++
	} else if f.value, f.step, i = t.spelled(i); f.value == nil {
		return f, false
	}
	isUnit := slices.ContainsFunc(units, t[i:].startsWith)
	switch next := t.at(i); {
	case scales[next] > 0 && !isUnit && (len(next) > 2 || t.attached(i)):
		scale := big.NewRat(scales[next], 1)
		f.value, f.step, i = f.value.Mul(f.value, scale), f.step.Mul(f.step, scale), i+1
	case next == "%" || next == "percent":
		f.percent, i = true, i+1
	case next == "per" && t.at(i+1) == "cent":
		f.percent, i = true, i+2
	case t.attached(i) && among(next, "st nd rd th"):
		f.ordinal, i = true, i+1
	}
	for whole := f.value.IsInt() && f.value.Sign() != 0 && hedges[t.at(start-1)]; whole; {
		wider := new(big.Rat).Mul(f.step, big.NewRat(10, 1))
		if whole = new(big.Rat).Quo(f.value, wider).IsInt(); whole {
			f.step = wider
		}
	}
	if negative {
		f.value.Neg(f.value)
	}
	f.end = i
	return f, true
}

// lastDigit turns 12.50 into 00.01.
func lastDigit(numeral string) string {
	digits, exponent, _ := strings.Cut(numeral, "e")
	zeros := strings.Map(func(r rune) rune { return min(r, '0') }, digits)
	return zeros[:len(zeros)-1] + "1" + choose.Either(exponent == "", "", "e"+exponent)
}

// spelled reads such as "two hundred and forty-one thousand".
func (t tokens) spelled(i int) (value, step *big.Rat, end int) {
	if t.at(i) == "one" && among(t.at(i-1), "the which each any no this that") {
		return nil, nil, i
	}
	if fraction, known := fractions[t.at(i)]; known {
		value, _ = new(big.Rat).SetString(fraction)
		return value, big.NewRat(1, 100), i + 1
	}
	var total, group int64
	room, last := int64(100), int64(1) // what the next word must stay below, and the worth of the last
	for end = i; end < i+30; {
		at := end
		if end > i && (t.at(at) == "-" || t.at(at) == "and" && room == 100) {
			at++
		}
		n, small := smallNumbers[t.at(at)]
		scale := scales[t.at(at)]
		switch {
		case small && n < room:
			group, last, room = group+n, 1, 0
			if n >= 20 {
				room = 10
			}
		case scale > 0 && len(t.at(at)) > 2 && at == end && group < 1000:
			if group, last, room = max(group, 1)*scale, scale, 100; scale > 100 {
				total, group = total+group, 0
			}
		case end == i:
			return nil, nil, i
		default:
			return big.NewRat(total+group, 1), big.NewRat(last, 1), end
		}
		end = at + 1
	}
	return big.NewRat(total+group, 1), big.NewRat(last, 1), end
}

// states reports whether a figure is a number, or that number rounded to within a twentieth.
func (f figure) states(number *big.Rat) bool {
	gap := new(big.Rat).Sub(f.value, number)
	gap.Abs(gap).Add(gap, gap)
	return gap.Cmp(f.step) <= 0 && gap.Mul(gap, big.NewRat(10, 1)).Cmp(new(big.Rat).Abs(number)) <= 0
}
