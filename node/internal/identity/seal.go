package identity

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
)

const sealNonceBytes = 12

// SealAPIKey encrypts a model's key so that it opens only for one domain and URL.
// The nonce follows from the input, so that a call which is repeated under its
// idempotency key is the same call on any node.
func (s Secret) SealAPIKey(domain, url, key string) string {
	place := domain + "\x00" + url
	mac := hmac.New(sha256.New, s.derive("api key nonce"))
	mac.Write([]byte(place + "\x00" + key))
	nonce := mac.Sum(nil)[:sealNonceBytes:sealNonceBytes]
	return base64.RawStdEncoding.EncodeToString(s.sealer().Seal(nonce, nonce, []byte(key), []byte(place)))
}

// UnsealAPIKey reverses SealAPIKey.
func (s Secret) UnsealAPIKey(domain, url, sealed string) (string, error) {
	if raw, err := base64.RawStdEncoding.DecodeString(sealed); err == nil && len(raw) >= sealNonceBytes {
		if key, err := s.sealer().Open(nil, raw[:sealNonceBytes], raw[sealNonceBytes:], []byte(domain+"\x00"+url)); err == nil {
			return string(key), nil
		}
	}
	return "", errors.New("its API key was sealed for another swarm, domain or URL: set the policy again with the key")
}

func (s Secret) sealer() cipher.AEAD {
	block, _ := aes.NewCipher(s.derive("api key")) // refuses only lengths, and this one is fixed
	sealer, _ := cipher.NewGCM(block)
	return sealer
}
