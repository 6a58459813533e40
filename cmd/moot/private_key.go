package main

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strings"

	"golang.org/x/crypto/ssh"
)

// readPrivateKey takes the counterpart of each form that public_key takes. Its
// errors never show the text.
func readPrivateKey(path string) (ed25519.PrivateKey, error) {
	text, err := readSmallText(path)
	if err != nil {
		return nil, err
	}
	parsed, err := ssh.ParseRawPrivateKey(text)
	switch key := parsed.(type) {
	case ed25519.PrivateKey:
		return key, nil
	case *ed25519.PrivateKey:
		return *key, nil
	}
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked || bytes.Contains(text, []byte("ENCRYPTED")) {
		return nil, invalid("the key in %s has a passphrase: decrypt it into a pipe, and give --key-file -", path)
	}
	word := strings.TrimRight(strings.TrimSpace(string(text)), "=")
	for _, decode := range []func(string) ([]byte, error){hex.DecodeString, base64.RawStdEncoding.DecodeString, base64.RawURLEncoding.DecodeString} {
		if raw, err := decode(word); err == nil && (len(raw) == ed25519.SeedSize || len(raw) == ed25519.PrivateKeySize) {
			return ed25519.NewKeyFromSeed(raw[:ed25519.SeedSize]), nil
		}
	}
	return nil, invalid(`%s is not an Ed25519 private key: give what "openssl genpkey -algorithm ed25519" or "ssh-keygen -t ed25519" wrote, or its seed in hex or base64`, path)
}
