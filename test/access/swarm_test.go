// Package access_test holds a real node to who may do what, and to what one
// domain can learn of another.
package access_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot"
	"github.com/moot/moot/contracts"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, invite string) *moot.Node {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	node, err := moot.Start(ctx, moot.Config{DataDir: t.TempDir(), HTTPAddr: "127.0.0.1:0", ClusterAddr: "127.0.0.1:0", Invite: invite})
	check(t, err)
	t.Cleanup(func() { check(t, node.Close()) })
	check(t, node.Ready(ctx))
	return node
}

// user calls one node over HTTP, with one token and in one domain.
type user struct {
	t                  *testing.T
	url                string
	name, token, where string
	header             http.Header
}

func ownerOf(t *testing.T, node *moot.Node) user {
	token, err := node.OwnerToken()
	check(t, err)
	return user{t: t, url: node.URL(), name: "owner", token: token, where: contracts.DefaultDomain}
}

func (u user) in(domain string) user {
	u.where = domain
	return u
}

func (u user) as(name, token string) user {
	u.name, u.token = name, token
	return u
}

func (u user) with(header string, value any) user {
	u.header = http.Header{header: {fmt.Sprint(value)}}
	return u
}

// person registers one, with no role. Its receiver is a server admin.
func (u user) person(name string) user {
	return u.as(name, u.do("account.create", `{"name": %q, "kind": "person"}`, name).Token)
}

func (u user) open(name, input string) (*http.Response, error) {
	path := "/v1/" + name
	if op, err := contracts.Lookup(strings.Split(name, "?")[0]); err == nil && !op.SwarmWide() {
		path = "/v1/" + u.where + "/" + name
	}
	if name == "domain.import" {
		path += "?name=imported&admin=owner"
	}
	if name == "table.upload" {
		path += "?name=t"
	}
	req, err := http.NewRequestWithContext(u.t.Context(), http.MethodPost, u.url+path, strings.NewReader(input))
	if err != nil {
		return nil, err
	}
	if u.header != nil {
		req.Header = u.header.Clone()
	}
	if u.token != "" {
		req.Header.Set("Authorization", "Bearer "+u.token)
	}
	return http.DefaultClient.Do(req)
}

// answer has the few fields of outputs and errors that these tests look at.
type answer struct {
	status int
	body   string

	ID, Token, Link, Invite, Detail string
	Code                            contracts.Code
	Fence                           uint64
	Tasks                           []contracts.Task
	Approval                        contracts.Approval
	Conflict                        contracts.Conflict
}

// try may be called from any goroutine.
func (u user) try(name, format string, args ...any) (a answer) {
	u.t.Helper()
	resp, err := u.open(name, fmt.Sprintf(format, args...))
	if err != nil {
		u.t.Error(err)
		return a
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if a.status, a.body = resp.StatusCode, string(body); err == nil && strings.HasSuffix(resp.Header.Get("Content-Type"), "json") {
		err = json.Unmarshal(body, &a)
	}
	if err != nil {
		u.t.Errorf("%s: %v", name, err)
	}
	return a
}

func (u user) do(name, format string, args ...any) answer {
	u.t.Helper()
	a := u.try(name, format, args...)
	if a.status != http.StatusOK {
		u.t.Fatalf("%s by %s in %s: %s", name, u.name, u.where, a.body)
	}
	return a
}

func secretOf(link string) string {
	_, secret, _ := strings.Cut(link, "#")
	return secret
}
