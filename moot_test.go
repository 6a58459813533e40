package moot_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/moot/moot"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestMain(m *testing.M) {
	// memberlist cannot be told to drop a probe that is under way; each ends by itself.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/hashicorp/memberlist.(*Memberlist).probeNode"))
}

func local(t *testing.T) moot.Config {
	return moot.Config{DataDir: filepath.Join(t.TempDir(), "data"), HTTPAddr: "127.0.0.1:0", ClusterAddr: "127.0.0.1:0"}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func start(t *testing.T, cfg moot.Config) *moot.Node {
	t.Helper()
	node := must(moot.Start(t.Context(), cfg))(t)
	t.Cleanup(func() {
		if err := node.Close(); err != nil {
			t.Error(err)
		}
	})
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	if err := node.Ready(ctx); err != nil {
		t.Fatal(err)
	}
	return node
}

func owner(t *testing.T, node *moot.Node) *client.Client {
	return client.New(node.As(must(node.OwnerToken())(t)), contracts.DefaultDomain)
}

func TestStateOutlastsARestartAtOtherAddresses(t *testing.T) {
	cfg := local(t)
	node := start(t, cfg)
	must(owner(t, node).StatePut(t.Context(), contracts.PutState{Key: "k", Value: json.RawMessage(`{"b":1.50,"a":"<\u00e9>"}`)}))(t)
	id := node.ID()
	if err := node.Close(); err != nil {
		t.Fatal(err)
	}
	node = start(t, cfg)
	got := must(owner(t, node).StateGet(t.Context(), contracts.GetState{Key: "k"}))(t)
	if string(got.Value) != `{"b":1.50,"a":"<\u00e9>"}` || node.ID() != id {
		t.Errorf("got %s on %s, which was %s", got.Value, node.ID(), id)
	}
}

func TestOnceANodeIsReadyTheSwarmKnowsItsNewSettings(t *testing.T) {
	cfg := local(t)
	for gpus := 1; gpus <= 5; gpus++ {
		cfg.Capacity = map[string]int{"gpu": gpus}
		node := start(t, cfg)
		if got := must(owner(t, node).SwarmStatus(t.Context(), contracts.GetStatus{}))(t).Members[0].Capacity["gpu"]; got != gpus {
			t.Errorf("started with %d, it is known to have %d", gpus, got)
		}
		if err := node.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestARepeatOnAnotherNodeGivesTheSameTokenWhichNoFileHolds(t *testing.T) {
	first := start(t, local(t))
	cfg := local(t)
	cfg.Invite = must(owner(t, first).InviteCreate(t.Context(), contracts.CreateInvite{}))(t).Invite
	second := start(t, cfg)
	if second.Name() != first.Name()+"-2" {
		t.Errorf("the names are %q and %q", first.Name(), second.Name())
	}

	token := must(first.OwnerToken())(t)
	call := contracts.Call{Domain: "default", Op: "agent.create", Input: json.RawMessage(`{"name":"ann"}`), Key: "once"}
	one, two := must(first.As(token).Call(t.Context(), call))(t), must(second.As(token).Call(t.Context(), call))(t)
	var made contracts.NewAccount
	if err := json.Unmarshal(one, &made); err != nil || string(one) != string(two) {
		t.Fatalf("%s, then %s: %v", one, two, err)
	}
	if me := must(client.New(second.As(made.Token), "default").AccountWhoami(t.Context(), contracts.Whoami{Stale: true}))(t); me.Account.Name != "ann" {
		t.Errorf("the token is that of %q", me.Account.Name)
	}
	call.Input = json.RawMessage(`{"name":"bob"}`)
	if _, err := second.As(token).Call(t.Context(), call); !errors.Is(err, contracts.ErrKeyReused) {
		t.Errorf("another input under the key: %v", err)
	}
	for path, content := range files(t, second.DataDir()) {
		if strings.Contains(content, made.Token) || strings.Contains(content, token) {
			t.Errorf("%s holds a token", path)
		}
	}
}

func TestANewcomerWithTheSameHostNameEndsNoMemberThatIsRestarting(t *testing.T) {
	founder, cfg := local(t), local(t)
	founder.Name = "founder"
	first := start(t, founder)
	cfg.Invite = must(owner(t, first).InviteCreate(t.Context(), contracts.CreateInvite{}))(t).Invite
	restarting := start(t, cfg)
	other := local(t)
	other.Invite, other.ClusterAddr = cfg.Invite, harness.FreeAddr()
	if err := restarting.Close(); err != nil {
		t.Fatal(err)
	}
	if got := start(t, other).Name(); got != restarting.Name()+"-2" {
		t.Errorf("the newcomer is called %q", got)
	}
	if got := start(t, cfg).Name(); got != restarting.Name() {
		t.Errorf("the member is back as %q", got)
	}
}

func files(t *testing.T, dir string) map[string]string {
	found := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, _ os.DirEntry, _ error) error {
		if content, err := os.ReadFile(path); err == nil {
			found[path] = string(content)
		}
		return nil
	})
	if len(found) == 0 {
		t.Fatalf("%s is empty", dir)
	}
	return found
}

func TestABadStartNamesItsCauseAndLeavesNothing(t *testing.T) {
	running := start(t, local(t))
	foreign := t.TempDir()
	if err := os.WriteFile(filepath.Join(foreign, "thesis.tex"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	for says, spoil := range map[string]func(*moot.Config){
		"--http":               func(c *moot.Config) { c.HTTPAddr = strings.TrimPrefix(running.URL(), "http://") },
		"--cluster":            func(c *moot.Config) { c.ClusterAddr = running.ClusterAddr() },
		"is not an address":    func(c *moot.Config) { c.ClusterAddr = "http://127.0.0.1:7401" },
		"in use by another":    func(c *moot.Config) { c.DataDir = running.DataDir() },
		foreign:                func(c *moot.Config) { c.DataDir = foreign },
		"--secret-file":        func(c *moot.Config) { c.Peers = []string{"127.0.0.1:1"} },
		"32 to 512":            func(c *moot.Config) { c.OwnerToken = "short" },
		"invite":               func(c *moot.Config) { c.Invite = "nonsense" },
		"replica cannot found": func(c *moot.Config) { c.Replica = true },
		"--tls-key":            func(c *moot.Config) { c.TLSCertFile = "missing.pem" },
		"--name":               func(c *moot.Config) { c.Name = "a\x1b[2J" },
	} {
		cfg := local(t)
		fresh := cfg.DataDir
		spoil(&cfg)
		if _, err := moot.Start(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
		if _, err := os.Stat(fresh); err == nil {
			t.Errorf("%s: the folder was left behind", says)
		}
	}
	if left := files(t, foreign); len(left) != 1 {
		t.Errorf("the foreign folder has %d files", len(left))
	}
}

func TestANodeWithoutItsLogRefusesToStart(t *testing.T) {
	cfg := local(t)
	if err := errors.Join(start(t, cfg).Close(), os.RemoveAll(filepath.Join(cfg.DataDir, "raft"))); err != nil {
		t.Fatal(err)
	}
	if _, err := moot.Start(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), "is gone") {
		t.Error(err)
	}
}

func TestTheAPIAlsoSpeaksTLSUnderTheSwarmsCA(t *testing.T) {
	cfg := local(t)
	cfg.TLSNames = []string{"moot.example"}
	node := start(t, cfg)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(must(owner(t, node).SwarmCA(t.Context(), contracts.Empty{}))(t).Certificate))
	for _, name := range []string{"", "moot.example"} {
		caller := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: name}, DisableKeepAlives: true}}
		resp, err := caller.Get(strings.Replace(node.URL(), "http:", "https:", 1) + "/readyz")
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(resp.Body)
		if resp.Body.Close(); resp.StatusCode != http.StatusOK {
			t.Errorf("%d %s", resp.StatusCode, body)
		}
	}
}
