//go:build browser

// Package browser uses the console in Chromium, on swarms of real processes.
package browser

import (
	"testing"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return harness.Must(value, err) }

// signedIn opens a browser, and signs in as c's account by a link.
func signedIn(t *testing.T, c *client.Client) *tab {
	t.Helper()
	b := newTab(t)
	b.open(must(c.SignInCreate(t.Context(), contracts.CreateSignIn{}))(t).Link)
	b.await("#menu")
	return b
}

// person gives a new person with a role in the domain default.
func person(t *testing.T, s *harness.Swarm, name string, role contracts.Role) *client.Client {
	t.Helper()
	made := must(s.Client().AccountCreate(t.Context(), contracts.CreateAccount{Name: name, Kind: contracts.KindPerson}))(t)
	must(s.Client().RoleAssign(t.Context(), contracts.AssignRole{Account: name, Role: role}))(t)
	return s.ClientAs(made.Token)
}
