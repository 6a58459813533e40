package showcase

import (
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// graph reports the tools that the agents call. Their tasks yield the delegations.
func (s *script) graph() {
	for _, use := range []struct {
		agent              *client.Client
		name, server, tool string
		mode               contracts.EdgeMode
		times              int
	}{
		{s.coder, "coder", "git", "push_branch", contracts.ModeWrite, 3},
		{s.reviewer, "reviewer", "git", "read_diff", contracts.ModeRead, 2},
		{s.deployer, "deployer", "cluster", "roll_out", contracts.ModeWrite, 1},
		{s.researcher, "researcher", "browser", "open_page", contracts.ModeRead, 4},
		{s.support, "support", "shop-database", "find_order", contracts.ModeRead, 3},
		{s.housekeeper, "housekeeper", "shop-database", "dump", contracts.ModeRead, 1},
	} {
		observe := func(kind contracts.EdgeKind, to string) {
			do(s, use.agent, contracts.EventPublish, contracts.PublishEvent{
				EventType: contracts.EdgeObserved, Payload: raw(`{"kind":%q,"from":%q,"to":%q,"mode":%q}`, kind, use.name, to, use.mode),
			})
		}
		for range use.times {
			observe(contracts.EdgeMCPServer, use.server)
			observe(contracts.EdgeMCPTool, use.server+"/"+use.tool)
		}
	}
}
