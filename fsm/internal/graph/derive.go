package graph

import (
	"strings"
	"unicode"

	"github.com/moot/moot/contracts"
)

// sighting is one observation in a trace.
type sighting struct {
	edge
	span     uint64
	at       int64
	inferred bool
}

// lineage answers what is above a span, among those that have arrived.
type lineage struct {
	parent map[uint64]uint64
	steps  map[uint64]*step
	// What has been found at or above an id. So no chain is walked twice.
	nearestStep, nearestAgent map[uint64]*step
}

// derive gives the edges that some spans of a trace show. It depends on the set of
// spans alone. More spans take no edge away, unless that was inferred.
func derive(links string, steps []step) (found []sighting) {
	if len(steps) == 0 {
		return nil
	}
	l := &lineage{parents(links, steps), make(map[uint64]*step, len(steps)), map[uint64]*step{}, map[uint64]*step{}}
	for i := range steps {
		l.steps[steps[i].id] = &steps[i]
	}
	for i := range steps {
		s := &steps[i]
		add := func(from string, kind contracts.EdgeKind, to string) {
			if from != "" && to != "" {
				found = append(found, sighting{edge: edge{from, kind, to}, span: s.id, at: s.at})
			}
		}
		if s.role == contracts.SpanAgent {
			add(l.delegator(s), contracts.EdgeDelegation, s.name)
			continue
		}
		add(l.caller(s), contracts.EdgeMCPTool, s.name)
		if s.role == contracts.SpanMCPServer {
			add(l.user(s), contracts.EdgeMCPServer, s.owner)
		}
	}
	return append(found, l.infer(steps)...)
}

// delegator names the nearest agent above an agent. Where that is the agent's own
// span again, as a proxy or a client makes one, nobody has delegated.
func (l *lineage) delegator(s *step) string {
	above := l.agentAbove(s)
	if above == nil || above == l.stepAbove(s) && fold(above.name) == fold(s.name) {
		return ""
	}
	return above.name
}

// caller names the agent whose call a tool's span is. A framework, an MCP client
// and a server may each make a span of one call, and only the topmost counts.
func (l *lineage) caller(s *step) string {
	if s.namesCaller() {
		return s.owner
	}
	if above := l.stepAbove(s); above != nil && above.role != contracts.SpanAgent && above.name == s.name {
		return ""
	}
	return l.user(s)
}

// namesCaller reports a span that needs no other to be counted.
func (s *step) namesCaller() bool {
	return s.owner != "" && (s.role == contracts.SpanTool || s.role == contracts.SpanMCPClient && s.parent == 0)
}

// user names the agent for which a span works, or nobody while that is unknown.
func (l *lineage) user(s *step) string {
	if above := l.stepAbove(s); above != nil && above.namesCaller() {
		return above.owner
	}
	if agent := l.agentAbove(s); agent != nil {
		return agent.name
	}
	return ""
}

func (l *lineage) stepAbove(s *step) *step {
	return l.climb(s, l.nearestStep, func(*step) bool { return true })
}

func (l *lineage) agentAbove(s *step) *step {
	return l.climb(s, l.nearestAgent, func(above *step) bool { return above.role == contracts.SpanAgent })
}

// climb gives nil if the chain ends, lacks a span, or runs in a circle.
func (l *lineage) climb(s *step, nearest map[uint64]*step, wanted func(*step) bool) (found *step) {
	var path []uint64
	for id := s.parent; id != 0; id = l.parent[id] {
		if earlier, known := nearest[id]; known {
			found = earlier
			break
		}
		nearest[id], path = nil, append(path, id)
		if above := l.steps[id]; above != nil && wanted(above) {
			found = above
			break
		}
	}
	for _, id := range path {
		nearest[id] = found
	}
	if found == s {
		return nil
	}
	return found
}

// fold makes "Helm Agent", "helm-agent" and "helm_agent" the same.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '-' || r == '_' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
