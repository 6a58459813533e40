package metrics

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	gometrics "github.com/hashicorp/go-metrics/compat"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
)

var update = flag.Bool("update", false, "rewrite docs/metrics.md")

var now = time.Unix(1_000_000, 0)

func newSet(t *testing.T, domains []fsm.DomainCounts) *Set {
	s, err := New("v1", true, Sources{
		Member: func() Member { return Member{} }, Domains: func() []fsm.DomainCounts { return domains }, Clock: func() time.Time { return now },
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func scrape(h http.Handler) string {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return w.Body.String()
}

func wantLines(t *testing.T, page string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(page, "\n"+line+"\n") {
			t.Errorf("the page lacks %s", line)
		}
	}
}

func figuresOf[T any](families []family[T]) (all []figure) {
	for _, f := range families {
		all = append(all, f.figure)
	}
	return all
}

func TestTheReferenceListsWhatTheFirstScrapeHas(t *testing.T) {
	var libraries []figure
	for _, f := range libraryFigures {
		libraries = append(libraries, f.figure)
	}
	page, listed := scrape(newSet(t, nil).Public), 0
	doc := "# Metrics\n\n`go test ./node/internal/metrics -update` generates this page. [Monitoring](monitoring.md) tells how to collect the metrics.\n" +
		"Each is there from the first scrape, beside the usual `go_*` and `process_*`. Counters start at 0 with the process.\n"
	for _, section := range []struct {
		title, text string
		figures     []figure
	}{
		{"Each member's own", "Look at them by `instance`. Counters and histograms may be added up.",
			append(figuresOf(memberFamilies), buildInfo, elections, commits, fsyncs, calls, faults, callTimes)},
		{"The same on all members", "These come from the replicated state. Never add them up over members: take the leader's. " +
			"They have the label `domain` for [a token that allows `metrics.read`](monitoring.md#domains).", figuresOf(stateFamilies)},
		{"Counted by the leader", "Each member counts what happened while it led, so the sum of their rates is the swarm's. " +
			"They have the label `domain` in the same way.", figuresOf(workFamilies)},
		{"Raft and gossip", "Each member's own. A node inside another Go program has them only with `Config.LibraryMetrics`, and they are then the whole process's.", libraries},
	} {
		doc += fmt.Sprintf("\n## %s\n\n%s\n\n| name | type | labels | meaning |\n|---|---|---|---|\n", section.title, section.text)
		for _, f := range section.figures {
			var labels string
			if f.labels != nil {
				labels = "`" + strings.Join(f.labels, "`, `") + "`"
			}
			if f.values != nil {
				labels += ": " + strings.Join(f.values, ", ")
			}
			doc += fmt.Sprintf("| `%s` | %s | %s | %s |\n", f.name, f.kind, labels, f.help)
			wantLines(t, page, fmt.Sprintf("# TYPE %s %s", f.name, f.kind))
			listed++
		}
	}
	if served := strings.Count(page, "# TYPE moot_"); served != listed {
		t.Errorf("%d families are served, and %d listed", served, listed)
	}
	const path = "../../../docs/metrics.md"
	if *update {
		if err := os.WriteFile(path, []byte(doc), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if have, err := os.ReadFile(path); err != nil || string(have) != doc {
		t.Errorf("docs/metrics.md is not current (%v): run this test with -update", err)
	}
}

func TestFewDomainsAreNamedAndAllAreCounted(t *testing.T) {
	domains := make([]fsm.DomainCounts, maxDomains+3)
	for i := range domains {
		domains[i].Domain, domains[i].Tasks.Queued = fmt.Sprint("d", i), 2
		domains[i].Oldest.Queued = now.Add(-time.Duration(200-i) * time.Second).UnixMicro()
	}
	s := newSet(t, domains)
	public, named := scrape(s.Public), scrape(s.ByDomain)
	wantLines(t, public, `moot_tasks{state="queued"} 206`, `moot_oldest_task_age_seconds{state="queued"} 200`, `moot_oldest_task_age_seconds{state="claimed"} 0`)
	wantLines(t, named, `moot_tasks{domain="d99",state="queued"} 2`, `moot_tasks{state="queued"} 6`, `moot_oldest_task_age_seconds{state="queued"} 100`)
	if strings.Contains(public, "domain=") || strings.Contains(named, `"d100"`) {
		t.Error("a domain is named that should not be")
	}
}

func TestLibrariesReportInSecondsAndNameNoPeer(t *testing.T) {
	s := newSet(t, nil)
	gometrics.AddSample([]string{"raft", "snapshot", "takeSnapshot"}, 1500)
	gometrics.AddSample([]string{"raft", "replication", "heartbeat", "somepeer"}, 1)
	page := scrape(s.Public)
	_, mean, _ := strings.Cut(page, "\nmoot_raft_snapshot_duration_seconds_sum ")
	var sum, count float64
	if _, err := fmt.Sscanf(mean, "%g\nmoot_raft_snapshot_duration_seconds_count %g", &sum, &count); err != nil || sum/count != 1.5 {
		t.Errorf("%v snapshots took %v s: %v", count, sum, err)
	}
	if strings.Contains(page, "somepeer") {
		t.Error("a peer is named")
	}
}

func TestTargetsAreThoseThatPrometheusCanReach(t *testing.T) {
	var got []string
	for _, g := range Targets([]contracts.Member{
		{Name: "dead", HTTP: "https://[2001:db8::1]:7400", Cluster: "[2001:db8::1]:7401"},
		{Name: "unheard", Cluster: "192.0.2.3:7401"},
		{Name: "hidden", HTTP: "http://127.0.0.1:7400", Cluster: "192.0.2.2:7401", Alive: true},
		{Name: "beside", HTTP: "http://127.0.0.1:7410", Cluster: "192.0.2.1:7411", Alive: true},
	}, "192.0.2.1:7401") {
		got = append(got, g.Labels["__meta_moot_name"]+" "+g.Labels["__scheme__"]+" "+g.Targets[0])
	}
	if want := []string{"dead https [2001:db8::1]:7400", "beside http 127.0.0.1:7410"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
