package site

import (
	"errors"
	"strings"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

var errSignedOut = contracts.ErrUnauthenticated.Errorf("you are signed out: load the page again, and sign in")

// identify asks who the visitor is. Without a quorum the node's own copy has to
// do, so that the page of the swarm can say what is wrong.
func (s *site) identify(v *Visit) error {
	session, err := s.sessionOf(v.Request)
	if err != nil {
		return err
	}
	if time.Now().After(session.ends) {
		return errSignedOut
	}
	c := client.New(s.As(session.token), "")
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
	sealed, err := s.seal(session{token, time.Now().Add(sessionTerm)})
	if err != nil {
		return err
	}
	_ = s.revokeSession(v) // the earlier cookie is replaced in any case
	s.setCookie(v, sealed)
	return v.Done(within(v.Field("_then")))
}

// exchange gives a token that signing out can end without ending the one given.
func (s *site) exchange(v *Visit, secret string) (string, error) {
	c := client.New(s.As(secret), "")
	if _, err := c.AccountWhoami(v.Context(), contracts.Whoami{}); err == nil {
		made, err := c.TokenCreate(v.Context(), contracts.CreateToken{}, v.Key())
		return made.Token, err
	}
	made, err := c.SignInRedeem(v.Context(), contracts.RedeemSignIn{}, v.Key())
	if errors.Is(err, contracts.ErrUnauthenticated) {
		err = contracts.ErrDenied.Errorf(`this link or token does not work. A link works once, and only until it expires: ask its sender for a new one, or run "moot console"`)
	}
	return made.Token, err
}

// revokeSession ends the token in the cookie.
func (s *site) revokeSession(v *Visit) error {
	session, err := s.sessionOf(v.Request)
	if err != nil {
		return err
	}
	c := client.New(s.As(session.token), "")
	me, err := c.AccountWhoami(v.Context(), contracts.Whoami{})
	if err == nil {
		_, err = c.TokenRevoke(v.Context(), contracts.RevokeToken{ID: me.TokenID})
	}
	return err
}

// signOut leaves the browser signed out also when the token cannot be ended, as
// without a quorum, or when it is narrowed.
func (s *site) signOut(v *Visit) error {
	_ = s.revokeSession(v)
	s.setCookie(v, "")
	return v.Done(contracts.SignInPath)
}
