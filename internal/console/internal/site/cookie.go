package site

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/binary"
	"net/http"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
)

// sessionTerm is how long a browser stays signed in. The term is the cookie's
// and not its token's, since the agents that a token creates end with it.
const sessionTerm = 30 * 24 * time.Hour

// session is what a cookie holds, sealed under a key of the swarm. So any member
// accepts it, and the API does not.
type session struct {
	token string
	ends  time.Time
}

func (s *site) cookieName() string { return "moot_" + s.Swarm() }

func (s *site) sealer() (cipher.AEAD, error) {
	block, err := aes.NewCipher(s.SessionKey())
	if err != nil {
		return nil, contracts.ErrNoQuorum.Errorf("this node is not a member of a swarm yet: /readyz says what it waits for")
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (s *site) seal(of session) (string, error) {
	sealer, err := s.sealer()
	if err != nil {
		return "", err
	}
	plain := append(binary.BigEndian.AppendUint64(nil, uint64(of.ends.Unix())), of.token...)
	return base64.RawURLEncoding.EncodeToString(sealer.Seal(nil, nil, plain, nil)), nil
}

func (s *site) sessionOf(r *http.Request) (session, error) {
	sealer, err := s.sealer()
	if err != nil {
		return session{}, err
	}
	for _, cookie := range r.CookiesNamed(s.cookieName()) {
		sealed, _ := base64.RawURLEncoding.DecodeString(cookie.Value) // what is not whole does not open
		if plain, err := sealer.Open(nil, nil, sealed, nil); err == nil {
			return session{string(plain[8:]), time.Unix(int64(binary.BigEndian.Uint64(plain)), 0)}, nil
		}
	}
	return session{}, errSignedOut
}

// setCookie deletes the cookie if sealed is empty. The browser keeps it beyond
// the session's end, so that its return can end the token too.
func (s *site) setCookie(v *Visit, sealed string) {
	cookie := &http.Cookie{
		Name: s.cookieName(), Value: sealed, Path: Root, MaxAge: int(12 * sessionTerm.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: v.Request.TLS != nil || strings.HasPrefix(v.Request.Header.Get("Origin"), "https://"),
	}
	if sealed == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(v.w, cookie)
}
