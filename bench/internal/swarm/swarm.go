// Package swarm runs moot for the benchmark: the real command with its defaults,
// called with an agent's token. The package makes no compatibility promise.
package swarm

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moot/moot/bench/internal/cluster"
	"github.com/moot/moot/bench/internal/proc"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Config describes a swarm.
type Config struct {
	Binary, Dir      string
	Voters, Replicas int
	Pprof            bool
}

// Swarm is a [cluster.Cluster] of moot nodes.
type Swarm struct {
	nodes proc.Group
	urls  []string
	owner *client.Client
	token string // the agent's

	ownerToken string
}

// Start founds a swarm, joins the other nodes, and waits until all that should vote do.
func Start(ctx context.Context, cfg Config) (*Swarm, error) {
	s := &Swarm{}
	if err := s.start(ctx, cfg); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Swarm) start(ctx context.Context, cfg Config) error {
	size := cfg.Voters + cfg.Replicas
	addrs, err := proc.FreeAddrs(2 * size)
	if err != nil {
		return err
	}
	command := []string{"node"}
	for i := range size {
		name := fmt.Sprint("n", i+1)
		args := slices.Concat(command, []string{"--data", filepath.Join(cfg.Dir, name), "--name", name, "--http", addrs[i], "--cluster", addrs[size+i]})
		if i >= cfg.Voters {
			args = append(args, "--replica")
		}
		if cfg.Pprof {
			args = append(args, "--pprof")
		}
		node := &proc.Process{Name: name, Binary: cfg.Binary, Args: args, Dir: cfg.Dir}
		if err := node.Start(); err != nil {
			return err
		}
		s.nodes, s.urls = append(s.nodes, node), append(s.urls, "http://"+addrs[i])
		if i == 0 {
			invite, err := s.found(ctx, filepath.Join(cfg.Dir, name))
			if err != nil {
				return err
			}
			command = []string{"join", invite}
		}
	}
	if err := s.nodes.Await(ctx, "the nodes", s.ready); err != nil {
		return err
	}
	return s.nodes.Await(ctx, "the voters", func(ctx context.Context) error {
		status, err := s.owner.SwarmStatus(ctx, contracts.GetStatus{})
		alive := map[contracts.MemberRole]int{}
		for _, m := range status.Members {
			if m.Alive {
				alive[m.Role]++
			}
		}
		if err == nil && (alive[contracts.MemberVoter] != cfg.Voters || alive[contracts.MemberReplica] != cfg.Replicas) {
			err = fmt.Errorf("alive are %v", alive)
		}
		return err
	})
}

// found makes the agent and an invite at the first node.
func (s *Swarm) found(ctx context.Context, data string) (string, error) {
	if err := s.nodes.Await(ctx, "the first node", s.ready); err != nil {
		return "", err
	}
	token, err := os.ReadFile(filepath.Join(data, "owner.token"))
	if err != nil {
		return "", err
	}
	s.ownerToken = strings.TrimSpace(string(token))
	if s.owner, err = client.Dial(client.Config{Addrs: s.urls, Token: s.ownerToken}); err != nil {
		return "", err
	}
	agent, err := s.owner.AgentCreate(ctx, contracts.CreateAgent{Name: "bench"})
	if err != nil {
		return "", fmt.Errorf("create the agent: %w", err)
	}
	s.token = agent.Token
	invite, err := s.owner.InviteCreate(ctx, contracts.CreateInvite{})
	return invite.Invite, err
}

// Servers are the nodes, voters first.
func (s *Swarm) Servers() proc.Group { return s.nodes }

// Leader asks the first node.
func (s *Swarm) Leader(ctx context.Context) (leader int, err error) {
	err = s.nodes.Await(ctx, "a leader", func(ctx context.Context) error {
		status, err := s.owner.SwarmStatus(ctx, contracts.GetStatus{})
		leader = slices.IndexFunc(s.nodes, func(p *proc.Process) bool { return p.Name == status.Leader })
		if err == nil && leader < 0 {
			err = fmt.Errorf("there is none: %v", status.Problems)
		}
		return err
	})
	return leader, err
}

// Count reads task.count at a node that answers.
func (s *Swarm) Count(ctx context.Context) (counts cluster.Counts, err error) {
	// The first node is the likeliest leader, and so the likeliest to have been stopped.
	c, err := client.Dial(client.Config{Addrs: append(slices.Clone(s.urls[1:]), s.urls[0]), Token: s.token})
	if err != nil {
		return counts, err
	}
	defer c.Close()
	page, err := c.TaskCount(ctx, contracts.CountTasks{RequestType: taskType})
	for _, n := range page.Items {
		counts.Submitted += n.Queued + n.Claimed + n.Waiting + n.Done + n.Canceled
		counts.Held += n.Claimed
		counts.Finished += n.Done - n.Failed
	}
	return counts, err
}

// Close kills the nodes.
func (s *Swarm) Close() {
	s.nodes.Kill()
	if s.owner != nil {
		_ = s.owner.Close()
	}
}
