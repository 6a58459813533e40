package identity

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
)

const hidden = "(secret)"

// Secret is the one secret of a swarm. Printing or logging it shows nothing.
type Secret [32]byte

// NewSecret makes the secret of a new swarm.
func NewSecret() Secret { return Secret(randomBytes(len(Secret{}))) }

// ParseSecret reads what Text wrote, or the same 32 bytes in base64, as editors
// and shells save it. Its errors never repeat the text.
func ParseSecret(text string) (Secret, error) {
	text = strings.TrimSpace(withoutByteOrderMark(text))
	if text == "" {
		return Secret{}, errors.New(`the swarm's secret is empty: make one with "moot keygen"`)
	}
	raw, err := hex.DecodeString(text)
	if err != nil && strings.HasSuffix(text, "=") {
		raw, err = base64.StdEncoding.DecodeString(text)
	}
	if err != nil || len(raw) != len(Secret{}) {
		return Secret{}, fmt.Errorf(`the swarm's secret must be the 64 hexadecimal digits that "moot keygen" prints, `+
			"and this is something else, %d bytes long", len(text))
	}
	if Secret(raw) == (Secret{}) {
		return Secret{}, errors.New(`the swarm's secret is all zeros: make one with "moot keygen"`)
	}
	return Secret(raw), nil
}

// withoutByteOrderMark also undoes the UTF-16 that ">" writes in Windows
// PowerShell. A secret is ASCII, so dropping the zero bytes is enough.
func withoutByteOrderMark(text string) string {
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return strings.ReplaceAll(text[2:], "\x00", "")
	}
	return strings.TrimPrefix(text, "\ufeff")
}

// Text is the secret as "moot keygen" prints it.
func (s Secret) Text() string { return hex.EncodeToString(s[:]) }

// Format hides the secret from every verb of fmt.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, hidden) }

// LogValue hides the secret from slog.
func (Secret) LogValue() slog.Value { return slog.StringValue(hidden) }

// SwarmID names the swarm in public, across all its incarnations.
func (s Secret) SwarmID() string { return word.EncodeToString(s.derive("swarm id")[:10]) }

// GossipKey is the AES-256 key of gossip, until the first rotation.
func (s Secret) GossipKey() []byte { return s.derive("gossip key") }

// SessionKey seals the cookies of the console.
func (s Secret) SessionKey() []byte { return s.derive("session key") }

// LedgerKey signs checkpoints. Every member has it, and so has a restored swarm.
func (s Secret) LedgerKey() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(s.derive("ledger key")) }

// OwnerToken is the first token of a swarm whose founders were given none. Each
// of them can write it to its own folder without an exchange.
func (s Secret) OwnerToken() string { return "moot_" + word.EncodeToString(s.derive("owner token")) }

// WebhookSecret is the key of a webhook's signatures, as Standard Webhooks writes it.
func (s Secret) WebhookSecret(id string) string {
	return "whsec_" + base64.StdEncoding.EncodeToString(s.derive("webhook secret "+id))
}

// pingCodeDigits has 128 bits.
const pingCodeDigits = 32

// PingSecret ends a ping URL: the id, and a code for it that only members can make.
func (s Secret) PingSecret(domain, id string) string {
	return id + hex.EncodeToString(s.derive("ping " + domain + "/" + id))[:pingCodeDigits]
}

// PingID gives the id in what PingSecret made, and false for anything else.
func (s Secret) PingID(domain, secret string) (id string, ok bool) {
	id = secret[:max(len(secret)-pingCodeDigits, 0)]
	return id, hmac.Equal([]byte(secret), []byte(s.PingSecret(domain, id)))
}

func (s Secret) derive(purpose string) []byte {
	key, err := hkdf.Key(sha256.New, s[:], nil, "moot v1 "+purpose, 32)
	if err != nil {
		panic(err) // HKDF refuses only lengths, and these are fixed.
	}
	return key
}
