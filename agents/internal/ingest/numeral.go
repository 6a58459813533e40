package ingest

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"
)

// marks is the decimal marks with which a numeral makes sense.
type marks uint8

const (
	point marks = 1 << iota
	comma
)

// numeral is a cell that is written as a number, before its column says which mark is the decimal one.
type numeral struct {
	body     string // digits, and the marks among them
	unit     string
	exponent int32
	fits     marks
	negative bool
	marked   bool // it has a point or a comma
	remark   bool // a footnote, a bracket or the end of an ordinal was left out
	code     bool // it has a leading zero, or is too long for an amount
}

const (
	maxNumeral  = 80
	maxExponent = 400
	idDigits    = 16
	phoneDigits = 9
)

func isDigit(c byte) bool { return c-'0' < 10 }

func leadingDigits(text string) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func parseNumeral(text string) (n numeral, ok bool) {
	if text == "" || len(text) > maxNumeral {
		return n, false
	}
	rest, signed := text, false
	if !isDigit(text[0]) {
		if rest, signed, ok = n.cutPrefix(text); !ok {
			return n, false
		}
	}
	n.body, rest = cutBody(rest)
	if n.body == "" || rest != "" && !n.readSuffix(rest, signed) {
		return n, false
	}
	if leadingDigits(n.body) == len(n.body) {
		n.fits = point | comma
		n.code = n.unit == "" && n.exponent == 0 && !n.negative &&
			(n.body[0] == '0' && len(n.body) > 1 || len(n.body) >= idDigits || text[0] == '+' && len(n.body) >= phoneDigits)
		return n, true
	}
	n.marked = strings.IndexByte(n.body, '.') >= 0 || strings.IndexByte(n.body, ',') >= 0
	if wellGrouped(n.body, '.') {
		n.fits |= point
	}
	if wellGrouped(n.body, ',') {
		n.fits |= comma
	}
	return n, n.fits != 0
}

// cutPrefix takes a sign, a currency and the brackets of an accountant's minus, in any order.
func (n *numeral) cutPrefix(text string) (rest string, signed, ok bool) {
	for rest = text; rest != "" && !isDigit(rest[0]) && rest[0] != '.' && rest[0] != ','; rest = strings.TrimLeftFunc(rest, unicode.IsSpace) {
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case signed && (r == '(' || r == '+' || isMinus(r)):
			return "", false, false
		case r == '(':
			inside, after, closed := strings.Cut(rest[1:], ")")
			if !closed || strings.ContainsAny(after, "0123456789") {
				return "", false, false
			}
			rest, signed, n.negative = inside+after, true, true
		case r == '+' || isMinus(r):
			rest, signed, n.negative = rest[size:], true, r != '+'
		default:
			end := strings.IndexAny(rest, "0123456789-+−( \u00a0\u202f")
			if end > 1 && rest[end-1] == '.' && !isCurrency(rest[:end]) { // $.50
				end--
			}
			if end <= 0 || n.unit != "" || !isCurrency(rest[:end]) && rest[:end] != "%" {
				return "", false, false
			}
			n.unit, rest = rest[:end], rest[end:]
		}
	}
	return rest, signed, true
}

func isMinus(r rune) bool { return r == '-' || r == '−' || r == '–' || r == '‐' || r == '‑' }

func isGrouper(r rune) bool {
	return r == '.' || r == ',' || r == ' ' || r == '\'' || r == '’' || r == '\u00a0' || r == '\u202f' || r == '\u2009'
}

// cutBody takes digits, and each mark that has a digit after it.
func cutBody(text string) (body, rest string) {
	end := leadingDigits(text)
	for end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		digits := leadingDigits(text[end+size:])
		if !isGrouper(r) || digits == 0 {
			break
		}
		end += size + digits
	}
	return text[:end], text[end:]
}

