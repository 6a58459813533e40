package contracts

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"slices"
	"strings"
)

// What stands before the 32 bytes of an Ed25519 key in each of its wrappings.
const (
	pkixPrefix    = "\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00" // RFC 8410
	openSSHPrefix = "\x00\x00\x00\x0bssh-ed25519\x00\x00\x00\x20"      // RFC 8709
)

// checkPublicKey rewrites a key as base64. Its errors never show the text,
// which may be a private key.
func checkPublicKey(field string, text *string) error {
	if *text == "" {
		return nil
	}
	if err := checkText(field, *text); err != nil {
		return err
	}
	if strings.Contains(*text, "PRIVATE KEY") {
		return ErrInvalid.Errorf(`%s is a private key: keep that to yourself, and give the .pub file or what "openssl pkey -pubout" prints`, field)
	}
	key := keyBytes(strings.TrimSpace(strings.TrimPrefix(*text, "\ufeff")))
	for _, prefix := range []string{"", pkixPrefix, openSSHPrefix} {
		if bare, ok := bytes.CutPrefix(key, []byte(prefix)); ok && len(bare) == ed25519.PublicKeySize {
			*text = base64.StdEncoding.EncodeToString(bare)
			return nil
		}
	}
	return ErrInvalid.Errorf("%s is not one Ed25519 public key: give PEM, a line that starts with ssh-ed25519, or the key's 32 bytes as base64 or hex", field)
}

// keyBytes takes the text encoding off, or gives nil.
func keyBytes(text string) []byte {
	if block, rest := pem.Decode([]byte(text)); block != nil && len(rest) == 0 {
		return block.Bytes
	}
	words := strings.Fields(text)
	if i := slices.Index(words, "ssh-ed25519"); i >= 0 && i+1 < len(words) && !strings.Contains(text, "\n") {
		text = words[i+1]
	}
	if key, err := hex.DecodeString(strings.TrimPrefix(text, "0x")); err == nil {
		return key
	}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		if key, err := encoding.DecodeString(strings.TrimRight(text, "=")); err == nil {
			return key
		}
	}
	return nil
}
