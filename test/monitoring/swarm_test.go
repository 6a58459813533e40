//go:build prometheus && linux

package monitoring

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// launch has a node listen as on a machine of its own. The test calls it on loopback.
func launch(n *harness.Node, number int, args ...string) {
	port := 7400 + 10*(number-1)
	n.HTTP, n.Cluster = fmt.Sprint("0.0.0.0:", port), fmt.Sprintf("192.0.2.%d:7401", number)
	n.Launch(append(args, "--allow-private-targets")...)
	n.HTTP = fmt.Sprint("127.0.0.1:", port)
}

func startSwarm(t *testing.T) *harness.Swarm {
	s := harness.New(t)
	first := s.NewNode()
	launch(first, 1, "node")
	first.AwaitReady()
	s.Token = first.OwnerToken()
	for number := 2; number <= 3; number++ {
		invite := s.Invite(contracts.CreateInvite{}).Invite
		n := s.NewNode()
		launch(n, number, "join", invite)
		n.AwaitReady()
	}
	s.AwaitVoters(3)
	return s
}

func do(t *testing.T, n *harness.Node, op, format string, args ...any) string {
	t.Helper()
	status, body := n.Post("/v1/"+op, fmt.Sprintf(format, args...))
	if status != http.StatusOK {
		t.Fatalf("%s: %d %s", op, status, body)
	}
	return body
}

// work makes each figure of the agents' work move.
func work(t *testing.T, s *harness.Swarm) {
	var deliveries atomic.Int32
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if deliveries.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(hook.Close)
	n := s.Nodes[1]
	do(t, n, "domain.create", `{"name": "ops", "admin": "owner"}`)
	do(t, n, "ops/agent.create", `{"name": "ann"}`)
	for _, call := range [][2]string{
		{"subscription.put", fmt.Sprintf(`{"name": "hook", "event_types": ["gate.changed"], "webhook": {"url": %q}}`, hook.URL)},
		{"gate.set", `{"allow_self": true}`},
		{"approval.request", `{"action": "deploy", "plan": 1}`},
		{"task.submit", `{"request_type": "dropped"}`},
		{"task.claim", `{"types": ["dropped"], "lease": "1s"}`},
		{"proposal.propose", `{"value": 1, "voters": ["agent:ann"], "timeout": "5m", "wait": 0}`},
		{"proposal.propose", `{"value": 2}`},
		{"knowledge.assert", `{"key": "k", "value": 1}`},
		{"question.ask", `{"text": "how many orders?", "wait": 0}`},
	} {
		do(t, n, "ops/"+call[0], "%s", call[1])
	}
	var ann contracts.NewToken
	if err := json.Unmarshal([]byte(do(t, n, "token.create", `{"account": "ann"}`)), &ann); err != nil {
		t.Fatal(err)
	}
	if status, body := n.Post("/v1/ops/knowledge.assert", `{"key": "k", "value": 2}`, "Authorization", "Bearer "+ann.Token); status != http.StatusOK {
		t.Fatal(body)
	}
	var job contracts.OneSchedule
	if err := json.Unmarshal([]byte(do(t, n, "ops/schedule.put", `{"name": "job", "subject": "job", "trigger": "cron"}`)), &job); err != nil {
		t.Fatal(err)
	}
	_, path, _ := strings.Cut(job.Schedule.PingURL, contracts.PingPath)
	if status, body := n.Get(contracts.PingPath + path + "/fail"); status != http.StatusOK {
		t.Fatal(body)
	}
}

func load(t *testing.T, s *harness.Swarm, tasks int) {
	for i := range tasks {
		n := s.Nodes[i%len(s.Nodes)]
		do(t, n, "default/task.submit", `{"request_type": "load"}`)
		var claimed contracts.Claimed
		if err := json.Unmarshal([]byte(do(t, n, "default/task.claim", `{"types": ["load"]}`)), &claimed); err != nil {
			t.Fatal(err)
		}
		do(t, n, "default/task.complete", `{"fence": %d}`, claimed.Tasks[0].Fence)
	}
}

func TestPrometheusWatchesASwarm(t *testing.T) {
	t.Parallel()
	s := startSwarm(t)
	ca := harness.Must(s.Client().SwarmCA(t.Context(), contracts.Empty{}))(t).Certificate
	token := harness.Must(s.Client().TokenCreate(t.Context(), contracts.CreateToken{Only: []string{"metrics.read"}}))(t).Token
	startPrometheus(t, ca, token+"\n")
	work(t, s)

	t.Run("one address finds all members, under TLS", func(t *testing.T) {
		awaitData(t, `sum(up{instance=~"n[123]"}) == 3`)
		targets, err := http.Get("http://" + prometheusAddr + "/api/v1/targets")
		if err != nil {
			t.Fatal(err)
		}
		defer targets.Body.Close()
		var answer struct {
			Data struct{ ActiveTargets []struct{ ScrapeURL string } }
		}
		if err := json.NewDecoder(targets.Body).Decode(&answer); err != nil || strings.Count(fmt.Sprint(answer), "https://192.0.2.") != 3 {
			t.Errorf("the targets are %v: %v", answer, err)
		}
	})
	load(t, s, 100)

	t.Run("promtool passes the metrics", func(t *testing.T) {
		_, public := s.Nodes[0].Get("/metrics")
		promtool(t, public, "check", "metrics")
		promtool(t, harness.Must(s.Client().MetricsRead(t.Context(), contracts.Empty{}))(t).Text, "check", "metrics")
	})
	t.Run("every panel and rule has data", func(t *testing.T) {
		for _, queries := range panelQueries(t, ".*") {
			for _, expr := range queries {
				awaitData(t, expr)
			}
		}
		for _, name := range ruleSeries(t) {
			awaitData(t, name)
		}
	})
	t.Run("three members count nothing three times", func(t *testing.T) {
		panels := panelQueries(t, "ops")
		for _, title := range []string{"Queued tasks", "Pending approvals", "Open findings", "Open proposals", "Open conflicts"} {
			awaitData(t, panels[title][0]+" == 1")
		}
		awaitData(t, panels["Oldest queued task"][0]+" > 1")
		for _, series := range []string{
			`moot_leases_lost_total{domain="ops"}`, `moot_questions_total{outcome="declined"}`, `moot_proposals_closed_total`,
			`moot_webhook_attempts_total{outcome="retried"}`, `moot_webhook_attempts_total{outcome="delivered"}`,
		} {
			awaitData(t, "sum("+series+") == 1")
		}
		if firing := harness.Must(query(`ALERTS{alertstate="firing"}`))(t); len(firing) > 0 {
			t.Errorf("%d alerts fire in a sound swarm", len(firing))
		}
	})
	t.Run("losing the quorum raises its alert", func(t *testing.T) {
		s.Nodes[1].Kill()
		s.Nodes[2].Kill()
		awaitData(t, `ALERTS{alertname="MootNoQuorum", alertstate="firing"}`)
		awaitData(t, `count(up == 0) == 2 and count(moot_tasks{domain="ops", instance="n1"})`)
	})
}
