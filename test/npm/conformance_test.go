//go:build npm && unix

package npm

import (
	"context"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/test/harness"
)

// The suite's server scenarios. docs/mcp.md gives the reason for each of those that do not apply.
var (
	applying    = []string{"server-initialize", "ping", "tools-list", "dns-rebinding-protection"}
	notApplying = []string{"tools-call-", "json-schema-", "elicitation-", "server-sse-", "resources-", "prompts-", "completion-", "logging-"}
)

func conformance(t *testing.T, args ...string) string {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), harness.Patience)
	defer stop()
	out, err := exec.CommandContext(ctx, "node_modules/.bin/conformance", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestConformance(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	// The suite sends no token, so a proxy adds one. It passes Host and Origin on as they are.
	node := harness.Must(url.Parse(s.Nodes[0].URL()))(t)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(node)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+s.Token)
	}})
	defer proxy.Close()

	ran := 0
	for _, match := range regexp.MustCompile(`(?m)^  - (\S+)`).FindAllStringSubmatch(conformance(t, "list", "--server"), -1) {
		scenario := match[1]
		switch {
		case slices.Contains(applying, scenario):
			ran++
			t.Run(scenario, func(t *testing.T) {
				out := conformance(t, "server", "--url", proxy.URL+"/v1/default/mcp", "--scenario", scenario)
				if !regexp.MustCompile(`Passed: [1-9]\d*/\d+, 0 failed, 0 warnings`).MatchString(out) {
					t.Error(out)
				}
			})
		case !slices.ContainsFunc(notApplying, func(prefix string) bool { return strings.HasPrefix(scenario, prefix) }):
			t.Errorf("the scenario %s is new: run it, or say why it does not apply", scenario)
		}
	}
	if ran != len(applying) {
		t.Errorf("the suite has only %d of %q", ran, applying)
	}
}
