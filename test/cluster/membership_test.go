package cluster

import (
	"net/http"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestGrowthToFiveVotersAndADeadOnesReplacement(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	laptop := s.Join("--replica")
	for _, voters := range []int{1, 3, 3, 5, 5} {
		s.Join()
		s.AwaitEqualStates()
		s.AwaitVoters(voters)
	}
	status := s.AwaitVoters(5)
	if status.FailuresTolerated != 2 || len(status.Members) != 7 || len(status.Problems) != 0 {
		t.Fatalf("%+v", status)
	}
	dead, _ := s.Leader()
	dead.Kill()
	status = s.AwaitVoters(5)
	if m := member(status, dead.Name); m.Alive || m.Role != contracts.MemberReplica || member(status, laptop.Name).Role != contracts.MemberReplica {
		t.Fatalf("%+v", status)
	}
}

func TestAVoterRestartedAsAReplicaHandsOverItsSeat(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 4)
	leader, _ := s.Leader()
	leader.Stop()
	leader.Start("--replica")
	s.Await("the hand-over", func(status contracts.Status) bool { return member(status, leader.Name).Role == contracts.MemberReplica })
	s.AwaitVoters(3)
}

func TestLeavingAndRemoving(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 5)
	put(t, s.Client(), "k", "1")
	leader, others := s.Leader()
	if left := must(s.Client(leader).SwarmLeave(t.Context(), contracts.Empty{}))(t); left.Name != leader.Name || leader.Wait() != 0 {
		t.Fatalf("%+v left", left)
	}
	leader.Launch("node").Fails("was removed")

	c := s.Client(others[0])
	must(s.Client(others[1]).SwarmRemove(t.Context(), contracts.RemoveMember{Name: others[1].Name}))(t)
	others[1].Fails("was removed")
	s.AwaitVoters(3)

	// Of three voters one is dead, so neither of the others may go.
	others[2].Kill()
	_, err := c.SwarmRemove(t.Context(), contracts.RemoveMember{Name: others[3].Name})
	refused(t, err, contracts.ErrConflict)
	_, err = c.SwarmRemove(t.Context(), contracts.RemoveMember{Name: "nobody"})
	refused(t, err, contracts.ErrNotFound)
	must(c.SwarmRemove(t.Context(), contracts.RemoveMember{Name: others[2].Name}))(t)
	others[2].Launch("node").Fails("was removed")
	must(c.SwarmRemove(t.Context(), contracts.RemoveMember{Name: others[2].Name}))(t)
	s.AwaitVoters(2)
	has(t, c, "k", "1")
}

func TestAMinorityRefusesWritesAndStillSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	put(t, s.Client(), "k", "1")
	s.AwaitEqualStates()
	leader, others := s.Leader()
	others[0].Kill()
	others[1].Kill()
	leader.AwaitMetric("moot_has_leader", 0)

	for path, want := range map[string]struct {
		input  string
		status int
		says   string
	}{
		"/v1/default/state.put":  {`{"key":"k","value":2}`, http.StatusServiceUnavailable, `"no_quorum"`},
		"/v1/default/state.list": {``, http.StatusServiceUnavailable, `"no_quorum"`},
		"/v1/default/state.get":  {`{"key":"k","stale":true}`, http.StatusOK, `"value":1`},
		"/v1/swarm.status":       {``, http.StatusOK, "no quorum: this node reaches 1 of 3 voters"},
	} {
		if status, body := leader.Post(path, want.input); status != want.status || !strings.Contains(body, want.says) {
			t.Errorf("%s: %d %s", path, status, body)
		}
	}
	if healthy, _ := leader.Get("/healthz"); healthy != http.StatusOK || leader.Ready() == nil {
		t.Errorf("health is %d, and readiness %v", healthy, leader.Ready())
	}
	others[0].Start()
	has(t, s.Client(), "k", "1")
	if claims := leader.Metric(`moot_calls_total{code="no_quorum",op="task.claim"}`); claims > 0 {
		t.Errorf("%v claims of the built-in agents count as calls that failed", claims)
	}
}

func TestMetricsNameDomainsOnlyToTheirToken(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	leader, followers := s.Leader()
	submit(t, s.Client(leader), "private-type")
	leader.AwaitMetric(`moot_calls_total{code="ok",op="task.submit"}`, 1)
	leader.AwaitMetric(`moot_tasks{state="queued"}`, 1)
	_, body := leader.Get("/metrics")
	for text, want := range map[string]bool{`moot_raft_transitions_total{state="leader"} 0`: false, "moot_gossip_sent_bytes_total": true, "private-type": false, `"default"`: false} {
		if strings.Contains(body, text) != want {
			t.Errorf("%s in the metrics: want %v", text, want)
		}
	}

	narrowed := func(op string) string {
		return "Bearer " + must(s.Client().TokenCreate(t.Context(), contracts.CreateToken{Only: []string{op}}))(t).Token
	}
	scraper, other := narrowed("metrics.read"), narrowed("swarm.status")
	expect := func(path, authorization string, status int, text string) {
		t.Helper()
		if got, body := leader.GetAs(path, authorization); got != status || !strings.Contains(body, text) {
			t.Errorf("%s gave %d %.300s, want %d and %s", path, got, body, status, text)
		}
	}
	for _, path := range []string{"/metrics", "/discovery"} {
		expect(path, other, http.StatusForbidden, "metrics.read")
		expect(path, "Bearer moot_unknown", http.StatusUnauthorized, "not known")
		expect(path, "Basic YTpi", http.StatusUnauthorized, "Bearer")
	}
	expect("/discovery", "", http.StatusUnauthorized, "no token")

	// Without a quorum, a token that cannot be checked gets what anybody may see.
	for _, n := range followers {
		n.Kill()
	}
	leader.AwaitMetric("moot_has_leader", 0)
	expect("/metrics", scraper, http.StatusOK, `moot_tasks{domain="default",state="queued"} 1`)
	expect("/metrics", "Bearer moot_unknown", http.StatusOK, `moot_tasks{state="queued"} 1`)
	expect("/discovery", scraper, http.StatusOK, followers[0].HTTP)
}