// wellGrouped allows groups of three, and the Indian groups of two before a last of three.
func wellGrouped(body string, decimal byte) bool {
	whole := body
	if at := strings.IndexByte(body, decimal); at >= 0 {
		if whole = body[:at]; leadingDigits(body[at+1:]) != len(body)-at-1 {
			return false
		}
	}
	first := leadingDigits(whole)
	if first == len(whole) {
		return whole != "" || decimal == '.'
	}
	if first == 0 || first > 3 || whole[0] == '0' {
		return false
	}
	grouper, _ := utf8.DecodeRuneInString(whole[first:])
	for rest, middle := whole[first:], 0; ; {
		r, size := utf8.DecodeRuneInString(rest)
		digits := leadingDigits(rest[size:])
		if rest = rest[size+digits:]; r != grouper || rest == "" {
			return r == grouper && digits == 3
		}
		if digits != 3 && (digits != 2 || r != ',' || first > 2) || middle != 0 && digits != middle {
			return false
		}
		middle = digits
	}
}

func (n *numeral) readSuffix(rest string, signed bool) bool {
	if rest[0]|0x20 == 'e' {
		if exponent, err := strconv.Atoi(strings.Replace(rest[1:], "−", "-", 1)); err == nil {
			n.exponent = int32(exponent)
			return exponent >= -maxExponent && exponent <= maxExponent
		}
	}
	plain := leadingDigits(n.body) == len(n.body)
	rest = n.cutRemarks(rest)
	switch {
	case rest == "" || rest == "." && plain || rest == ",-" || rest == ".-" || rest == ".–":
		return true
	case rest == "-": // as ledgers write a minus, but 2013- is a span of years
		n.negative = true
		return !signed && (!plain || len(n.body) != 4)
	case rest == "st" || rest == "nd" || rest == "rd" || rest == "th":
		n.remark = true
		return plain && n.unit == ""
	}
	word, after, _ := strings.Cut(rest, " ")
	if exponent := scaleOf(word, isCurrency(n.unit) || isCurrency(after)); exponent > 0 {
		if n.exponent, rest = exponent, after; rest == "" {
			return true
		}
	}
	unit, known := unitOf(rest)
	if n.unit == "$" && isCurrency(rest) { // $5 CAD
		n.unit = ""
	}
	if !known || n.unit != "" {
		return false
	}
	n.unit = unit
	return true
}

// cutRemarks takes footnote marks and brackets off the end. A bracket that holds a unit is no remark.
func (n *numeral) cutRemarks(rest string) string {
	for {
		rest = strings.TrimSpace(rest)
		cut := strings.TrimRight(rest, "*†‡§¹")
		if bare := strings.TrimRight(rest, "²³"); strings.HasSuffix(bare, ")") {
			cut = bare // elsewhere they are powers
		}
		if open := strings.LastIndexAny(rest, "(["); open >= 0 && (rest[len(rest)-1] == ')' || rest[len(rest)-1] == ']') {
			inside := rest[open+1 : len(rest)-1]
			if _, unit := unitOf(inside); open == 0 && len(inside) > 1 && (unit || scaleOf(inside, true) > 0) {
				return inside
			}
			cut = rest[:open]
		}
		if cut == rest {
			return rest
		}
		rest, n.remark = cut, true
	}
}

// set gives the numeral's exact value under a decimal mark that it fits.
func (n *numeral) set(d *apd.Decimal, decimal byte) {
	var room [maxNumeral]byte
	digits, small, exponent, fraction := room[:0], uint64(0), n.exponent, false
	for i := range len(n.body) {
		if c := n.body[i]; isDigit(c) {
			digits, small = append(digits, c), small*10+uint64(c-'0')
			if fraction {
				exponent--
			}
		} else if c == decimal {
			fraction = true
		}
	}
	for ; exponent > 0 && len(digits) < 19; exponent-- {
		digits, small = append(digits, '0'), small*10
	}
	if len(digits) <= 19 {
		d.Coeff.SetUint64(small)
	} else {
		d.Coeff.SetString(string(digits), 10)
	}
	d.Exponent, d.Negative = exponent, n.negative && d.Coeff.Sign() != 0
}
