package identity

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

var sampleInvite = Invite{
	Addrs:       []string{"127.0.0.1:7401", "[::1]:7401"},
	Pin:         Pin{1, 2, 3},
	Incarnation: "abcdefghijklmnop",
	ID:          "one",
	Secret:      "sesame",
}

func TestInviteIsOneWordThatSurvivesPasting(t *testing.T) {
	text := sampleInvite.Encode()
	if !regexp.MustCompile(`^moot1_[a-z2-7]+$`).MatchString(text) {
		t.Errorf("%s needs quoting", text)
	}
	for _, pasted := range []string{text, " " + text + "\r\n", "\ufeff" + text, text[:70] + "\n  " + text[70:], strings.ToUpper(text)} {
		if got, err := ParseInvite(pasted); err != nil || !reflect.DeepEqual(got, sampleInvite) {
			t.Errorf("%q: %v", pasted, err)
		}
	}
}

func TestEveryTypoAndCutIsNoticed(t *testing.T) {
	text := sampleInvite.Encode()
	for i := len(invitePrefix); i < len(text); i++ {
		variants := []string{text[:i], text[:i] + text[i+1:], text[:i] + "q" + text[i:]}
		for _, letter := range "abcdefghijklmnopqrstuvwxyz0123456789" {
			if byte(letter) != text[i] {
				variants = append(variants, text[:i]+string(letter)+text[i+1:])
			}
		}
		for _, variant := range variants {
			if _, err := ParseInvite(variant); !errors.Is(err, errInviteDamaged) {
				t.Fatalf("%s: %v", variant, err)
			}
		}
	}
}

func TestOtherTextIsToldApart(t *testing.T) {
	for text, want := range map[string]error{
		"":                       errNoInvite,
		"127.0.0.1:7401":         errNoInvite,
		NewSecret().OwnerToken(): errNoInvite,
		invitePrefix + strings.Repeat("a", maxInviteLength): errNoInvite,
		"moot2_abcdef":    errInviteVersion,
		Invite{}.Encode(): errInviteDamaged,
		Invite{Addrs: []string{"no-port"}}.Encode(): errInviteDamaged,
		Invite{Addrs: []string{"a\x1b:1"}}.Encode(): errInviteDamaged,
	} {
		if _, err := ParseInvite(text); !errors.Is(err, want) {
			t.Errorf("%.40q: %v, want %v", text, err, want)
		}
	}
}

func FuzzParseInvite(f *testing.F) {
	text := sampleInvite.Encode()
	raw, _ := word.DecodeString(text[len(invitePrefix):])
	f.Add([]byte(text))
	f.Add(raw[:len(raw)-crc32.Size])
	f.Fuzz(func(t *testing.T, input []byte) {
		// The second form has a right checksum, which the fuzzer would never find.
		sealed := binary.BigEndian.AppendUint32([]byte(string(input)), crc32.ChecksumIEEE(input))
		for _, text := range []string{string(input), invitePrefix + word.EncodeToString(sealed)} {
			in, err := ParseInvite(text)
			if err != nil {
				continue
			}
			if again, err := ParseInvite(in.Encode()); err != nil || len(in.Addrs) == 0 || !reflect.DeepEqual(again, in) {
				t.Fatalf("%q does not survive a round trip: %v", text, err)
			}
		}
	})
}
