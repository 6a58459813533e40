package fsm

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

func TestEveryOperationHasAHandler(t *testing.T) {
	r := wireAreas(slog.New(slog.DiscardHandler), testLimits)
	for _, op := range contracts.Operations() {
		if has := r.Handler(op.Name()) != nil; has == op.ServedByNode() {
			t.Errorf("%s: has a handler here: %t; is served by the node: %t", op.Name(), has, op.ServedByNode())
		}
	}
	for name := range systemInputs {
		if r.Handler(name) == nil {
			t.Errorf("%s has no handler", name)
		}
	}
}

func TestPanicUndoesOnlyItsOwnCommand(t *testing.T) {
	var log bytes.Buffer
	m, err := Open(Config{Dir: t.TempDir(), Logger: slog.New(slog.NewTextHandler(&log, nil))})
	must(t, err)
	defer m.Close()
	s := newSwarm(t, m)
	h := m.registry.Handler("task.submit")
	submit, broken := h.Run, true
	h.Run = func(tx *store.Tx, c *ops.Call, in contracts.Input) (store.Record, error) {
		receipt, err := submit(tx, c, in)
		if broken && in.(*contracts.SubmitTask).RequestType == "bad" {
			panic("on purpose")
		}
		return receipt, err
	}

	good := s.command("ann", "task.submit", `{"request_type": "good"}`)
	bad := withKey(s.command("ann", "task.submit", `{"request_type": "bad"}`), "k")
	commit := s.apply(good, bad, good)
	if r := commit.Results; r[0].Err != nil || r[1].Err == nil || r[1].Err.Code != contracts.ErrInternal || r[2].Err != nil || len(commit.Woken) != 2 {
		t.Fatalf("got %s", asJSON(t, commit))
	}
	if counts, err := m.Counts(); err != nil || counts[0].Tasks.Queued != 2 || !strings.Contains(log.String(), "on purpose") {
		t.Errorf("counts %v, %v; log %q", counts, err, &log)
	}
	must(t, m.Audit())
	broken = false
	if r := s.call(bad); r.Err != nil {
		t.Errorf("the fault was stored under the key: %v", r.Err)
	}
}

func TestReactionsShareTheTransactionOfTheirCause(t *testing.T) {
	s := startSwarm(t)
	var seen []string
	refuse := false
	s.m.registry.React(func(tx *store.Tx, e store.Event) error {
		if seen = append(seen, e.Type+" "+e.Subject); e.Type == "task.done" {
			tx.Emit(store.Event{Type: "echo", Subject: e.Subject})
		}
		if refuse && e.Type == "echo" {
			return contracts.ErrOverloaded.Errorf("not now")
		}
		return nil
	})
	s.do("ann", "task.submit", `{"request_type": "a", "request_id": "r", "deadline": "10s"}`)
	s.do("bob", "task.claim", `{"types": ["a"], "lease": "1h"}`)
	s.do("eve", "lock.acquire", `{"name": "l", "lease": "10s"}`)

	refuse = true
	if r := s.call(s.command("bob", "task.complete", `{"fence": 1}`)); r.Err == nil || r.Err.Code != contracts.ErrOverloaded {
		t.Fatalf("got %+v", r)
	}
	// The deadline's timer fails too. It holds up no other, and is tried again.
	s.advance(10 * time.Second)
	s.do("bob", "lease.check", `{"fence": 1}`)
	s.do("ann", "lock.acquire", `{"name": "l", "lease": "1h"}`)
	refuse, seen = false, nil
	s.advance(time.Minute)
	if want := []string{"task.done r", "echo r"}; !slices.Equal(seen, want) {
		t.Errorf("saw %q, want %q", seen, want)
	}
	s.windDown("owner")
}

