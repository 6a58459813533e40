package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot"
	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/procs"
	"github.com/moot/moot/contracts"
)

// member is one node's process.
type member struct {
	name, url, log string
	group          *procs.Group
}

// swarm is the demo's nodes, and a client of their owner.
type swarm struct {
	watch   *procs.Watch
	scratch string
	members []*member
	owner   *client.Client
}

func (s *swarm) start(ctx context.Context, names []string, started func(*member)) error {
	var token, invite string
	for _, name := range names {
		m, local, err := s.launch(ctx, name, invite)
		if err != nil {
			return err
		}
		started(m)
		if token == "" {
			token = local.OwnerToken
		}
		if s.owner != nil {
			s.owner.Close()
		}
		if s.owner, err = s.dial(token, 0); err != nil {
			return err
		}
		if invite == "" {
			made, err := s.owner.InviteCreate(ctx, contracts.CreateInvite{})
			if err != nil {
				return err
			}
			invite = made.Invite
		}
	}
	return nil
}

func (s *swarm) launch(ctx context.Context, name, invite string) (m *member, local moot.Local, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, local, err
	}
	data := filepath.Join(s.scratch, name)
	m = &member{name: name, log: data + ".log"}
	log, err := os.Create(m.log)
	if err != nil {
		return nil, local, err
	}
	defer log.Close()
	// The user's own settings could point a node at a real swarm.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "MOOT_") })
	m.group, err = s.watch.Start(procs.Command{
		Args: []string{self, "node", "--name", name, "--data", data, "--http", "127.0.0.1:0", "--cluster", "127.0.0.1:0"},
		Env:  append(env, "MOOT_INVITE="+invite), Stdout: log, Stderr: log,
	})
	if err != nil {
		return nil, local, err
	}
	s.members = append(s.members, m)
	err = s.await(ctx, "the start of "+name, func() bool {
		found, err := moot.FindLocal(data)
		local = found
		return err == nil && (invite != "" || found.OwnerToken != "")
	})
	m.url = local.URL
	return m, local, err
}

// dial gives a client that calls the member at first, and the others if that fails.
func (s *swarm) dial(token string, first int) (*client.Client, error) {
	cfg := client.Config{Token: token, Patience: stepLimit}
	for i := range s.members {
		cfg.Addrs = append(cfg.Addrs, s.members[(first+i)%len(s.members)].url)
	}
	return client.Dial(cfg)
}

// await gives up if a node ends by itself, and shows that node's log.
func (s *swarm) await(ctx context.Context, what string, reached func() bool) error {
	for limit := time.Now().Add(stepLimit); !reached(); {
		for _, m := range s.members {
			select {
			case <-m.group.Exited():
				log, _ := os.ReadFile(m.log) // the error stands without it
				return fmt.Errorf("the node %s ended during %s:\n%s", m.name, what, log[max(0, len(log)-2000):])
			default:
			}
		}
		if time.Now().After(limit) {
			return fmt.Errorf("%s took more than %v", what, stepLimit)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

func (s *swarm) awaitStatus(ctx context.Context, what string, reached func(contracts.Status) bool) (status contracts.Status, err error) {
	err = s.await(ctx, what, func() bool {
		got, err := s.owner.SwarmStatus(ctx, contracts.GetStatus{})
		status = got
		return err == nil && s.find(got.Leader) >= 0 && reached(got)
	})
	return status, err
}

func (s *swarm) find(name string) int {
	return slices.IndexFunc(s.members, func(m *member) bool { return m.name == name })
}

func (s *swarm) kill(i int) {
	s.members[i].group.Kill()
	s.members[i].group.Wait()
	s.members = slices.Delete(s.members, i, i+1)
}

func (s *swarm) stop() {
	if s.owner != nil {
		s.owner.Close()
	}
	for len(s.members) > 0 {
		s.kill(0)
	}
}
