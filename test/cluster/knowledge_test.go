package cluster

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestAgentsWithDifferentViewsEndWithOne(t *testing.T) {
	t.Parallel()
	policy := filepath.Join(t.TempDir(), "policy")
	if err := os.WriteFile(policy, []byte(`value.value != "us-east"`), 0o600); err != nil {
		t.Fatal(err)
	}
	s := harness.Start(t, 1)
	s.Join("--vote-policy", policy)
	s.Join("--vote-policy", policy)
	s.AwaitVoters(3)
	admin := s.Client()
	_, followers := s.Leader()
	away := followers[0]
	// Each agent knows only its own node. The first is on the one that will be away.
	var agents []*client.Client
	for i, n := range append([]*harness.Node{away}, slices.DeleteFunc(slices.Clone(s.Nodes), func(n *harness.Node) bool { return n == away })...) {
		agents = append(agents, s.ClientAs(must(admin.AgentCreate(t.Context(), contracts.CreateAgent{Name: fmt.Sprint("agent", i)}))(t).Token, n))
	}
	assert := func(t *testing.T, agent int, key, value string, base uint64) contracts.OneKnowledgeItem {
		t.Helper()
		return must(agents[agent].KnowledgeAssert(t.Context(), contracts.AssertKnowledge{Key: key, Value: json.RawMessage(value), BaseVersion: base}))(t)
	}
	allRead := func(t *testing.T, key, want string) {
		t.Helper()
		s.AwaitEqualStates()
		for i, agent := range agents {
			if item := must(agent.KnowledgeGet(t.Context(), contracts.GetKnowledge{Key: key, Stale: true}))(t).Item; string(item.Value) != want || item.Disputed {
				t.Errorf("the node of agent %d has %s, disputed %v; want %s", i, item.Value, item.Disputed, want)
			}
		}
	}

	t.Run("a vote of the members settles a tie", func(t *testing.T) {
		assert(t, 0, "region", `"us-east"`, 0)
		id := assert(t, 1, "region", `"eu-west"`, 0).Conflict.ID
		watcher := later(t, func() (contracts.OneConflict, error) {
			return agents[2].ConflictGet(t.Context(), contracts.GetConflict{ID: id, Wait: forever})
		})
		vote := func(value string) contracts.Conflict {
			return must(s.Client(away).ConflictResolve(t.Context(), contracts.ResolveConflict{ID: id, Pick: json.RawMessage(value), Vote: &contracts.Voting{Timeout: forever}}))(t).Conflict
		}
		if c := vote(`"us-east"`); c.Status != contracts.ConflictOpen || c.Vote.Outcome != contracts.OutcomeRejected {
			t.Fatalf("against two members' policies: %+v, %+v", c, c.Vote)
		}
		c := vote(`"eu-west"`)
		if seen := must(watcher())(t); c.Rule != contracts.ByVote || seen.Conflict.Winner != c.Winner {
			t.Fatalf("the admin got %+v, and the watcher %+v", c, seen.Conflict)
		}
		if p := must(admin.ProposalGet(t.Context(), contracts.GetProposal{ID: c.Vote.ProposalID}))(t); len(p.Roster) != 3 || p.Certificate == nil || !p.Accepted {
			t.Errorf("the proposal is %+v", p)
		}
		entries := must(admin.LedgerList(t.Context(), contracts.ListLedger{Subject: "region", Kinds: []string{"conflict_resolved"}}))(t).Items
		if len(entries) != 1 || !strings.Contains(string(entries[0].Detail), "accepted by proposal "+c.Vote.ProposalID) {
			t.Errorf("the ledger has %+v", entries)
		}
		assert(t, 2, "region", `"us-east"`, 0)
		allRead(t, "region", `"eu-west"`)
	})

	t.Run("the view of an agent that was away loses, and is kept", func(t *testing.T) {
		seen := assert(t, 0, "primary", `"db1"`, 0).Item.Version
		away.Kill()
		assert(t, 1, "primary", `"db2"`, seen)
		assert(t, 2, "primary", `"db2"`, seen)
		away.Start()

		answer := assert(t, 0, "primary", `"db3"`, seen)
		if string(answer.Item.Value) != `"db2"` || answer.Conflict == nil || answer.Conflict.Rule != contracts.BySupporters {
			t.Fatalf("the agent that came back got %+v", answer)
		}
		allRead(t, "primary", `"db2"`)
		lost := must(agents[1].ConflictGet(t.Context(), contracts.GetConflict{ID: answer.Conflict.ID}))(t).Conflict.Sides[1]
		if string(lost.Value) != `"db3"` || !slices.Equal(lost.Supporters, []string{"agent0"}) {
			t.Errorf("the losing side is %s of %v", lost.Value, lost.Supporters)
		}
	})
}
