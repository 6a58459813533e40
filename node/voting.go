package node

import (
	"context"
	"errors"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/voter"
	"github.com/moot/moot/node/policy"
)

// ReloadVotePolicy reads the policy's file again. After an error the old one holds.
func (n *Node) ReloadVotePolicy() error {
	if n.cfg.VotePolicy == "" {
		return errors.New("this node has no vote policy to reload, and votes yes: start it with --vote-policy FILE")
	}
	rules, err := policy.Load(n.cfg.VotePolicy)
	if err == nil {
		n.policy.Store(rules)
	}
	return err
}

func (m *member) openVoter() (err error) {
	n := m.node
	m.machine.voter, err = voter.Open(voter.Config{
		State: n.state, Dir: n.dir, Key: n.key, Incarnation: n.swarm.Load().Incarnation, Logger: n.cfg.Logger,
		Decide: func(p contracts.Proposal) (contracts.Vote, string) {
			return n.policy.Load().Decide(p, policy.Member{Name: n.Name(), Labels: n.cfg.Labels, Capacity: n.cfg.Capacity, Load: int(m.door.Requests())})
		},
		Send: func(ctx context.Context, ballots []fsm.Command) ([]*contracts.Error, error) {
			return m.door.DoAll(ctx, ballots)
		},
	})
	return err
}
