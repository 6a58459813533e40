package fsm

import (
	"fmt"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"pgregory.net/rapid"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/reputation"
	"github.com/moot/moot/fsm/internal/store"
)

// market is a swarm whose two domains share the GPUs of two members.
type market struct {
	*swarm
	*rapid.T
	ids      map[string]string // by member's name
	capacity map[string]int
	made     int
}

var (
	marketMembers = []string{"ash", "birch"}
	marketCallers = []string{"owner", "lee@ops"}
)

func (m *market) pick(from ...string) string { return rapid.SampledFrom(from).Draw(m.T, "pick") }

func (m *market) tasks(who, state string) []contracts.Task {
	return m.do(who, "task.list", `{"state": %q, "limit": 1000}`, state).(*contracts.Page[contracts.Task]).Items
}

// held gives the units that callers see on each member, and fails if one is there twice.
func (m *market) held() map[string]map[int]bool {
	held := map[string]map[int]bool{"ash": {}, "birch": {}}
	for _, who := range marketCallers {
		for _, task := range m.tasks(who, "claimed") {
			if len(task.Units["gpu"]) != task.Needs.Resources["gpu"] {
				m.Fatalf("a task needs %v, and has %v", task.Needs, task.Units)
			}
			for _, unit := range task.Units["gpu"] {
				if held[task.Member][unit] {
					m.Fatalf("unit %d of %s is held twice", unit, task.Member)
				}
				held[task.Member][unit] = true
			}
		}
	}
	return held
}

func (m *market) admit(name string, wiped bool) {
	old := m.ids[name]
	if m.made++; wiped {
		m.ids[name] = fmt.Sprint("id", m.made)
	}
	m.capacity[name] = rapid.IntRange(1, 4).Draw(m.T, "capacity")
	m.apply(AdmitMember(Member{ID: m.ids[name], Name: name, Capacity: map[string]int{"gpu": m.capacity[name]}}, old))
}

func (m *market) step() {
	who, member := m.pick(marketCallers...), m.pick(marketMembers...)
	claim := fmt.Sprintf(`{"types": [%s], "member": %q, "max": %s, "lease": "15s"}`, m.pick(`"a"`, `"b"`, `"a", "b"`), member, m.pick("1", "3"))
	task := contracts.Task{Fence: 1, Request: contracts.Request{RequestID: "none"}}
	some := func(state string) {
		if all := m.tasks(who, state); len(all) > 0 {
			task = all[rapid.IntRange(0, len(all)-1).Draw(m.T, "task")]
		}
	}
	try := func(op, format string, args ...any) Command {
		m.made++
		c := withKey(m.command(who, op, fmt.Sprintf(format, args...)), fmt.Sprint("~", m.made))
		if refused := m.call(c).Err; refused != nil && refused.Code == contracts.ErrInternal {
			m.Fatalf("%s: %v", op, refused)
		}
		return c
	}
	switch m.pick("submit", "claim", "complete", "time", "submit", "claim", "bid", "lost", "release", "cancel", "retry", "answer", "member", "restore") {
	case "submit":
		try("task.submit", `{"request_type": %q, "priority": %s, "needs": {"resources": {"gpu": %s}} %s}`,
			m.pick("a", "b"), m.pick("0", "1"), m.pick("1", "2", "3"), m.pick("", `, "bidding": "1s"`, `, "deadline": "20s"`, `, "not_before": "2s"`))
	case "claim":
		try("task.claim", "%s", claim)
	case "lost":
		m.apply(Undeliver(try("task.claim", "%s", claim)))
	case "complete":
		some("claimed")
		try("task.complete", `{"fence": %d, "next": %s %s}`, task.Fence, claim,
			m.pick("", `, "result_status": "failed", "retry": true`, `, "result_status": "needs_user", "result_payload": {"question": "?"}`))
	case "release":
		some("claimed")
		try("lease.release", `{"fence": %d}`, task.Fence)
	case "bid":
		some("bidding")
		try("task.bid", `{"request_id": %q, "cost": %s, "member": %q}`, task.Request.RequestID, m.pick("1", "2"), member)
	case "cancel":
		some(m.pick("claimed", "queued", "bidding"))
		try("task.cancel", `{"request_id": %q}`, task.Request.RequestID)
	case "retry":
		some("canceled")
		try("task.retry", `{"request_id": %q}`, task.Request.RequestID)
	case "answer":
		some("waiting")
		try("choice.answer", `{"request_id": %q, "answer": 1}`, task.Request.RequestID)
	case "time":
		m.advance(time.Duration(rapid.IntRange(1, 12).Draw(m.T, "seconds")) * time.Second)
	case "member":
		m.admit(member, rapid.Bool().Draw(m.T, "wiped"))
	case "restore":
		m.apply(NewIncarnation())
		for _, name := range marketMembers {
			m.admit(name, true)
		}
	}
}

