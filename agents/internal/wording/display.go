package wording

import (
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/agents/internal/lazy"
	"github.com/moot/moot/contracts"
)

const maxShown = 200 // characters of a text

// clean keeps a user's text from breaking a line, steering a terminal or reversing what follows.
func clean(text string) string {
	text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
	if utf8.RuneCountInString(text) > maxShown {
		return string([]rune(text)[:maxShown]) + "…"
	}
	return text
}

var hump = lazy.Regexp(`\p{Ll}{2}\p{Lu}\p{Ll}?`)

// readable turns unit_price and unitPrice into "unit price".
func readable(name string) string {
	if !strings.Contains(name, " ") {
		name = hump().ReplaceAllStringFunc(name, func(s string) string {
			i := strings.IndexFunc(s, unicode.IsUpper)
			return s[:i] + " " + choose.Either(utf8.RuneCountInString(s) == 4, strings.ToLower(s[i:]), s[i:])
		})
	}
	spaced := clean(strings.ReplaceAll(name, "_", " "))
	return choose.Either(spaced == "", clean(name), spaced)
}

func monthName(e contracts.Expression, number string) string {
	if n, err := strconv.Atoi(number); err == nil && e.Op == contracts.OpMonth && n >= 1 && n <= 12 {
		return time.Month(n).String()
	}
	return ""
}

// display gives a value for a person to read, and whether it is rounded.
func display(v calculator.Value, e contracts.Expression, unit string) (text string, rounded bool) {
	switch v.Kind {
	case calculator.Unknown:
		return choose.Either(e.Op == contracts.OpColumn, "empty", "unknown"), false
	case calculator.YesNo:
		return choose.Either(v.Text == "true", "yes", "no"), false
	case calculator.Date:
		// A date in digits alone could be read with day and month swapped.
		if strings.Count(strings.Map(onlyLetters, v.Written), "") > 3 {
			return clean(v.Written), false
		}
		return strings.Replace(v.Text, "T", " ", 1), false
	case calculator.Text:
		return choose.Either(clean(v.Text) == "", `""`, clean(v.Text)), false
	}
	if name := monthName(e, v.Text); name != "" {
		return name, false
	}
	digits, negative := strings.CutPrefix(v.Text, "-")
	unit = clean(unit)
	// A cell keeps all its digits, and gains no separators, since it may be a year or an id.
	if v.Written == "" && !strings.Contains(digits, "e") {
		digits, rounded = round(digits)
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	if isCurrency(unit) && len(fraction) == 1 {
		fraction += "0"
	}
	yearLike := len(whole) == 4 && whole < "2200" && e.Op != contracts.OpSum && e.Op != contracts.OpCount && e.Op != contracts.OpCountDistinct
	if !strings.Contains(digits, "e") && (unit != "" || v.Written == "" && !yearLike || strings.HasPrefix(v.Written, separated(whole))) {
		whole = separated(whole)
	}
	text = whole + choose.Either(fraction == "", "", "."+fraction)
	switch {
	case isCurrency(unit):
		text = unit + text
	case unit == "%":
		text += unit
	case unit == "days" && text == "1":
		text += " day"
	case unit != "":
		text += " " + unit
	}
	return choose.Either(negative, "-", "") + text, rounded
}

func onlyLetters(r rune) rune {
	if unicode.IsLetter(r) {
		return r
	}
	return -1
}

func isCurrency(unit string) bool {
	r, size := utf8.DecodeRuneInString(unit)
	return size == len(unit) && unicode.Is(unicode.Sc, r)
}

// round keeps two decimals, or three digits of a number below one.
func round(digits string) (string, bool) {
	whole, fraction, _ := strings.Cut(digits, ".")
	decimals := 2
	if whole == "0" {
		decimals = 3 + len(fraction) - len(strings.TrimLeft(fraction, "0"))
	}
	number, _, err := apd.NewFromString(digits)
	if err != nil || len(fraction) <= decimals {
		return digits, false
	}
	if _, err := apd.BaseContext.WithPrecision(uint32(len(digits))).Quantize(number, number, int32(-decimals)); err != nil {
		return digits, false
	}
	return number.Text('f'), true
}

func separated(whole string) string {
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	return whole
}

var simpleNoun = lazy.Regexp(`^[A-Za-z' ]*[a-z]{2}$`)

// plural gives such as "cities", and for a phrase that is no simple noun, "values of" it.
func plural(noun string) string {
	if head, rest, found := strings.Cut(noun, " of "); found && among(head, "year quarter month day weekday") {
		return head + "s of " + rest
	}
	switch {
	case !simpleNoun().MatchString(noun) || strings.Count(noun, " ") > 2 || strings.Contains(noun, " of ") || strings.HasSuffix(noun, "ed"):
		return "values of " + noun
	case strings.HasSuffix(noun, "y") && !strings.ContainsAny(noun[len(noun)-2:], "aeiou"):
		return strings.TrimSuffix(noun, "y") + "ies"
	case strings.HasSuffix(noun, "ss"), strings.HasSuffix(noun, "us"), strings.HasSuffix(noun, "x"), strings.HasSuffix(noun, "ch"), strings.HasSuffix(noun, "sh"):
		return noun + "es"
	default:
		return strings.TrimSuffix(noun, "s") + "s"
	}
}
