package cluster

import (
	"bytes"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/memberlist"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func firstLineOf[T any](t *testing.T, n *harness.Node, file string) (value T) {
	t.Helper()
	line, _, _ := bytes.Cut(must(os.ReadFile(filepath.Join(n.Dir, file)))(t), []byte("\n"))
	must(0, json.Unmarshal(line, &value))(t)
	return value
}

type swarmFile struct{ Secret, Incarnation string }

func gossipKeyOf(t *testing.T, n *harness.Node) []byte {
	t.Helper()
	return firstLineOf[struct{ Send struct{ Secret []byte } }](t, n, "gossip.key").Send.Secret
}

// pingWith probes n under one key, and could read an answer under its present one.
func pingWith(t *testing.T, n *harness.Node, key []byte, others ...[]byte) error {
	t.Helper()
	cfg := memberlist.DefaultLocalConfig()
	cfg.BindAddr, cfg.BindPort, cfg.LogOutput, cfg.ProbeTimeout = "127.0.0.1", 0, io.Discard, 300*time.Millisecond
	cfg.Label, cfg.Keyring = firstLineOf[swarmFile](t, n, "swarm.key").Incarnation, must(memberlist.NewKeyring(others, key))(t)
	list := must(memberlist.Create(cfg))(t)
	_, err := list.Ping("", must(net.ResolveUDPAddr("udp", n.Cluster))(t))
	must(0, list.Shutdown())(t)
	return err
}

func takesOnlyItsKey(t *testing.T, n *harness.Node, retired []byte) {
	t.Helper()
	key := gossipKeyOf(t, n)
	harness.Eventually(t, "an answer under the new key", func() error { return pingWith(t, n, key) })
	if pingWith(t, n, retired, key) == nil {
		t.Errorf("%s answers under a retired key", n.Name)
	}
}

func awaitKey(t *testing.T, s *harness.Swarm, id string) {
	t.Helper()
	running := len(s.Running())
	s.Await("all in the gossip", func(status contracts.Status) bool {
		return len(slices.DeleteFunc(status.Members, func(m contracts.Member) bool { return !m.Alive })) == running
	})
	d := must(s.Client().SwarmDoctor(t.Context(), contracts.Empty{}))(t)
	if len(d.Members) != running || slices.ContainsFunc(d.Members, func(m contracts.ExaminedMember) bool { return m.KeyID != id }) {
		t.Fatalf("not all have the key %s: %+v", id, d)
	}
}

func TestTheGossipKeyIsRotated(t *testing.T) {
	t.Parallel()
	s, secret := harness.New(t), filepath.Join(t.TempDir(), "secret")
	must(0, os.WriteFile(secret, []byte(succeeds(t, "keygen")), 0o600))(t)
	a, b, c := s.NewNode(), s.NewNode(), s.NewNode()
	line := []string{"node", "--agents", "none", "--log-level", "debug", "--secret-file", secret, "--peers", a.Cluster + "," + b.Cluster + "," + c.Cluster}
	launch := func(nodes ...*harness.Node) {
		for _, n := range nodes {
			n.Launch(line...)
		}
		for _, n := range nodes {
			n.AwaitReady()
		}
	}
	launch(a, b, c)
	s.Token = a.OwnerToken()
	s.AwaitVoters(3)
	first := must(hkdf.Key(sha256.New, must(hex.DecodeString(firstLineOf[swarmFile](t, a, "swarm.key").Secret))(t), nil, "moot v1 gossip key", 32))(t)
	harness.Eventually(t, "an answer under the first key", func() error { return pingWith(t, a, first) })
	var ids []string
	rotate := func(through *harness.Node, absent ...string) {
		t.Helper()
		out := must(s.Client(through).KeysRotate(t.Context(), contracts.Empty{}))(t)
		if ids = append(ids, out.KeyID); !slices.Equal(out.Absent, absent) || len(out.Members) != len(s.Running()) {
			t.Fatalf("the rotation gave %+v", out)
		}
	}

	// Under load no call fails, no packet is refused, and no member seems dead.
	var done atomic.Bool
	var load sync.WaitGroup
	stopLoad := func() { done.Store(true); load.Wait() }
	defer stopLoad()
	for _, n := range s.Nodes {
		load.Go(func() {
			for !done.Load() {
				if code, body := n.Post("/v1/default/state.put", `{"key":"k","value":1}`); code != 200 {
					t.Errorf("a write on %s: %d %s", n.Name, code, body)
					return
				}
				n.Post("/v1/swarm.status", "{}") // it makes gossip
				if _, body := n.Post("/v1/swarm.status", `{"stale":true}`); strings.Count(body, `"alive":true`) != 3 {
					t.Errorf("%s sees %s", n.Name, body)
					return
				}
			}
		})
	}
	for _, n := range s.Nodes {
		rotate(n)
	}
	stopLoad()
	for _, n := range s.Nodes {
		if strings.Contains(strings.ToLower(n.Output()), "decrypt") {
			t.Errorf("%s could not read some gossip:\n%s", n.Name, n.Output())
		}
	}
	takesOnlyItsKey(t, b, first)

	// A member misses two rotations.
	missed := gossipKeyOf(t, c)
	c.Kill()
	rotate(a, c.Name)
	rotate(b, c.Name)
	launch(c)
	awaitKey(t, s, ids[4])
	takesOnlyItsKey(t, c, missed)

	// Newcomers, by invite and by the founders' line, and then a restart of all.
	s.Join("--agents", "none")
	launch(s.NewNode())
	awaitKey(t, s, ids[4])
	for _, n := range s.Nodes {
		n.Kill()
	}
	launch(s.Nodes...)
	awaitKey(t, s, ids[4])

	// The ledger names each key, and only one file of each member holds it.
	entries := succeeds(t, "ledger", "list", "--domain", contracts.SwarmLedger, "--kinds", string(contracts.LedgerGossipKeyRotated), "--data", a.Dir)
	for _, id := range ids {
		if strings.Count(entries, id) != 1 || strings.Count(entries, "owner") != len(ids) {
			t.Errorf("the key %s in the ledger:\n%s", id, entries)
		}
	}
	backup, last := filepath.Join(t.TempDir(), "backup"), gossipKeyOf(t, a)
	succeeds(t, "backup", backup, "--data", a.Dir)
	for _, n := range s.Nodes {
		n.Kill()
	}
	holds := func(content []byte) bool {
		return slices.ContainsFunc([]string{string(last), hex.EncodeToString(last), base64.StdEncoding.EncodeToString(last)},
			func(form string) bool { return bytes.Contains(content, []byte(form)) })
	}
	must(0, filepath.WalkDir(a.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && holds(must(os.ReadFile(path))(t)) != (entry.Name() == "gossip.key") {
			return fmt.Errorf("%s and the key", path)
		}
		return err
	}))(t)
	if holds(must(os.ReadFile(backup))(t)) || holds([]byte(a.Output())) {
		t.Error("the backup or the log holds the key")
	}

	// A restore and a recovery bring back no earlier key, and take newcomers.
	restored := s.NewNode()
	succeeds(t, "restore", backup, "--data", restored.Dir)
	succeeds(t, "recover", "--data", a.Dir)
	for _, n := range []*harness.Node{restored, a} {
		n.Start("--agents", "none")
		takesOnlyItsKey(t, n, first)
		if bytes.Equal(gossipKeyOf(t, n), last) {
			t.Errorf("%s has the key of the old incarnation", n.Name)
		}
		newcomer := s.Join("--agents", "none")
		rotate(newcomer)
		awaitKey(t, s, ids[len(ids)-1])
		n.Kill()
		newcomer.Kill()
	}
}
