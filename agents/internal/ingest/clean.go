package ingest

import (
	"html"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/moot/moot/agents/internal/lazy"
)

var entity = lazy.Regexp(`&(amp;)*(#\d{1,7}|#[xX][[:xdigit:]]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,9});`)

// cleanText undoes what exports do to text. An entity needs its semicolon, or an address with &copy=1 would change.
func cleanText(text string) (clean string, entities bool) {
	clean = text
	if strings.IndexByte(text, '&') >= 0 {
		clean = entity().ReplaceAllStringFunc(text, func(written string) string {
			name := entity().FindStringSubmatch(written)[2]
			if plain := html.UnescapeString("&" + name + ";"); !strings.HasSuffix(plain, ";") {
				return plain
			}
			return strings.ReplaceAll(written, "&amp;", "&")
		})
		entities = clean != text
	}
	if len(clean) > 2 && clean[0] == '=' && clean[1] == '"' && strings.IndexByte(clean[2:], '"') == len(clean)-3 {
		clean = clean[2 : len(clean)-1] // how exports keep a spreadsheet from dropping leading zeros
	}
	for i := range len(clean) {
		if clean[i] >= 0x80 || clean[i] == 0 || clean[i] == 0x1a {
			clean = norm.NFC.String(strings.Trim(clean, "\x00\x1a\u200b\u200e\u200f\ufeff"))
			if strings.ContainsAny(clean, "０１２３４５６７８９") && strings.Trim(clean, "０１２３４５６７８９．，－＋％／：￥.,-/: ") == "" {
				clean = norm.NFKC.String(clean)
			}
			break
		}
	}
	return strings.TrimSpace(clean), entities
}

// clean merges the texts that are equal once they are clean. It comes before the column is compacted.
func (c *rawColumn) clean() (entities bool) {
	changed := false
	for code, text := range c.texts {
		clean, had := cleanText(text)
		c.texts[code], changed, entities = clean, changed || clean != text, entities || had
	}
	if !changed {
		return false
	}
	merged, renamed := newColumn(), make([]uint32, len(c.texts))
	for code, text := range c.texts {
		if renamed[code] = merged.intern(text); c.isNative(code) {
			merged.native = resized(merged.native, len(merged.texts))
			merged.native[renamed[code]] = true
		}
	}
	for row, code := range c.codes {
		c.codes[row] = renamed[code]
	}
	c.texts, c.native = merged.texts, merged.native
	return entities
}

func (g *grid) clean() (entities bool) {
	for _, c := range g.columns {
		entities = c != nil && c.clean() || entities
	}
	return entities
}
