// Package english knows the language, and nothing of any one table: how a text
// falls into words, which words steer a calculation, how numbers and dates are
// spelled, and which words mean the same.
package english

import (
	"html"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Token is a word, a number or a sign.
type Token struct {
	Text   string // as written
	Word   string // in lower case, without accents
	Stem   string
	Spaced bool // whether something stood between it and the token before
	Sign   bool // not a word or a number
	Quote  int  // which pair of quotation marks holds it, from 1
}

// Capital reports whether the token starts with a capital letter.
func (t Token) Capital() bool {
	return t.Text != "" && unicode.IsUpper([]rune(t.Text)[0])
}

var (
	plainMarks = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "`", `"`, "–", "-", "—", "-", "−", "-",
		"≥", ">=", "≤", "<=", "≠", "!=", "<>", "!=", "==", "=")
	plainLetters = strings.NewReplacer("ß", "ss", "ø", "o", "æ", "ae", "œ", "oe", "ð", "d", "đ", "d", "ł", "l", "ı", "i", "'", "")
)

// Tokens cuts a question, a header or a cell into tokens.
func Tokens(text string) []Token {
	if strings.Contains(text, "&") {
		text = html.UnescapeString(text)
	}
	s := []rune(plainMarks.Replace(text))
	var (
		tokens        []Token
		quotes, quote int
		opener        rune
		spaced        bool
	)
	add := func(text, word string, sign bool) {
		tokens = append(tokens, Token{Text: text, Word: word, Stem: Stem(word), Spaced: spaced, Sign: sign, Quote: quote})
		spaced = false
	}
	for i := 0; i < len(s); {
		r, end := s[i], i+1
		switch {
		case inWord(r) || startsNumber(s, i):
			end = wordEnd(s, i)
			text := string(s[i:end])
			switch lower := strings.ToLower(text); {
			case strings.HasSuffix(lower, "n't") && len(text) > 3:
				add(text[:len(text)-3], fold(text[:len(text)-3]), false)
				add("n't", "not", false)
			case strings.HasSuffix(lower, "'s") && len(text) > 2:
				add(text[:len(text)-2], fold(text[:len(text)-2]), false)
				add("'s", "s", false)
			default:
				add(text, fold(text), false)
			}
		case quote != 0 && r == opener:
			quote = 0
		case quote == 0 && (r == '"' || r == '\'' && !inWord(at(s, i-1))) && strings.ContainsRune(string(s[end:]), r):
			quotes++
			quote, opener = quotes, r
		case strings.ContainsRune("<>!", r) && at(s, end) == '=':
			end++
			add(string(s[i:end]), string(s[i:end]), true)
		case r == '&':
			add("&", "and", false)
		case r == '-' && at(s, i-1) == ' ' && at(s, end) == ' ', strings.ContainsRune(",%$€£¥<>=+*/#", r):
			add(string(r), string(r), true)
		default:
			spaced = true
		}
		i = end
	}
	return tokens
}

func at(s []rune, i int) rune {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

func inWord(r rune) bool { return unicode.IsLetter(r) || digit(r) || unicode.Is(unicode.Mn, r) }

func digit(r rune) bool { return r >= '0' && r <= '9' }

func startsNumber(s []rune, i int) bool {
	next := at(s, i+1)
	return (s[i] == '-' || s[i] == '.') && !inWord(at(s, i-1)) && (digit(next) || s[i] == '-' && next == '.' && digit(at(s, i+2)))
}

// wordEnd keeps together what is read as one: 1,200.5, 2024-03-01, O'Neill, C++ and B-.
func wordEnd(s []rune, start int) int {
	for i := start + 1; ; i++ {
		r, before, after := at(s, i), s[i-1], at(s, i+1)
		switch {
		case inWord(r):
		case r == '\'' && unicode.IsLetter(after):
		case r == ',' && digit(before) && digit(after) && digit(at(s, i+2)) && digit(at(s, i+3)) && !digit(at(s, i+4)):
		case r != 0 && strings.ContainsRune(".:/-", r) && (digit(before) || before == '-') && digit(after):
		case r != 0 && strings.ContainsRune("+#-", r) && i-start <= 2 && unicode.IsLetter(s[start]) && !digit(before) && !inWord(after):
		default:
			return i
		}
	}
}

func fold(word string) string {
	word = strings.ToLower(word)
	if !strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII || r == '\'' }) {
		return word
	}
	return plainLetters.Replace(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(word)))
}

// Key is the same for all spellings of a text that differ in case, accents,
// spaces and punctuation.
func Key(tokens []Token) string {
	var key []byte
	for _, t := range tokens {
		if t.Word == "" || t.Sign && !strings.ContainsAny(t.Word, "<>+") {
			continue
		}
		if len(key) > 0 && digit(rune(key[len(key)-1])) && digit(rune(t.Word[0])) {
			key = append(key, ' ')
		}
		key = append(key, t.Word...)
	}
	return string(key)
}

// Text puts tokens together again.
func Text(tokens []Token) string {
	var text strings.Builder
	for i, t := range tokens {
		if i > 0 && t.Spaced {
			text.WriteByte(' ')
		}
		text.WriteString(t.Text)
	}
	return text.String()
}

// NameTokens cuts the name of a table or column, also where its case changes
// and where letters meet digits. An initial is cut from a common noun, as in fname.
func NameTokens(name string) []Token {
	var spaced strings.Builder
	s := []rune(name)
	for i, r := range s {
		before, after := at(s, i-1), at(s, i+1)
		if unicode.IsUpper(r) && (unicode.IsLower(before) || unicode.IsUpper(before) && unicode.IsLower(after) && inWord(at(s, i+2))) ||
			digit(r) && unicode.IsLetter(before) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
	}
	var tokens []Token
	for _, t := range Tokens(spaced.String()) {
		switch {
		case t.Word == "percap" || t.Word == "percapita":
			tokens = append(tokens, Tokens("per capita")...)
		case len(t.Word) > 4 && t.Word[0] >= 'a' && t.Word[0] <= 'z' && Among(t.Word[1:], "class name type code date"):
			tokens = append(tokens, Tokens(t.Word[:1]+" "+t.Word[1:])...)
		default:
			tokens = append(tokens, t)
		}
	}
	return tokens
}
