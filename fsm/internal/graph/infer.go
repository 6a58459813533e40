package graph

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/moot/moot/contracts"
)

// maxToolsTried bounds the search for the tool through which an agent was called.
const maxToolsTried = 32

// toolRun is a tool's span, with the span of the agent that ran it.
type toolRun struct {
	*step
	agent  *step
	folded string
}

// siblings is the agents that share a parent, and their tools, each by start.
type siblings struct {
	agents []*step
	tools  []toolRun
}

// infer finds the delegations that a framework records as sibling spans. Agents
// that merely run in a row, or side by side, are not related.
func (l *lineage) infer(steps []step) (found []sighting) {
	var timed []*step
	for i := range steps {
		if s := &steps[i]; s.parent != 0 && s.start != 0 && s.end >= s.start {
			timed = append(timed, s)
		}
	}
	slices.SortFunc(timed, func(a, b *step) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.id, b.id)) })

	under := map[uint64]siblings{}
	for _, s := range timed {
		if agent := l.agentAbove(s); agent != nil && s.role != contracts.SpanAgent {
			group := under[agent.parent]
			group.tools = append(group.tools, toolRun{s, agent, fold(s.name)})
			under[agent.parent] = group
		}
	}
	for _, s := range timed {
		if s.role != contracts.SpanAgent {
			continue
		}
		group := under[s.parent]
		if from := group.delegator(s, l.agentAbove(s) != nil); from != nil {
			found = append(found, sighting{edge{from.name, contracts.EdgeDelegation, s.name}, s.id, s.at, true})
		}
		group.agents = append(group.agents, s)
		under[s.parent] = group
	}
	return found
}

// delegator picks among the siblings that began before an agent. Under an agent
// that runs several side by side, time alone is no evidence.
func (g siblings) delegator(s *step, supervised bool) (byTime *step) {
	name := fold(s.name)
	begun := sort.Search(len(g.tools), func(i int) bool { return g.tools[i].start > s.start })
	for _, tool := range slices.Backward(g.tools[max(begun-maxToolsTried, 0):begun]) {
		switch during := s.end <= tool.end; {
		case tool.agent.name == s.name:
		case during && strings.Contains(tool.folded, name):
			return tool.agent
		case len(g.agents) > 0 && tool.agent == g.agents[len(g.agents)-1] && handsOver(tool.folded, name):
			return tool.agent
		case during && !supervised && byTime == nil:
			byTime = tool.agent
		}
	}
	return byTime
}

// handsOver knows the tools of Google's ADK, OpenAI's SDK and their like. It does
// not take transfer_to_savings for one.
func handsOver(tool, agent string) bool {
	for _, verb := range [...]string{"transferto", "transferbackto", "handoffto"} {
		if target, ok := strings.CutPrefix(tool, verb); ok {
			return target == "agent" || target == agent
		}
	}
	return tool == "handoff"
}