func TestCapacityIsNeverOverbookedAndAlwaysFreed(t *testing.T) {
	granted := 0
	rapid.Check(t, func(t *rapid.T) {
		machine := openIn(t, vfs.NewMem(), 0)
		defer machine.Close()
		m := &market{swarm: newSwarm(t, machine), T: t, ids: map[string]string{}, capacity: map[string]int{}}
		m.do("owner", "domain.create", `{"name": "ops", "admin": "lee"}`)
		for _, name := range marketMembers {
			m.admit(name, true)
		}
		before := m.held()
		for range 60 {
			m.step()
			must(t, machine.Audit())
			held := m.held()
			booked, err := machine.Booked()
			must(t, err)
			for _, name := range marketMembers {
				if booked[name]["gpu"] != len(held[name]) {
					t.Fatalf("%s has %v booked, and its tasks hold %v", name, booked[name], held[name])
				}
				for unit := range held[name] {
					if before[name][unit] {
						continue
					}
					if granted++; unit >= m.capacity[name] || len(held[name]) > m.capacity[name] {
						t.Fatalf("%s has %d GPUs, and went from %v to %v", name, m.capacity[name], before[name], held[name])
					}
				}
			}
			before = held
		}
		m.windDown(marketCallers...)
	})
	if granted < 100 {
		t.Errorf("only %d units were granted, so little was tested", granted)
	}
}

func TestAnAccountInQuarantineNeitherBidsNorWins(t *testing.T) {
	s := startSwarm(t)
	s.do("ann", "task.submit", `{"request_type": "a", "request_id": "x", "bidding": "1s"}`)
	s.do("bob", "task.bid", `{"request_id": "x", "cost": 1}`)
	s.do("eve", "task.bid", `{"request_id": "x", "cost": 2}`)
	must(t, s.m.store.Update(s.m.Applied()+1, func(tx *store.Tx) error {
		for range access.EachDomain(tx) {
			tx.Now = s.now
			reputation.Quarantine(tx, reputation.Account("bob"), "agent:bob", "a proposal")
		}
		return nil
	}))
	if refused := s.call(s.command("bob", "task.bid", `{"request_id": "x", "cost": 0}`)).Err; refused == nil || refused.Code != contracts.ErrQuarantined {
		t.Errorf("the bid got %v", refused)
	}
	s.advance(time.Second)
	if award := s.do("ann", "task.get", `{"request_id": "x"}`).(*contracts.OneTask).Task.Auction.Award; award.Account != "eve" {
		t.Errorf("the award is %+v", award)
	}
}

// BenchmarkClaimPastTasksThatDoNotFit should take as long with either backlog.
func BenchmarkClaimPastTasksThatDoNotFit(b *testing.B) {
	for _, backlog := range []int{100, 100_000} {
		b.Run(fmt.Sprint(backlog), func(b *testing.B) {
			m, err := Open(Config{Dir: b.TempDir()})
			must(b, err)
			defer m.Close()
			s := newSwarm(b, m)
			s.apply(AdmitMember(Member{ID: "id", Name: "ash", Capacity: map[string]int{"gpu": 1}}, ""))
			var submits []Command
			for i := range 100 {
				submits = append(submits, s.command("ann", "task.submit", fmt.Sprintf(`{"request_type": "a", "needs": {"resources": {"gpu": %d}}}`, 2+i%10)))
			}
			for range backlog / len(submits) {
				s.apply(submits...)
			}
			claim := s.command("bob", "task.claim", `{"types": ["a"], "member": "ash"}`)
			for s.apply(claim); b.Loop(); {
				if result, _ := m.Probe(claim, s.now); len(result.WaitOn) == 0 {
					b.Fatalf("the claim need not wait: %v", result.Err)
				}
			}
		})
	}
}
