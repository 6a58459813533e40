package demo

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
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
	token   string // the owner's
	owner   *client.Client
	clients []*client.Client // to be closed at the end
}

func (s *swarm) start(ctx context.Context, names []string, started func(*member)) error {
	var invite string
	for _, name := range names {
		m, err := s.launch(ctx, name, invite, func(local moot.Local) bool {
			s.token = cmp.Or(s.token, local.OwnerToken)
			return s.token != ""
		})
		if err != nil {
			return err
		}
		started(m)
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

// restart starts a node on its old folder, and returns once it serves.
func (s *swarm) restart(ctx context.Context, name string) (*member, error) {
	// The folder names the old port until the node has written its new one.
	return s.launch(ctx, name, "", func(local moot.Local) bool { return isReady(ctx, local.URL) })
}

func isReady(ctx context.Context, url string) bool {
	ctx, stop := context.WithTimeout(ctx, 5*time.Second)
	defer stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url+"/readyz", nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// launch starts a node, waits until it is up, and lets the owner call it too.
func (s *swarm) launch(ctx context.Context, name, invite string, up func(moot.Local) bool) (*member, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	data := filepath.Join(s.scratch, name)
	m := &member{name: name, log: data + ".log"}
	log, err := os.Create(m.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	// The user's own settings could point a node at a real swarm.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "MOOT_") })
	m.group, err = s.watch.Start(procs.Command{
		Args: []string{self, "node", "--name", name, "--data", data, "--http", "127.0.0.1:0", "--cluster", "127.0.0.1:0"},
		Env:  append(env, "MOOT_INVITE="+invite), Stdout: log, Stderr: log,
	})
	if err != nil {
		return nil, err
	}
	s.members = append(s.members, m)
	err = s.await(ctx, "the start of "+name, func() bool {
		local, err := moot.FindLocal(data)
		m.url = local.URL
		return err == nil && up(local)
	})
	if err == nil {
		s.owner, err = s.dial(s.token, 0)
	}
	return m, err
}

// dial gives a client that calls the member at first, and the others if that fails.
func (s *swarm) dial(token string, first int) (*client.Client, error) {
	cfg := client.Config{Token: token, Patience: stepLimit}
	for i := range s.members {
		cfg.Addrs = append(cfg.Addrs, s.members[(first+i)%len(s.members)].url)
	}
	c, err := client.Dial(cfg)
	if err == nil {
		s.clients = append(s.clients, c)
	}
	return c, err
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
	for _, c := range s.clients {
		c.Close()
	}
	for len(s.members) > 0 {
		s.kill(0)
	}
}
