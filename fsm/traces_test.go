package fsm

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
)

// spansOf reads spans such as "2<1 tool search@ann 10-20": id, parent, role, name
// and owner, and the seconds of an hour that ended when the test began.
func spansOf(text string) (spans []contracts.Span) {
	at := func(second int) time.Time {
		return time.UnixMicro(testStart).Add(time.Duration(second-3600) * time.Second).UTC()
	}
	for line := range strings.SplitSeq(text, ";") {
		var id, parent, start, end int
		var role, name string
		_, _ = fmt.Sscanf(strings.TrimSpace(line), "%d<%d %s %s %d-%d", &id, &parent, &role, &name, &start, &end) // the rest may be left out
		s := contracts.Span{ID: fmt.Sprintf("%016x", id), Role: contracts.SpanRole(role), Start: at(start), End: at(end)}
		if s.Name, s.Owner, _ = strings.Cut(name, "@"); parent != 0 {
			s.Parent = fmt.Sprintf("%016x", parent)
		}
		spans = append(spans, s)
	}
	return spans
}

func traceOf(id int, spans ...contracts.Span) contracts.TraceSpans {
	return contracts.TraceSpans{TraceID: fmt.Sprintf("%032x", id), Spans: spans}
}

func (s *swarm) observe(traces ...contracts.TraceSpans) *contracts.SpansObserved {
	s.t.Helper()
	c := s.command("ann", "graph.observe", "")
	c.Input = &contracts.ObserveSpans{Traces: traces}
	result := s.call(c)
	if result.Err != nil {
		s.t.Fatalf("%v", result.Err)
	}
	return result.Output.(*contracts.SpansObserved)
}

// takeGraph reads the graph and empties it. In the text, ? marks what is inferred.
func (s *swarm) takeGraph() (relations []contracts.Relation, text string) {
	s.t.Helper()
	relations = s.do("rita", "graph.get", `{"limit": 1000}`).(*contracts.Graph).Relations
	s.do("owner", "graph.forget", `{"before": "0s"}`)
	var words []string
	for _, r := range relations {
		word := r.From + map[contracts.EdgeKind]string{"delegation": ">", "mcp_tool": ":", "mcp_server": "@"}[r.Kind] + r.To
		if r.Confidence < 1 {
			word += "?"
		}
		words = append(words, slices.Repeat([]string{word}, int(r.Count))...)
	}
	return relations, strings.Join(words, " ")
}

func TestATraceGivesTheSameEdgesInAnyOrderAndAnyPieces(t *testing.T) {
	s, random, id := startSwarm(t), rand.New(rand.NewPCG(1, 2)), 0
	same := func(spans []contracts.Span, tries int) string {
		id++
		s.observe(traceOf(id, spans...))
		want, text := s.takeGraph()
		for range tries {
			id++
			sent := slices.Concat(spans, spans[:random.IntN(len(spans))])
			random.Shuffle(len(sent), func(i, j int) { sent[i], sent[j] = sent[j], sent[i] })
			for piece := range slices.Chunk(sent, 1+random.IntN(3)) {
				s.observe(traceOf(id, piece...))
			}
			if got, gotText := s.takeGraph(); !reflect.DeepEqual(got, want) {
				t.Fatalf("at once: %s\nin pieces: %s\n%+v\n%+v\n%+v", text, gotText, want, got, sent)
			}
		}
		return text
	}
	for _, c := range []struct{ name, spans, want string }{
		{"an agent as a tool", "1<0; 2<1 agent a 1-9; 3<2 tool b@a 2-8; 4<3; 5<4 agent b 3-7; 6<5; 7<6; 8<7 tool t 4-5", "a>b a:b b:t"},
		{"transfers in a row", `1<9 agent a 1-3; 2<1 tool transfer_to_agent 2-3; 3<9 agent b 4-6; 4<3 tool transfer_to_c 5-6; 5<9 agent c 7-8;
			6<9 agent d 9-10`, "a>b? a:transfer_to_agent b>c? b:transfer_to_c"},
		{"siblings within tools", "1<9 agent a 1-20; 2<1 tool x 2-19; 3<9 agent b 3-18; 4<3 tool y 4-17; 5<9 agent c 5-16", "a>b? a:x b>c? b:y"},
		{"two asked at once", "1<9 agent a 1-20; 2<1 tool ask_b 2-19; 3<1 tool ask_c 2-19; 4<9 agent b 3-18; 5<4 tool slow 4-17; 6<9 agent c 5-6", "a>b? a>c? a:ask_b a:ask_c b:slow"},
		{"siblings in a row", "1<9 agent a 1-3; 2<1 tool transfer_to_savings 2-3; 3<9 agent b 4-5", "a:transfer_to_savings"},
		{"side by side under an agent", "1<0 agent p 1-9; 2<1 agent a 2-8; 3<2 tool slow 3-7; 4<1 agent b 4-5", "a:slow p>a p>b"},
		{"one call in three spans", "1<0 agent a 1-9; 2<1 tool t 2-8; 3<2 mcp_client t 3-7; 4<3; 5<4 mcp_server t@srv 4-6", "a@srv a:t"},
		{"a server alone", "1<0 agent a 1-9; 2<1 mcp_server t@srv 2-3; 3<1 mcp_server t@srv 4-5", "a@srv a@srv a:t a:t"},
		{"an agent behind a proxy", "1<0 agent Helm-Agent 1-9; 2<1; 3<2 agent helm_agent 2-8; 4<3 tool t 3-4", "helm_agent:t"},
		{"an agent that calls itself", "1<0 agent a 1-9; 2<1 tool again 2-8; 3<2 agent a 3-7", "a>a a:again"},
		{"a chain with a hole", "1<0 agent a 1-9; 3<2 tool t 2-3; 4<2 agent b 4-5; 5<2 tool named@c 6-7", "c:named"},
		{"parents in a circle", "1<2; 2<1; 3<1 tool t 1-2; 4<4 agent a 1-2", ""},
		{"unrelated spans", "1<0; 2<1; 3<2", ""},
	} {
		if got := same(spansOf(c.spans), 15); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}

	inferred := 0
	for range 120 {
		sorts := []string{"", "agent a", "agent b", "agent c", "tool handoff", "tool ask_b", "tool t@c", "mcp_client t", "mcp_server t@srv"}
		var lines []string
		for i := range 12 {
			sort, parent, start := sorts[random.IntN(len(sorts))], random.IntN(i+1), random.IntN(8)
			if strings.HasPrefix(sort, "agent") && random.IntN(3) > 0 {
				parent = 1
			}
			lines = append(lines, fmt.Sprintf("%d<%d %s %d-%d", i+1, parent, sort, start, start+random.IntN(8)))
			if sort == "" {
				lines[i] = fmt.Sprintf("%d<%d", i+1, parent)
			}
		}
		inferred += strings.Count(same(spansOf(strings.Join(lines, ";")), 2), "?")
	}
	if inferred < 10 {
		t.Errorf("the random traces had only %d inferred edges", inferred)
	}
	must(t, s.m.Audit())
	s.windDown("owner")
}

