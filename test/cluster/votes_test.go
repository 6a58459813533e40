//go:build unix

package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/proof"
	"github.com/moot/moot/test/harness"
)

// council is five nodes. n1 has no policy, and each other pays up to its label.
type council struct {
	*harness.Swarm
	folder, key string
}

const patient = contracts.Duration(harness.Patience)

func (s council) flags(name string) []string {
	if name == "n1" {
		return nil
	}
	return []string{"--vote-policy", filepath.Join(s.folder, name), "--label", "limit=" + name[1:] + "00"}
}

func (s council) setPolicy(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(s.folder, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// check requires an outcome, and its certificate under the ledger's key.
func (s council) check(t *testing.T, p contracts.Proposal, want contracts.Outcome) {
	t.Helper()
	if p.Outcome != want || p.Accepted != (want == contracts.OutcomeAccepted) || p.Certificate == nil || p.Certificate.Key != s.key {
		t.Fatalf("want %s with a certificate, got %+v", want, p)
	}
	must(proof.VerifyCertificate(*p.Certificate))(t)
	closings := must(s.Client().LedgerList(t.Context(), contracts.ListLedger{Subject: p.ID, Kinds: []string{"proposal_closed", "double_vote"}}))(t).Items
	if len(closings) != 1 || !strings.Contains(string(closings[0].Detail), string(want)) {
		t.Fatalf("the ledger has %+v", closings)
	}
}

func costing(cost int) json.RawMessage { return fmt.Appendf(nil, `{"cost":%d}`, cost) }

func awaitVotes(t *testing.T, c *client.Client, topic string, votes int) (p contracts.Proposal) {
	t.Helper()
	harness.Eventually(t, "votes", func() error {
		if p = must(c.ProposalList(t.Context(), contracts.ListProposals{Topic: topic, Wait: forever}))(t).Items[0]; len(p.Votes) != votes {
			return fmt.Errorf("it has %+v", p.Votes)
		}
		return nil
	})
	return p
}

func TestFiveMembersVoteByTheirOwnPolicies(t *testing.T) {
	t.Parallel()
	s := council{Swarm: harness.Start(t, 1), folder: t.TempDir()}
	for _, name := range []string{"n2", "n3", "n4", "n5"} {
		s.setPolicy(t, name, "# Over my limit.\nvalue.cost <= int(labels.limit)\n")
		s.Join(s.flags(name)...)
	}
	s.AwaitVoters(5)
	s.key = must(s.Client().LedgerCheckpoint(t.Context(), contracts.GetCheckpoint{}))(t).Key
	// The steps share the swarm, whose processes belong to this test.
	for _, step := range []func(*testing.T){s.acceptAndReject, s.rivals, s.reload, s.election, s.membersDown} {
		step(t)
	}
	s.AwaitEqualStates()
}

func (s council) acceptAndReject(t *testing.T) {
	propose := func(value json.RawMessage, rule contracts.Rule) contracts.Proposal {
		return must(s.Client(s.Nodes[2]).ProposalPropose(t.Context(), contracts.Propose{Value: value, Rule: rule, Timeout: patient}))(t)
	}
	s.check(t, propose(costing(400), ""), contracts.OutcomeAccepted) // by n1, n4 and n5
	s.check(t, propose(costing(400), contracts.RuleSupermajority), contracts.OutcomeRejected)
	s.check(t, propose(costing(300), contracts.RuleSupermajority), contracts.OutcomeAccepted)
	s.check(t, propose(costing(200), contracts.RuleUnanimous), contracts.OutcomeAccepted)
	s.check(t, propose(costing(400), contracts.RuleWeighted), contracts.OutcomeAccepted)
	for value, reason := range map[string]string{`{"cost":500}`: "line 2: Over my limit.", `"no cost"`: "the policy failed at line 2"} {
		p := propose(json.RawMessage(value), "")
		s.check(t, p, contracts.OutcomeRejected)
		for _, b := range p.Votes {
			if (b.Vote == contracts.VoteNo) != strings.HasPrefix(b.Reason, reason) || b.Signature == "" {
				t.Errorf("on %s: %+v", value, b)
			}
		}
	}
}

func (s council) rivals(t *testing.T) {
	for round := range 5 {
		var calls []func() (contracts.Proposal, error)
		for cost, n := range s.Nodes {
			c := s.Client(n)
			calls = append(calls, later(t, func() (contracts.Proposal, error) {
				return c.ProposalPropose(t.Context(), contracts.Propose{Value: costing(cost), Topic: fmt.Sprint("round ", round), Timeout: patient})
			}))
		}
		winners := 0
		for _, call := range calls {
			switch p, err := call(); {
			case p.Accepted:
				winners++
			case p.Reason == contracts.ClosedTopicDecided:
				s.check(t, p, contracts.OutcomeRejected)
			case !errors.Is(err, contracts.ErrTopicDecided):
				t.Fatalf("a rival got %+v, %v", p, err)
			}
		}
		if winners != 1 {
			t.Fatalf("%d rivals won", winners)
		}
	}
}

func (s council) reload(t *testing.T) {
	n := s.Nodes[1]
	for _, change := range [][2]string{{"true\nvalue.cost <", "line 2"}, {"value.cost <= 1000", "is reloaded"}} {
		p := must(s.Client().ProposalPropose(t.Context(), contracts.Propose{Value: costing(900), Voters: []string{"member:n2"}, Timeout: patient}))(t)
		s.check(t, p, contracts.OutcomeRejected)
		s.setPolicy(t, n.Name, change[0])
		n.Signal(syscall.SIGHUP)
		harness.Eventually(t, "the reload", func() error {
			if !strings.Contains(n.Output(), change[1]) {
				return errors.New("the log does not have it")
			}
			return nil
		})
	}
	s.check(t, must(s.Client().ProposalPropose(t.Context(), contracts.Propose{Value: costing(900), Voters: []string{"member:n2"}, Timeout: patient}))(t), contracts.OutcomeAccepted)
}

// election kills the leader under two waiting callers, one of them its own.
func (s council) election(t *testing.T) {
	leader, others := s.Leader()
	voters := []string{"agent:owner", "member:n1", "member:n2", "member:n3", "member:n4", "member:n5"}
	clients := map[string]*client.Client{"at a follower": s.Client(others[0]), "at the leader": s.Client(leader, others[1])}
	calls := map[string]func() (contracts.Proposal, error){}
	for topic, c := range clients {
		calls[topic] = later(t, func() (contracts.Proposal, error) {
			return c.ProposalPropose(t.Context(), contracts.Propose{Value: costing(1), Topic: topic, Voters: voters, Rule: contracts.RuleUnanimous, Timeout: patient})
		})
		awaitVotes(t, c, topic, 5) // through the client that waits, which holds nothing back
	}
	leader.Kill()
	for topic, c := range clients {
		id := awaitVotes(t, c, topic, 5).ID
		must(c.ProposalVote(t.Context(), contracts.CastVote{ID: id, Vote: contracts.VoteYes}))(t)
		s.check(t, must(calls[topic]())(t), contracts.OutcomeAccepted)
		if all := must(c.ProposalList(t.Context(), contracts.ListProposals{Topic: topic}))(t).Items; len(all) != 1 {
			t.Fatalf("the proposal opened %d times", len(all))
		}
	}
	leader.Start(s.flags(leader.Name)...)
}

// membersDown also brings them back with the opposite policy, to a proposal that
// they have voted on and to one that they have not seen.
func (s council) membersDown(t *testing.T) {
	leader, others := s.Leader()
	c, down := s.Client(leader), others[2:]
	open := func(topic string) {
		voters := []string{"agent:owner", "member:" + down[0].Name, "member:" + down[1].Name, "member:" + leader.Name, "member:" + others[0].Name}
		must(c.ProposalPropose(t.Context(), contracts.Propose{Value: costing(1), Topic: topic, Voters: voters, Rule: contracts.RuleUnanimous, Timeout: patient, Wait: new(contracts.Duration)}))(t)
	}
	open("before")
	before := awaitVotes(t, c, "before", 4)
	for _, n := range down {
		n.Kill()
	}
	p := must(c.ProposalPropose(t.Context(), contracts.Propose{Value: costing(1), Rule: contracts.RuleSupermajority, Timeout: contracts.Duration(time.Second)}))(t)
	s.check(t, p, contracts.OutcomeTimedOut)
	open("meanwhile")
	for _, n := range down {
		s.setPolicy(t, n.Name, "false")
		n.Start(s.flags(n.Name)...)
	}
	meanwhile := must(c.ProposalList(t.Context(), contracts.ListProposals{Topic: "meanwhile"}))(t).Items[0]
	s.check(t, must(c.ProposalGet(t.Context(), contracts.GetProposal{ID: meanwhile.ID, Wait: forever}))(t), contracts.OutcomeRejected)
	s.check(t, must(c.ProposalVote(t.Context(), contracts.CastVote{ID: before.ID, Vote: contracts.VoteYes}))(t), contracts.OutcomeAccepted)
	for _, r := range must(c.ReputationList(t.Context(), contracts.ListReputations{}))(t).Items {
		if wasDown := r.Voter == "member:"+down[0].Name || r.Voter == "member:"+down[1].Name; r.Quarantined || wasDown && r.VotesMissed != 1 {
			t.Errorf("%+v", r)
		}
	}
}
