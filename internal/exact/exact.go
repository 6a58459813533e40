// Package exact shows a value to a person who decides on it, with nothing
// hidden. It makes no compatibility promise.
package exact

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

const blankBraille = 0x2800

// unseen reports that a character leaves no mark, or one like a plain space's.
func unseen(r rune) bool {
	return !unicode.IsPrint(r) || r == blankBraille || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// JSON lays JSON out for a person who has to answer for all of it. Nothing is
// cut, whatever cannot be seen is an escape, and the text means what value does.
func JSON(value []byte) (string, error) {
	indented := jsontext.Value(value).Clone()
	if err := indented.Indent(jsontext.WithIndent("  "), jsontext.AllowDuplicateNames(false), jsontext.AllowInvalidUTF8(false)); err != nil {
		return "", err
	}
	var text strings.Builder
	for _, r := range string(indented) {
		if r == '\n' || !unseen(r) { // in a string, a line's end is an escape already
			text.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&text, `\u%04x`, unit)
		}
	}
	return text.String(), nil
}

// Quoted is JSON for a text, which it keeps on one line.
func Quoted(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // what is not UTF-8 becomes U+FFFD
	exact, _ := JSON(quoted)                     // it is JSON
	return exact
}
