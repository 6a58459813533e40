//go:build faults && linux

package lab

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

// Lab is a swarm and its machines. Only Hosts and URLs are for concurrent use.
type Lab struct {
	// Dir holds the nodes' logs. It is kept if the test fails.
	Dir   string
	Token string
	// Origin is the time from which notes count.
	Origin time.Time

	t     testing.TB
	disks string
	notes *os.File
	made  int

	mu    sync.Mutex
	hosts []*Host
}

// New gives a lab with no machine yet.
func New(t testing.TB) *Lab {
	t.Helper()
	if !isolated {
		t.Fatal("the lab runs only under lab.Main")
	}
	l := &Lab{t: t, Origin: time.Now(), disks: t.TempDir(), Dir: harness.Must(os.MkdirTemp("", "moot-faults-"))(t)}
	l.notes = harness.Must(os.Create(filepath.Join(l.Dir, "faults.log")))(t)
	t.Cleanup(func() {
		l.Mend()
		for _, h := range l.Hosts() {
			l.Scrap(h)
		}
		if _ = l.notes.Close(); t.Failed() {
			t.Logf("the logs are kept in %s", l.Dir)
		} else {
			_ = os.RemoveAll(l.Dir)
		}
	})
	return l
}

// Start founds a swarm of so many nodes.
func Start(t testing.TB, nodes int) *Lab {
	t.Helper()
	l := New(t)
	first := l.NewHost()
	first.Start()
	first.AwaitReady()
	l.Token = strings.TrimSpace(string(harness.Must(os.ReadFile(filepath.Join(first.Data, "owner.token")))(t)))
	for range nodes - 1 {
		l.NewHost().Join().AwaitReady()
	}
	l.AwaitHealth()
	return l
}

// Note adds a line to the record of what was done to the swarm.
func (l *Lab) Note(format string, args ...any) {
	fmt.Fprintf(l.notes, "%s %9.3fs %s\n", time.Now().Format("15:04:05.000"), time.Since(l.Origin).Seconds(), fmt.Sprintf(format, args...))
}

// Hosts lists the machines, oldest first.
func (l *Lab) Hosts() []*Host {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.hosts)
}

// Others is Hosts without these.
func (l *Lab) Others(not ...*Host) []*Host {
	return slices.DeleteFunc(l.Hosts(), func(h *Host) bool { return slices.Contains(not, h) })
}

// URLs lists the addresses of all machines' APIs.
func (l *Lab) URLs() (urls []string) {
	for _, h := range l.Hosts() {
		urls = append(urls, h.URL())
	}
	return urls
}

// NewHost adds a machine on which nothing runs yet.
func (l *Lab) NewHost() *Host {
	l.made++
	h := &Host{Name: fmt.Sprint("n", l.made), lab: l, subnet: fmt.Sprintf("10.%d.%d.", l.made/256, l.made%256)}
	h.Disk = &Disk{host: h, dir: filepath.Join(l.disks, h.Name)}
	h.Data = filepath.Join(h.Disk.dir, "data")
	h.Disk.format()
	h.connect()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.hosts = append(l.hosts, h)
	return h
}

// Scrap takes a machine away, and keeps its log.
func (l *Lab) Scrap(h *Host) {
	l.mu.Lock()
	l.hosts = slices.DeleteFunc(l.hosts, func(other *Host) bool { return other == h })
	l.mu.Unlock()
	h.Disk.Thaw()
	Kill(h)
	h.Disk.discard()
	h.disconnect()
}

// Client calls these nodes, or all, as the owner. Close it when done.
func (l *Lab) Client(hosts ...*Host) *client.Client {
	cfg := client.Config{Token: l.Token, AllowPlainHTTP: true}
	if len(hosts) == 0 {
		hosts = l.Hosts()
	}
	for _, h := range hosts {
		cfg.Addrs = append(cfg.Addrs, h.URL())
	}
	return harness.Must(client.Dial(cfg))(l.t)
}

// Do repeats a call to any node until it is done.
func Do[In, Out any](l *Lab, op contracts.Op[In, Out], in In) (out Out) {
	l.t.Helper()
	c := l.Client()
	defer c.Close()
	harness.Eventually(l.t, op.Name(), func() (err error) {
		ctx, stop := context.WithTimeout(context.Background(), 20*time.Second)
		defer stop()
		out, err = client.Do(ctx, c, op, in)
		return err
	})
	return out
}

// Leader waits until a node leads.
func (l *Lab) Leader() (leader *Host) {
	l.t.Helper()
	harness.Eventually(l.t, "a leader", func() error {
		for _, leader = range l.Hosts() {
			if leader.Running() && leader.Metric("moot_is_leader") == 1 && leader.Ready() == nil {
				return nil
			}
		}
		return fmt.Errorf("none of %d nodes leads", len(l.Hosts()))
	})
	return leader
}

// AwaitHealth waits until every machine serves as a live member, and as many
// vote as should.
func (l *Lab) AwaitHealth() {
	l.t.Helper()
	hosts := l.Hosts()
	for _, h := range hosts {
		h.AwaitReady()
	}
	harness.Eventually(l.t, "a healthy swarm", func() error {
		status, alive, voters := Do(l, contracts.SwarmStatus, contracts.GetStatus{}), 0, 0
		for _, m := range status.Members {
			if m.Alive {
				alive++
			}
			if m.Role == contracts.MemberVoter {
				voters++
			}
		}
		if n := len(hosts); len(status.Members) != n || alive != n || voters < min(n-1+n%2, 5) || status.Leader == "" {
			return fmt.Errorf("the status is %+v", status)
		}
		return nil
	})
}

// run requires that a tool succeeds.
func (l *Lab) run(input, tool string, args ...string) {
	l.t.Helper()
	cmd := exec.Command(tool, args...)
	cmd.Stdin = strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		l.t.Fatalf("%s %s: %v: %s", tool, strings.Join(args, " "), err, out)
	}
}
