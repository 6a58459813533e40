package knowledge

import (
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// What one call may look through before it gives a next, since writes wait for it.
const (
	maxLooks     = 2000
	maxLookBytes = 2 << 20
)

// search has no index of words: what a word is depends on the Unicode tables of
// a release, and stored rows must not.
func search(tx *store.Tx, c *ops.Call, in *contracts.SearchKnowledge) (*contracts.Page[contracts.KnowledgeItem], error) {
	var (
		pager        = ops.NewPager[contracts.KnowledgeItem](in.Limit)
		wanted       = words(in.Query)
		looks, bytes int
		last         string
	)
	for it := range selected(tx, c, &contracts.ListKnowledge{Prefix: in.Prefix, MinTier: in.MinTier, After: in.After}) {
		if looks >= maxLooks || bytes >= maxLookBytes {
			pager.Page().Next = last
			break
		}
		if it.has(tx, wanted) && !pager.Add(it.show(tx), it.key, it.size()) {
			break
		}
		looks, bytes, last = looks+1, bytes+it.size(), it.key
	}
	return pager.Page(), nil
}

// has reports whether each word is in the key without its separators, or in the value.
func (it *item) has(tx *store.Tx, wanted []string) bool {
	text := strings.Join(words(it.key), "") + " " + fold(plainText(textOf(tx, it.key, it.shown)))
	return !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(text, word) })
}

func fold(text string) string { return cases.Fold().String(norm.NFKC.String(text)) }

func words(text string) []string {
	return strings.FieldsFunc(fold(text), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
}

// plainText gives a JSON value with the escapes in its strings undone.
func plainText(value string) string {
	if !strings.Contains(value, `\`) {
		return value
	}
	var text strings.Builder
	tokens := jsontext.NewDecoder(strings.NewReader(value))
	for token, err := tokens.ReadToken(); err == nil; token, err = tokens.ReadToken() {
		text.WriteString(token.String())
		text.WriteByte(' ')
	}
	return text.String()
}
