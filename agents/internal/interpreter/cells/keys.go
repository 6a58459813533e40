package cells

import (
	"hash/crc32"
	"slices"
	"strings"
	"unicode"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/agents/internal/sheet"
)

// withKey gives the codes of the cells that have a key.
func (p *Profile) withKey(c *sheet.Column, key string) (codes []uint32) {
	p.keysOnce.Do(func() { p.indexKeys(c) })
	hash := hashOf(key, nil)
	at, _ := slices.BinarySearch(p.keys, hash<<32)
	for ; key != "" && at < len(p.keys) && p.keys[at]>>32 == hash; at++ {
		if code := uint32(p.keys[at]); english.Key(english.Tokens(c.Texts[code])) == key {
			codes = append(codes, code)
		}
	}
	return codes
}

func (p *Profile) indexKeys(c *sheet.Column) {
	buffer := make([]byte, 0, longest)
	for code, text := range c.Texts {
		if !p.worded(c, code) {
			continue
		}
		// A plain text has the letters and digits of its key, so a million of them need not be cut into tokens.
		if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || r == '&' || r == '\'' }) {
			text = english.Key(english.Tokens(text))
		}
		p.keys = append(p.keys, hashOf(text, buffer)<<32|uint64(code))
	}
	slices.Sort(p.keys)
}

// hashOf heeds only letters and digits, and not their case.
func hashOf(text string, buffer []byte) uint64 {
	for _, b := range []byte(text) {
		switch {
		case b >= 'A' && b <= 'Z':
			buffer = append(buffer, b+'a'-'A')
		case b >= 'a' && b <= 'z', b >= '0' && b <= '9', b > unicode.MaxASCII:
			buffer = append(buffer, b)
		}
	}
	return uint64(crc32.ChecksumIEEE(buffer))
}
