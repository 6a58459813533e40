package fsm

import (
	"fmt"
	"slices"
	"testing"

	"github.com/moot/moot/contracts"
)

// publishEdges applies one entry. edge names the two ends of each of its n events.
func (s *swarm) publishEdges(kind contracts.EdgeKind, n int, edge func(i int) (from, to string)) {
	c := s.command("ann", "event.publish", `{"event_type": "edge.observed"}`)
	s.now += 1000
	e := s.entry()
	for i := range n {
		from, to := edge(i)
		c.Input.(*contracts.PublishEvent).Payload = fmt.Appendf(nil, `{"kind":%q,"from":%q,"to":%q}`, kind, from, to)
		data, err := c.Encode()
		must(s.t, err)
		e.Commands = append(e.Commands, data)
	}
	commit, err := s.m.Apply(e, true)
	must(s.t, err)
	for _, result := range commit.Results {
		if result.Err != nil {
			s.t.Fatalf("%v", result.Err)
		}
	}
}

func agentName(i int) string { return fmt.Sprint("agent-", i) }

// woven gives the n-th of ten delegations for each agent. Each reaches all, in many cycles.
func woven(n, agents int) (from, to string) { return agentName(n / 10), agentName(n % agents) }

func (s *swarm) weave(agents int) {
	for first := 0; first < 10*agents; first += 1000 {
		s.publishEdges(contracts.EdgeDelegation, 1000, func(i int) (string, string) { return woven(first+i, agents) })
	}
}

func TestAWalkGivesEachRelationOnceAndEndsAtItsBound(t *testing.T) {
	s := startSwarm(t)
	read := func(input string) (seen map[[2]string]bool, last *contracts.Graph) {
		seen, last = map[[2]string]bool{}, new(contracts.Graph)
		for first := true; first || last.Next != ""; first = false {
			last = s.do("rita", "graph.get", `{%s, "limit": 97, "after": %q}`, input, last.Next).(*contracts.Graph)
			for _, r := range last.Relations {
				if seen[[2]string{r.From, r.To}] {
					t.Fatalf("%s gave %+v twice", input, r)
				}
				seen[[2]string{r.From, r.To}] = true
			}
		}
		return seen, last
	}
	s.weave(100)
	if seen, last := read(`"root": "agent-7"`); len(seen) != 1000 || last.Truncated {
		t.Errorf("%d of 1000 relations, truncated: %v", len(seen), last.Truncated)
	}
	s.takeGraph()
	s.publishEdges(contracts.EdgeDelegation, 1600, func(i int) (string, string) { return "hub", fmt.Sprint("leaf-", i) })
	if seen, last := read(`"root": "hub"`); len(seen) != 1600 || !last.Truncated || len(last.Warnings) != 1 {
		t.Errorf("%d of the hub's own 1600 relations, and the warnings %q", len(seen), last.Warnings)
	}

	results := s.apply(slices.Repeat([]Command{s.command("rita", "graph.get", `{"since": "2031-01-01T00:00:00Z"}`)}, 20)...).Results
	if first, last := results[0].Err, results[19].Err; first != nil || last == nil || last.Code != contracts.ErrOverloaded {
		t.Errorf("of many costly reads in one entry, the first got %v and the last %v", first, last)
	}
	s.do("rita", "graph.get", "")
}

// BenchmarkGraph gives the state machine's time for one published edge, at 64 to an
// entry, and for a page of 100 relations. New edges are forgotten now and then,
// off the clock, so that the domain keeps its size. In the large domain, every edge
// is from the subject of a schedule.
func BenchmarkGraph(b *testing.B) {
	for _, agents := range []int{0, 10_000} {
		b.Run(fmt.Sprintf("relations=%d,schedules=%d", 10*agents, agents), func(b *testing.B) {
			m, err := Open(Config{Dir: b.TempDir()})
			must(b, err)
			defer m.Close()
			s := newSwarm(b, m)
			s.do("owner", "subscription.put", `{"name": "alerts", "event_types": ["finding.reported"], "request_type": "alert"}`)
			for i := range agents {
				s.do("lee", "schedule.put", `{"name": %q, "subject": %[1]q, "trigger": "cron", "expected_interval": "1d"}`, agentName(i))
			}
			s.weave(agents)
			run := func(name string, bench func(*testing.B)) {
				b.Run(name, func(b *testing.B) {
					s.t = b
					b.ReportAllocs()
					bench(b)
				})
			}
			// The first page needs relations, also in the empty domain.
			s.publishEdges(contracts.EdgeMCPServer, busyAgents, func(i int) (string, string) { return busyAgent(i), "server" })
			run("page", func(b *testing.B) { s.benchmarkPage(b, `"since": "1d"`, 0) })
			if agents > 0 {
				run("page/900th", func(b *testing.B) { s.benchmarkPage(b, `"since": "1d"`, 899) })
				run("page/root", func(b *testing.B) { s.benchmarkPage(b, `"root": "agent-7"`, 0) })
				run("page/root/900th", func(b *testing.B) { s.benchmarkPage(b, `"root": "agent-7"`, 899) })
				run("repeated-edge/each-in-turn", func(b *testing.B) {
					s.benchmarkEdges(b, contracts.EdgeDelegation, func(n int) (string, string) { return woven(n*7919%(10*agents), agents) })
				})
			}
			run("repeated-edge", func(b *testing.B) {
				s.benchmarkEdges(b, contracts.EdgeMCPServer, func(n int) (string, string) { return busyAgent(n), "server" })
			})
			run("new-edge", func(b *testing.B) {
				s.benchmarkEdges(b, contracts.EdgeMCPTool, func(n int) (string, string) { return busyAgent(n), fmt.Sprint("tool-", n) })
			})
		})
	}
}

const busyAgents = 128

// busyAgent gives some agents in turn, from all over the domain.
func busyAgent(n int) string { return agentName(n % busyAgents * 73) }

func (s *swarm) benchmarkEdges(b *testing.B, kind contracts.EdgeKind, edge func(n int) (from, to string)) {
	const batch, forgetEvery = 64, 4096
	for n := 0; b.Loop(); n++ {
		if kind == contracts.EdgeMCPTool && n%forgetEvery == 0 {
			b.StopTimer()
			for i := range busyAgents {
				s.do("owner", "graph.forget", `{"from": %q, "kinds": [%q]}`, busyAgent(i), kind)
			}
			s.log, s.commits = nil, nil
			b.StartTimer()
		}
		if n%batch == 0 {
			s.publishEdges(kind, batch, func(i int) (string, string) { return edge(n + i) })
		}
	}
}

func (s *swarm) benchmarkPage(b *testing.B, input string, skip int) {
	after := ""
	for ; skip > 0; skip -= min(skip, 10) {
		after = s.do("rita", "graph.get", `{%s, "limit": %d, "after": %q}`, input, 100*min(skip, 10), after).(*contracts.Graph).Next
	}
	for b.Loop() {
		if page := s.do("rita", "graph.get", `{%s, "after": %q}`, input, after).(*contracts.Graph); len(page.Relations) != 100 {
			b.Fatalf("the page has %d relations", len(page.Relations))
		}
		s.log, s.commits = nil, nil
	}
}
