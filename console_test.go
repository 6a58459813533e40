package moot_test

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// visit sends a request as a browser would, with headers as names and values.
func visit(t *testing.T, address string, form url.Values, headers ...string) (status int, header http.Header, body string) {
	t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	req := must(http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(form.Encode())))(t)
	req.Close = true
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	if host := req.Header.Get("Host"); host != "" {
		req.Host = host
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	return resp.StatusCode, resp.Header, string(must(io.ReadAll(resp.Body))(t))
}

func TestTheConsoleGuardsItsSessions(t *testing.T) {
	cfg := local(t)
	cfg.NoAgents, cfg.PublicURL, cfg.TLSNames = true, "https://moot.example", []string{"named.example"}
	node := start(t, cfg)
	c, root := owner(t, node), node.URL()+"/console/"
	if strings.Contains(root, "example") {
		t.Fatalf("the test would leave loopback for %s", root)
	}
	signIn := func(secret string, headers ...string) *http.Cookie {
		t.Helper()
		status, header, body := visit(t, root+"_signin", url.Values{"secret": {secret}, "_then": {"//elsewhere.example/console/"}}, headers...)
		if status != http.StatusSeeOther || header.Get("Location") != "/console/" {
			t.Fatalf("%d to %q: %s", status, header.Get("Location"), body)
		}
		return must(http.ParseSetCookie(header.Get("Set-Cookie")))(t)
	}
	ownerToken := must(node.OwnerToken())(t)
	cookie := signIn(" " + ownerToken + "\r\n")
	session := cookie.Name + "=" + cookie.Value
	submit, task := root+"default/do/task.submit", url.Values{"request_type": {"probe"}}
	queued := func() int {
		return len(must(c.TaskList(t.Context(), contracts.ListTasks{RequestType: "probe"}))(t).Items)
	}

	t.Run("a link leads to the public address", func(t *testing.T) {
		made := must(c.SignInCreate(t.Context(), contracts.CreateSignIn{}))(t)
		if address, _, _ := strings.Cut(made.Link, "#"); address != "https://moot.example/signin" || len(made.Warnings) > 0 {
			t.Errorf("it leads to %s, with the warnings %q", address, made.Warnings)
		}
		signIn(made.Link)
	})
	t.Run("the cookie", func(t *testing.T) {
		if !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || cookie.Path != "/console/" || cookie.Secure || cookie.Value == ownerToken {
			t.Errorf("its flags are %+v", cookie)
		}
		if !signIn(ownerToken, "Origin", "https://moot.example").Secure {
			t.Error("it is not Secure behind a proxy with TLS")
		}
		if status, _, _ := visit(t, node.URL()+"/v1/default/task.list", nil, "Cookie", session, "Authorization", "Bearer "+cookie.Value); status != http.StatusUnauthorized {
			t.Errorf("the API answers a cookie with %d", status)
		}
	})
	t.Run("an agent outlasts the session that made it", func(t *testing.T) {
		visit(t, root+"default/do/agent.create", url.Values{"name": {"lasting"}}, "Cookie", session)
		if tokens := must(c.TokenList(t.Context(), contracts.ListTokens{Account: "lasting"}))(t).Items; len(tokens) != 1 || !tokens[0].ExpiresAt.IsZero() {
			t.Errorf("its tokens are %+v", tokens)
		}
	})
	t.Run("nothing from elsewhere changes anything", func(t *testing.T) {
		for _, headers := range [][]string{
			{"Origin", "http://elsewhere.example"},
			{"Origin", "null"},
			{"Origin", "http://127.0.0.1:1"},
			{"Sec-Fetch-Site", "cross-site"},
			{"Sec-Fetch-Site", "same-site"},
			{"Host", "elsewhere.example", "Origin", "http://elsewhere.example", "Sec-Fetch-Site", "same-origin"},
			{"Host", "localhost.elsewhere.example:7400"},
		} {
			for _, address := range []string{submit, root + "_signout", root + "_signin"} {
				status, header, _ := visit(t, address, url.Values{"request_type": {"probe"}, "secret": {ownerToken}}, append(headers, "Cookie", session)...)
				if status != http.StatusForbidden && status != http.StatusMisdirectedRequest || header.Get("Set-Cookie") != "" {
					t.Errorf("%s with %q: %d", address, headers, status)
				}
			}
		}
		if status, _, _ := visit(t, submit+"?request_type=probe", nil, "Cookie", session); status != http.StatusNotFound {
			t.Errorf("a GET of a form's address: %d", status)
		}
		if n := queued(); n != 0 {
			t.Fatalf("%d tasks were submitted", n)
		}
	})
	t.Run("the node's own names", func(t *testing.T) {
		for _, host := range []string{"localhost:7400", "LOCALHOST", "[::1]:7400", "192.0.2.7", "moot.example", "named.example:443"} {
			before := queued()
			if status, _, body := visit(t, submit, task, "Cookie", session, "Host", host, "Origin", "http://"+host); status != http.StatusSeeOther || queued() != before+1 {
				t.Errorf("under %s: %d %s", host, status, body)
			}
		}
	})
	t.Run("a form sent twice is done once", func(t *testing.T) {
		before := queued()
		for range 2 {
			visit(t, submit, task, "Cookie", session, "Idempotency-Key", "one")
		}
		if n := queued() - before; n != 1 {
			t.Errorf("%d tasks", n)
		}
	})
	t.Run("the swarm decides, not the page", func(t *testing.T) {
		reader := signIn(must(c.PersonAdd(t.Context(), contracts.AddPerson{Name: "auditor", Role: contracts.RoleReader}))(t).Link)
		for address, want := range map[string]int{submit: http.StatusForbidden, root + "other/do/task.submit": http.StatusNotFound} {
			if status, _, _ := visit(t, address, task, "Cookie", reader.Name+"="+reader.Value); status != want {
				t.Errorf("%s: %d, want %d", address, status, want)
			}
		}
	})
	t.Run("every answer has the policy", func(t *testing.T) {
		for _, path := range []string{"/", "/signin", "/console/default/swarm", "/console/nothing/here", "/console/_static/console.js"} {
			_, header, _ := visit(t, node.URL()+path, nil, "Cookie", session, "Accept", "text/html")
			if policy := header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
				t.Errorf("%s has %q", path, policy)
			}
		}
	})
	t.Run("signing out ends the session's token, and no other", func(t *testing.T) {
		visit(t, root+"_signout", url.Values{}, "Cookie", session)
		if status, _, body := visit(t, root+"default/swarm", nil, "Cookie", session); status != http.StatusUnauthorized || !strings.Contains(body, "Sign in") {
			t.Errorf("%d: %s", status, body)
		}
		must(client.New(node.As(ownerToken), "").AccountWhoami(t.Context(), contracts.Whoami{}))(t)
	})
}