func TestMachineStopsAtWhatItDoesNotKnow(t *testing.T) {
	rename := func(old, new string) func(*swarm, *Entry) {
		return func(_ *swarm, e *Entry) { e.Commands[1] = bytes.Replace(e.Commands[1], []byte(old), []byte(new), 1) }
	}
	for named, spoil := range map[string]func(*swarm, *Entry){
		"version 2":   func(_ *swarm, e *Entry) { e.Version = 2 },
		"task.summon": rename("task.submit", "task.summon"),
		"seniorit":    rename("priority", "seniorit"),
		"kind 200": func(s *swarm, e *Entry) {
			must(t, s.m.store.Update(e.Index, func(tx *store.Tx) error { timers.Timer{Kind: 200}.Set(tx); return nil }))
			*e = s.entry(FireTimers())
		},
	} {
		var reported error
		cfg := Config{Dir: "/state", FS: vfs.NewMem(), OnFatal: func(err error) { reported = err }}
		m, err := Open(cfg)
		must(t, err)
		s := newSwarm(t, m)
		must(t, m.Flush())
		before := dump(t, m)
		submit := s.command("ann", "task.submit", `{"request_type": "a", "priority": 1}`)
		e := s.entry(submit, submit)
		spoil(s, &e)
		if _, err := m.Apply(e, true); err == nil || !strings.Contains(err.Error(), named) || !errors.Is(reported, err) {
			t.Errorf("error %v, reported %v: want %q in both", err, reported, named)
		}
		if _, err := m.Apply(s.entry(submit), true); err == nil {
			t.Errorf("%s: it carried on", named)
		}
		if r := s.call(s.command("ann", "task.list", "")); r.Err == nil || r.Err.Code != contracts.ErrNoQuorum {
			t.Errorf("%s: a read gave %+v", named, r)
		}
		must(t, m.Close())
		m, err = Open(cfg)
		must(t, err)
		if dump(t, m) != before {
			t.Errorf("%s: part of the entry was kept", named)
		}
		must(t, m.Close())
	}
}

func TestMisplacedCommandsAreRefusedAndOldEntriesSkipped(t *testing.T) {
	s := startSwarm(t)
	before := dump(t, s.m)
	e := s.entry(s.command("ann", "task.list", ""), s.command("owner", "swarm.leave", ""))
	e.Commands = append(e.Commands, []byte{0xdf, 0xff, 0xff, 0xff, 0xff}, nil)
	commit, err := s.m.Apply(e, true)
	must(t, err)
	if i := slices.IndexFunc(commit.Results, func(r Result) bool { return r.Err == nil }); i >= 0 || len(commit.Results) != 4 {
		t.Errorf("command %d of %d passed", i, len(commit.Results))
	}
	old := s.entry(s.command("ann", "task.submit", `{"request_type": "a"}`))
	old.Index--
	_, err = s.m.Apply(old, false)
	must(t, err)
	if dump(t, s.m) != before {
		t.Error("the state changed")
	}
}

func TestDamagedStateGivesNoAnswer(t *testing.T) {
	cfg := Config{Dir: t.TempDir()}
	m, err := Open(cfg)
	must(t, err)
	s := newSwarm(t, m)
	for i := range 3000 {
		s.do("ann", "task.submit", `{"request_type": "a", "request_payload": "%x"}`, tokenOf(fmt.Sprint(i)))
	}
	must(t, m.Close())
	files, err := filepath.Glob(filepath.Join(cfg.Dir, "*", "*.sst"))
	must(t, err)
	var largest string // it holds the payloads
	var data []byte
	for _, file := range files {
		content, err := os.ReadFile(file)
		if must(t, err); len(content) > len(data) {
			largest, data = file, content
		}
	}
	data[len(data)/2] ^= 1
	must(t, os.WriteFile(largest, data, 0o600))

	s.m, err = Open(cfg)
	must(t, err)
	defer s.m.Close()
	claim := s.command("bob", "task.claim", `{"types": ["a"], "max": 1000}`)
	commit, err := s.m.Apply(s.entry(claim, claim, claim), true)
	if err == nil || !strings.Contains(err.Error(), largest) || commit.Results != nil {
		t.Errorf("%d results, and error %v does not name %s", len(commit.Results), err, largest)
	}
}

func TestPagesAndClaimsAreCutAtEightMiB(t *testing.T) {
	s := startSwarm(t)
	big := `"` + strings.Repeat("x", contracts.MaxPayloadBytes-2) + `"`
	for i := range 9 {
		s.do("ann", "task.submit", `{"request_type": "a", "request_payload": %s}`, big)
		s.do("ann", "state.put", `{"key": "k%d", "value": %s}`, i, big)
	}
	for _, c := range [][3]string{{"task.list", "", "items"}, {"state.list", "", "items"}, {"task.claim", `{"types": ["a"], "max": 9}`, "tasks"}} {
		out := []byte(asJSON(t, s.do("ann", c[0], "%s", c[1])))
		if n := pick(out, c[2]+".#"); len(out) > contracts.MaxPageBytes || n != "7" || c[2] == "items" && pick(out, "next") == "" {
			t.Errorf("%s gave %s items in %d bytes", c[0], n, len(out))
		}
	}
	if rest := s.do("bob", "task.claim", `{"types": ["a"], "max": 9}`).(*contracts.Claimed); len(rest.Tasks) != 2 {
		t.Errorf("%d tasks were left", len(rest.Tasks))
	}
}

