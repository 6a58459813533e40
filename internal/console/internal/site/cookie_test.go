package site

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestACookieOpensOnlyInItsSwarmAndTerm(t *testing.T) {
	swarm := func(key byte) *site {
		return &site{Config: Config{Swarm: func() string { return "s" }, SessionKey: func() []byte { return bytes.Repeat([]byte{key}, 32) }}}
	}
	with := func(value string) *http.Request {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, Root, nil)
		r.AddCookie(&http.Cookie{Name: "moot_s", Value: value})
		return r
	}
	ended := session{"moot_secret", time.Now().Add(-time.Minute).Truncate(time.Second)}
	sealed, err := swarm(1).seal(ended)
	if err != nil || strings.Contains(sealed, ended.token) {
		t.Fatal(sealed, err)
	}
	if got, err := swarm(1).sessionOf(with(sealed)); err != nil || got.token != ended.token || !got.ends.Equal(ended.ends) {
		t.Errorf("it opens as %v, %v", got, err)
	}
	if err := swarm(1).identify(&Visit{Request: with(sealed)}); !errors.Is(err, errSignedOut) {
		t.Errorf("after its term: %v", err)
	}
	for value, at := range map[string]*site{sealed: swarm(2), sealed[1:]: swarm(1), ended.token: swarm(1), "": swarm(1)} {
		if _, err := at.sessionOf(with(value)); !errors.Is(err, errSignedOut) {
			t.Errorf("%q: %v", value, err)
		}
	}
}
