package govern

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

// choiceLabel gives a string as its words, unless some could not be seen.
func choiceLabel(option json.RawMessage) string {
	if text := site.Text(option); strings.TrimSpace(text) != "" && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return text
	}
	return site.Exact(option)
}

// choiceIsOpen reports whether an answer may be other than the options.
func choiceIsOpen(c contracts.Choice) bool {
	return len(c.Options) == 0 || slices.ContainsFunc(c.Options, func(option json.RawMessage) bool {
		return len(option) == 0 || !strings.ContainsAny(string(option[:1]), `"-0123456789`)
	})
}

// sideLabel gives a concept as its defining words.
func sideLabel(value json.RawMessage) string {
	var concept struct{ Means string }
	_ = json.Unmarshal(value, &concept) // other values have none
	return cmp.Or(concept.Means, site.Text(value))
}
