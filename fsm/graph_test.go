package fsm

import (
	"fmt"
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

// weave gives each of some agents ten others to delegate to, so that each reaches all, in many cycles.
func (s *swarm) weave(agents int) {
	for first := 0; first < agents; first += 100 {
		s.publishEdges(contracts.EdgeDelegation, 1000, func(i int) (string, string) {
			from := first + i/10
			return agentName(from), agentName((from*10 + i%10) % agents)
		})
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
}

// BenchmarkGraph gives the state machine's time for one published edge, at 64 to an
// entry, and for a page of 100 relations. New edges are forgotten now and then,
// off the clock, so that the domain keeps its size.
func BenchmarkGraph(b *testing.B) {
	for _, agents := range []int{0, 10_000} {
		b.Run(fmt.Sprintf("relations=%d,schedules=%d", 10*agents, agents), func(b *testing.B) {
			m, err := Open(Config{Dir: b.TempDir()})
			must(b, err)
			defer m.Close()
			s := newSwarm(b, m)
			s.weave(agents)
			run := func(name string, bench func(*testing.B)) {
				b.Run(name, func(b *testing.B) {
					s.t = b
					b.ReportAllocs()
					bench(b)
				})
			}
			run("repeated-edge", func(b *testing.B) { s.benchmarkEdges(b, false) })
			run("new-edge", func(b *testing.B) { s.benchmarkEdges(b, true) })
			run("page", func(b *testing.B) { s.benchmarkPage(b, `"since": "1d"`, 0) })
			if agents > 0 {
				run("page/900th", func(b *testing.B) { s.benchmarkPage(b, `"since": "1d"`, 899) })
				run("page/root", func(b *testing.B) { s.benchmarkPage(b, `"root": "agent-7"`, 0) })
				run("page/root/900th", func(b *testing.B) { s.benchmarkPage(b, `"root": "agent-7"`, 899) })
			}
		})
	}
}

// benchmarkEdges has 128 agents, from all over the domain, observed again and again.
func (s *swarm) benchmarkEdges(b *testing.B, fresh bool) {
	const batch, agents, forgetEvery = 64, 128, 4096
	kind := contracts.EdgeMCPServer
	if fresh {
		kind = contracts.EdgeMCPTool
	}
	for n := 0; b.Loop(); n++ {
		if fresh && n > 0 && n%forgetEvery == 0 {
			b.StopTimer()
			for i := range agents {
				s.do("owner", "graph.forget", `{"from": %q, "kinds": ["mcp_tool"]}`, agentName(i*73))
			}
			s.log, s.commits = nil, nil
			b.StartTimer()
		}
		if n%batch == 0 {
			s.publishEdges(kind, batch, func(i int) (from, to string) {
				if from, to = agentName((n+i)%agents*73), "helper"; fresh {
					to = fmt.Sprint("helper-", n+i)
				}
				return from, to
			})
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
