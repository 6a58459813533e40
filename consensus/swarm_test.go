package consensus

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const patience = time.Minute

type swarm struct {
	t       *testing.T
	tweaks  []func(*Config)
	members sync.Map
	all     []*member
}

type member struct {
	*Log[int]
	swarm   *swarm
	id, dir string
	machine *listMachine
	fatal   chan error
	disk    diskFaults
	answers gate
	side    atomic.Int32
	addr    atomic.Pointer[string]
	output  lockedBuffer
}

type lockedBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}

// By default no busy machine can cause an election. Tests that need one use quickElections, and put up with more.
func quickElections(c *Config) { c.ElectionTimeout, c.PeerTimeout = 400*time.Millisecond, time.Second }
func shortTrail(c *Config)     { c.TrailingEntries = 1 }

// newSwarm grows a swarm from one voter, which is all[0] and leads.
func newSwarm(t *testing.T, voters int, tweaks ...func(*Config)) *swarm {
	t.Parallel()
	s := &swarm{t: t, tweaks: tweaks}
	for i := range voters {
		m := s.newMember()
		m.start()
		if i == 0 {
			must(t, m.Bootstrap([]string{m.id}))
			s.leader()
			continue
		}
		s.add(m)
		s.onLeader(func(ctx context.Context, leader *member) error { return leader.Promote(ctx, m.id) })
	}
	s.settle()
	return s
}

func (s *swarm) newMember() *member {
	m := &member{swarm: s, id: fmt.Sprint("n", len(s.all)), dir: s.t.TempDir()}
	s.members.Store(m.id, m)
	s.all = append(s.all, m)
	s.t.Cleanup(func() {
		m.disk.writes.open()
		m.answers.open()
		m.stop()
		if s.t.Failed() {
			s.t.Logf("%s said:\n%s", m.id, &m.output)
		}
	})
	return m
}

func (s *swarm) add(m *member) {
	s.t.Helper()
	s.onLeader(func(ctx context.Context, leader *member) error { return leader.AddReplica(ctx, m.id) })
}

func (s *swarm) addReplica() *member {
	m := s.newMember()
	m.start()
	s.add(m)
	return m
}

func (m *member) raftDir() string { return filepath.Join(m.dir, "raft") }

func (m *member) open() error {
	t := m.swarm.t
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	m.machine, err = openListMachine(m.dir)
	must(t, err)
	fatal := make(chan error, 1)
	cfg := Config{
		ID: m.id, Dir: m.raftDir(), Dial: m.dial, Listener: listedListener{listener, m},
		Logger:          slog.New(slog.NewTextHandler(&m.output, nil)),
		OnFatal:         func(err error) { fatal <- err },
		WrapStore:       func(store Store) Store { return faultyStore{store, &m.disk} },
		ElectionTimeout: 10 * time.Second, PeerTimeout: 10 * time.Second, DiskTimeout: 10 * patience,
	}
	for _, tweak := range m.swarm.tweaks {
		tweak(&cfg)
	}
	m.fatal = fatal
	m.addr.Store(new(listener.Addr().String()))
	m.Log, err = Open(cfg, m.machine)
	return err
}

func (m *member) start() {
	m.swarm.t.Helper()
	must(m.swarm.t, m.open())
}

// stop is as good as a crash: the machine saves nothing.
func (m *member) stop() {
	if m.Log != nil {
		_ = m.Close()
		m.Log = nil
	}
}

func (m *member) awaitFatal() error {
	m.swarm.t.Helper()
	eventually(m.swarm.t, m.id+" stops by itself", func() bool { return len(m.fatal) > 0 })
	return <-m.fatal
}

// reachable lists the running members that are not cut off.
func (s *swarm) reachable() []*member {
	return slices.DeleteFunc(slices.Clone(s.all), func(m *member) bool {
		return m.Log == nil || m.Err() != nil || m.side.Load() != 0
	})
}

func (s *swarm) leader() (leader *member) {
	s.t.Helper()
	eventually(s.t, "there is a leader", func() bool {
		for _, leader = range s.reachable() {
			if leader.Status().Ready {
				return true
			}
		}
		return false
	})
	return leader
}

func (s *swarm) onLeader(do func(context.Context, *member) error) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	for {
		err := do(ctx, s.leader())
		if ctx.Err() != nil || !errors.Is(err, ErrNotLeader) && !errors.Is(err, ErrOutcomeUnknown) {
			must(s.t, err)
			return
		}
	}
}

// write commits each command in an entry of its own.
func (s *swarm) write(commands ...string) {
	s.t.Helper()
	for _, command := range commands {
		s.onLeader(func(ctx context.Context, leader *member) error {
			_, _, err := leader.Propose(ctx, asBytes(command))
			return err
		})
	}
}

// settle waits until the reachable members have applied the leader's whole log, and agree.
func (s *swarm) settle() {
	s.t.Helper()
	eventually(s.t, "the members agree", func() bool {
		members := s.reachable()
		return !slices.ContainsFunc(members, func(m *member) bool {
			status := m.Status()
			return status.Applied != status.LastIndex || status.Applied != members[0].Status().Applied ||
				!slices.Equal(m.machine.commands(), members[0].machine.commands())
		})
	})
}

func (s *swarm) expect(commands ...string) {
	s.t.Helper()
	s.settle()
	if got := s.reachable()[0].machine.commands(); !slices.Equal(got, commands) {
		s.t.Fatalf("the state is %q, want %q", got, commands)
	}
}

func asBytes(commands ...string) (all [][]byte) {
	for _, command := range commands {
		all = append(all, []byte(command))
	}
	return all
}

func numbered(prefix string, count int) (commands []string) {
	for i := range count {
		commands = append(commands, fmt.Sprint(prefix, i))
	}
	return commands
}

func padded(name string, size int) string { return name + string(make([]byte, size-len(name))) }

// proposeAside proposes without waiting for the outcome.
func (m *member) proposeAside(ctx context.Context, commands ...string) <-chan error {
	done, log := make(chan error, 1), m.Log
	go func() {
		_, _, err := log.Propose(ctx, asBytes(commands...))
		done <- err
	}()
	return done
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

// flipBit damages each copy of a text in a file.
func flipBit(t *testing.T, path, text string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	if !bytes.Contains(data, []byte(text)) {
		t.Fatalf("%s does not hold %q", path, text)
	}
	flipped := []byte(text)
	flipped[len(flipped)-1] ^= 1
	must(t, os.WriteFile(path, bytes.ReplaceAll(data, []byte(text), flipped), 0o600))
}