func TestSpansWaitAnHourAndThroughAnOutage(t *testing.T) {
	s, spans := startSwarm(t), spansOf("1<0 agent a 1-9; 2<1 tool t 2-3")
	s.observe(traceOf(1, spans[1]), traceOf(2, spans[1]), traceOf(3, spans[1]))
	s.advance(59 * time.Minute)
	s.observe(traceOf(1, spans[0]))
	if relations, text := s.takeGraph(); text != "a:t" || !relations[0].LastSeen.Equal(spans[1].End) {
		t.Errorf("within the hour: %+v", relations)
	}
	s.now += time.Hour.Microseconds()
	s.since = s.now
	s.advance(time.Minute)
	s.observe(traceOf(2, spans[0]))
	if _, text := s.takeGraph(); text != "a:t" {
		t.Errorf("after an outage: %q", text)
	}
	s.advance(5 * time.Minute)
	s.observe(traceOf(3, spans[0]))
	if _, text := s.takeGraph(); text != "" {
		t.Errorf("after its end: %q", text)
	}

	s.observe(traceOf(4, spansOf("1<0 tool t@fast 99000-99001")...))
	if relations, _ := s.takeGraph(); relations[0].LastSeen.UnixMicro() != s.now {
		t.Errorf("a span from the future was seen at %v", relations[0].LastSeen)
	}
	must(t, s.m.Audit())
	s.windDown("owner")
}

func many(n int, format string) []contracts.Span {
	var lines []string
	for i := range n {
		lines = append(lines, fmt.Sprintf(format, i+2))
	}
	return spansOf(strings.Join(lines, ";"))
}

func TestWaitingSpansAreBoundedAndUnrelatedOnesPushOutNoAgents(t *testing.T) {
	s, spans := startSwarm(t), spansOf("1<0 agent a 1-9; 2<1 tool t 2-3")
	s.observe(traceOf(1, spans[1]), traceOf(2, spans[1]))
	for i := range 5 {
		s.observe(traceOf(10+i, many(900, "%d<1")...))
	}
	s.observe(traceOf(1, spans[0]))
	if _, text := s.takeGraph(); text != "a:t" {
		t.Errorf("after unrelated spans: %q", text)
	}
	s.observe(traceOf(20, many(1000, "%d<1 tool t")...))
	if out := s.observe(traceOf(20, spans...)); out.Rejected != 1 || len(out.Warnings) != 1 {
		t.Errorf("a full trace: %+v", out)
	}
	s.observe(traceOf(2, spans[0]))
	if _, text := s.takeGraph(); text != "" {
		t.Errorf("the oldest trace was kept: %q", text)
	}
	must(t, s.m.Audit())
	s.windDown("owner")
}

func TestEdgesThatOneCallHasNoTimeForFollowByTimer(t *testing.T) {
	s := startSwarm(t)
	s.do("owner", "subscription.put", `{"name": "s", "event_types": ["edge.observed"], "request_type": "look"}`)
	s.observe(traceOf(1, many(600, "%d<1 tool t%[1]d")...), traceOf(2, many(2, "%d<1 tool last")...))
	agent := spansOf("1<0 agent a")
	s.observe(traceOf(1, agent...), traceOf(2, agent...))
	before := len(s.do("rita", "graph.get", `{"limit": 1000}`).(*contracts.Graph).Relations)
	s.advance(0)
	if relations, _ := s.takeGraph(); before != 600 || len(relations) != 601 || relations[0].Count != 2 {
		t.Errorf("%d relations at once, and then %d", before, len(relations))
	}
	// A trace announces a relation once, however often it has the edge.
	s.observe(traceOf(2, spansOf("9<1 tool last")...))
	if events := s.do("ann", "event.list", `{"types": ["edge.observed"], "limit": 1000}`).(*contracts.EventPage).Items; len(events) != 601 {
		t.Errorf("%d events", len(events))
	}
	must(t, s.m.Audit())
	s.windDown("owner")
}
