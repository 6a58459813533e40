package site

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// sessionTerm is the life of the token in a browser's cookie.
const sessionTerm = 30 * 24 * time.Hour

var errSignedOut = contracts.ErrUnauthenticated.Errorf("you are signed out: load the page again, and sign in")

// cookie holds a token of the session's own, so any member accepts it. Its path
// keeps it from the API, which takes no cookies.
func (s *site) cookie(r *http.Request, token string, life time.Duration) *http.Cookie {
	return &http.Cookie{
		Name: "moot_" + s.Swarm(), Value: token, Path: Root, MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: r.TLS != nil || strings.HasPrefix(r.Header.Get("Origin"), "https://"),
	}
}

// identify asks who the visitor is. Without a quorum the node's own copy has to
// do, so that the page of the swarm can say what is wrong.
func (s *site) identify(v *Visit) error {
	cookie, err := v.Request.Cookie(s.cookie(v.Request, "", 0).Name)
	if err != nil || cookie.Value == "" {
		return errSignedOut
	}
	c := client.New(s.As(cookie.Value), "")
	me, err := c.AccountWhoami(v.Context(), contracts.Whoami{})
	if errors.Is(err, contracts.ErrNoQuorum) {
		if own, staleErr := c.AccountWhoami(v.Context(), contracts.Whoami{Stale: true}); staleErr == nil {
			me, err, v.noQuorum = own, nil, true
		}
	}
	if errors.Is(err, contracts.ErrUnauthenticated) {
		return errSignedOut
	}
	if err == nil {
		v.Me, v.Client = me, c
	}
	return err
}

type signInView struct{ Then string }

func (s *site) showSignIn(v *Visit) error {
	v.Title = "Sign in"
	return Render(v, "signin", signInView{Root})
}

// signIn takes a link, a link's secret or a token.
func (s *site) signIn(v *Visit) error {
	if err := v.ParseForm(); err != nil {
		return err
	}
	secret := strings.TrimSpace(v.Field("secret"))
	if _, fragment, isLink := strings.Cut(secret, "#"); isLink {
		secret = fragment
	}
	if secret == "" {
		return contracts.ErrInvalid.Errorf(`paste a sign-in link or a token: "moot console" prints a link`)
	}
	// Else a stranger's link would put the person in the stranger's account unawares.
	if v.Field("unasked") != "" && s.identify(v) == nil {
		return contracts.ErrConflict.Errorf("you are signed in as %s: press Sign in to use this link instead", v.Me.Account.Name)
	}
	token, err := s.exchange(v, secret)
	if err != nil {
		return err
	}
	s.revokeSession(v)
	http.SetCookie(v.w, s.cookie(v.Request, token, sessionTerm))
	return v.Done(within(v.Field("_then")))
}

// exchange gives a token that signing out can end without ending the one given.
func (s *site) exchange(v *Visit, secret string) (string, error) {
	c, expires := client.New(s.As(secret), ""), contracts.When{In: contracts.Duration(sessionTerm)}
	if _, err := c.AccountWhoami(v.Context(), contracts.Whoami{}); err == nil {
		made, err := c.TokenCreate(v.Context(), contracts.CreateToken{Expires: expires}, v.Key())
		return made.Token, err
	}
	made, err := c.SignInRedeem(v.Context(), contracts.RedeemSignIn{Expires: expires}, v.Key())
	if errors.Is(err, contracts.ErrUnauthenticated) {
		err = contracts.ErrDenied.Errorf(`this link or token does not work. A link works once, and only until it expires: ask its sender for a new one, or run "moot console"`)
	}
	return made.Token, err
}

// revokeSession ends the token in the cookie, if it can. One that it cannot end
// is in no browser afterwards, and expires.
func (s *site) revokeSession(v *Visit) {
	if s.identify(v) == nil {
		_, _ = v.Client.TokenRevoke(v.Context(), contracts.RevokeToken{ID: v.Me.TokenID})
	}
}

func (s *site) signOut(v *Visit) error {
	s.revokeSession(v)
	http.SetCookie(v.w, s.cookie(v.Request, "", -time.Second))
	return v.Done(contracts.SignInPath)
}