func TestOneEventIsCopiedWithinABound(t *testing.T) {
	s := startSwarm(t)
	publish := s.command("ann", "event.publish", fmt.Sprintf(`{"event_type": "a", "payload": %q}`, strings.Repeat("x", 1_000_000)))
	for i := range 9 {
		s.do("owner", "subscription.put", `{"name": "s%d", "event_types": ["a"], "request_type": "b"}`, i)
		if i < 7 {
			continue
		}
		if refused := s.call(publish).Err; (refused != nil) != (i == 8) || refused != nil && refused.Code != contracts.ErrTooLarge {
			t.Errorf("with %d subscriptions: %v", i+1, refused)
		}
	}
	if counts, err := s.m.Counts(); err != nil || counts[0].Tasks.Queued != 8 {
		t.Error(counts, err)
	}
}

func TestRosterAndVersionFollowTheLog(t *testing.T) {
	m := openIn(t, vfs.NewMem(), 0)
	defer m.Close()
	s := &swarm{t: t, m: m, now: testStart}
	if m.Founded() || m.SwarmVersion() != 1 || s.call(RaiseVersion(1)).Err == nil {
		t.Fatal("an empty state passes for founded")
	}
	one := Member{ID: "1", Name: "one", Labels: map[string]string{"os": "linux", "zone": ""}, Capacity: map[string]int{"gpu": 2}}
	if !s.apply(Found(tokenOf("owner"), one)).RosterChanged || !m.Founded() || s.apply(FireTimers()).RosterChanged {
		t.Fatal("RosterChanged is wrong")
	}
	s.apply(AdmitMember(Member{ID: "2", Name: "one", Replica: true}, "1"), RaiseVersion(3), RaiseVersion(2))
	r := m.Roster()
	if len(r) != 2 || r[0].State != MemberLeaving || len(r[0].Labels) != 2 || r[0].Capacity["gpu"] != 2 || !r[1].Replica || m.SwarmVersion() != 3 {
		t.Errorf("version %d, roster %+v", m.SwarmVersion(), r)
	}
	if s.apply(NewIncarnation(one)); len(m.Roster()) != 1 || m.Roster()[0].State != MemberActive {
		t.Errorf("after a restore: %+v", m.Roster())
	}
	if p, refused := m.Authorize(s.command("owner", "swarm.leave", ""), s.now); refused != nil || p.Account != "owner" {
		t.Errorf("got %+v, %v", p, refused)
	}
	if _, refused := m.Authenticate(tokenOf("nobody"), s.now); refused == nil {
		t.Error("an unknown token passed")
	}
}

func TestReadsSeeWholeEntries(t *testing.T) {
	s := newSwarm(t, openIn(t, vfs.NewMem(), 4000))
	defer s.m.Close()
	list, claim := s.command("ann", "task.list", `{"state": "queued"}`), s.command("bob", "task.claim", `{"types": ["a"]}`)
	stop := make(chan struct{})
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for {
				s.m.Probe(claim, testStart)
				r, applied := s.m.Read(list, testStart)
				if r.Err != nil || len(r.Output.(*contracts.Page[contracts.Task]).Items)%2 != 0 {
					t.Errorf("at %d: %+v", applied, r)
				}
				select {
				case <-stop:
					return
				default:
				}
			}
		})
	}
	for range 100 {
		submit := s.command("ann", "task.submit", `{"request_type": "a"}`)
		s.apply(submit, submit)
		s.apply(claim, claim)
	}
	close(stop)
	readers.Wait()
	must(t, s.m.Audit())
}

func TestTaskThatKeepsAskingStaysBounded(t *testing.T) {
	s := startSwarm(t)
	s.do("ann", "task.submit", `{"request_type": "a", "request_id": "r"}`)
	ask := func(fence int) *contracts.Error {
		return s.call(s.command("bob", "task.complete", fmt.Sprintf(`{"fence": %d, "result_status": "needs_user", "result_payload": {"question": "?"}}`, fence))).Err
	}
	for fence := 1; fence < 100; fence++ {
		s.do("bob", "task.claim", `{"types": ["a"]}`)
		if err := ask(fence); err != nil {
			if old := ask(fence - 9); err.Code != contracts.ErrTooLarge || ask(fence-8) != nil || old == nil || old.Code != contracts.ErrStaleFence {
				t.Errorf("question %d gave %v, and an old one %v", fence, err, old)
			}
			s.windDown("owner")
			return
		}
		s.do("ann", "choice.answer", `{"request_id": "r", "answer": %q}`, strings.Repeat("x", 16_000))
	}
	t.Error("the answers grew without a bound")
}
