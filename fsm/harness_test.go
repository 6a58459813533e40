package fsm

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/graph"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/wire"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestMain(m *testing.M) {
	// Flags on the command line are parsed later, and win.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var (
	testLimits = limits{unfinishedTasks: 4000, ownKeys: 40, graph: graph.Limits{Relations: 1600, Spans: 1000, Looks: 1000, Visits: 1500}}
	testStart  = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
)

// failer is what *testing.T, *testing.B and *rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func openIn(t failer, files vfs.FS, overlayBytes int) *Machine {
	t.Helper()
	m, err := open(store.Config{Dir: "/state", FS: files, OverlayBytes: overlayBytes, CheckInserts: true}, testLimits)
	must(t, err)
	return m
}

// swarm plays the leader for one machine, with a clock of its own. In tests, an
// account's token is its name.
type swarm struct {
	t          failer
	m          *Machine
	now, since int64
	served     int64 // when it last went away
	log        []Entry
	commits    []Commit
	calls      uint64
}

// newSwarm founds a swarm whose domain "default" has the admin owner, the
// agents ann, bob and eve, the learner lee and the reader rita.
func newSwarm(t failer, m *Machine) *swarm {
	s := &swarm{t: t, m: m, now: testStart, since: testStart}
	s.apply(Found(tokenOf("owner")))
	for _, agent := range []string{"ann", "bob", "eve"} {
		s.do("owner", "agent.create", `{"name": %q}`, agent)
	}
	for _, person := range [][2]string{{"lee", "learner"}, {"rita", "reader"}} {
		s.do("owner", "account.create", `{"name": %q, "kind": "person"}`, person[0])
		s.do("owner", "role.assign", `{"account": %q, "role": %q}`, person[0], person[1])
	}
	return s
}

func startSwarm(t *testing.T) *swarm {
	m := openIn(t, vfs.NewMem(), 0)
	t.Cleanup(func() { must(t, m.Close()) })
	return newSwarm(t, m)
}

func tokenOf(name string) [32]byte {
	if strings.HasPrefix(name, "moot:") {
		return BuiltinToken(contracts.BuiltinAgent(name))
	}
	return sha256.Sum256([]byte(name))
}

// command makes a call as a node would. who is a token, or token@domain.
func (s *swarm) command(who, name, input string) Command {
	s.t.Helper()
	op, err := contracts.Lookup(name)
	must(s.t, err)
	in, err := op.Decode([]byte(input))
	must(s.t, err)
	op.TakeWait(in)
	token, domain, named := strings.Cut(who, "@")
	if !named {
		domain = contracts.DefaultDomain
	}
	s.calls++
	random := sha256.Sum256(binary.AppendUvarint(nil, s.calls))
	sum := sha256.Sum256([]byte(input))
	if part := contracts.Repeatable(in); part != in {
		text, err := wire.Encode(part)
		must(s.t, err)
		sum = sha256.Sum256(text)
	}
	c := Command{Op: name, Domain: domain, Token: tokenOf(token), Input: in, Seed: [16]byte(random[:]), Fingerprint: [16]byte(sum[:])}
	if op.MintsSecret() {
		c.Nonce, c.SecretHash = [16]byte(random[16:]), random
	}
	switch in := in.(type) {
	case *contracts.CreateAccount:
		c.SecretHash = tokenOf(in.Name)
	case *contracts.CreateAgent:
		c.SecretHash = tokenOf(in.Name)
	}
	return c
}

// judged gives a command the leader's verdict, with this fault or none.
func (s *swarm) judged(c Command, fault string) Command {
	s.t.Helper()
	if q := s.m.Ask(c, s.now); q != nil {
		c.Verdict = Verdict{Basis: q.Basis, Fault: fault}
	} else {
		s.t.Fatalf("the leader has no question about this call")
	}
	return c
}

func withKey(c Command, key string) Command {
	c.Key, c.KeyMadeUp = key, strings.HasPrefix(key, contracts.MadeUpKeyPrefix)
	return c
}

func (s *swarm) entry(commands ...Command) Entry {
	s.t.Helper()
	e := Entry{Index: s.m.Applied() + 1, Version: Version, Time: s.now, Since: s.since}
	for _, c := range commands {
		data, err := c.Encode()
		must(s.t, err)
		e.Commands = append(e.Commands, data)
	}
	return e
}

func (s *swarm) apply(commands ...Command) Commit {
	s.t.Helper()
	e := s.entry(commands...)
	commit, err := s.m.Apply(e, true)
	must(s.t, err)
	s.log, s.commits = append(s.log, e), append(s.commits, commit)
	return commit
}

func (s *swarm) call(c Command) Result {
	s.t.Helper()
	if op, err := contracts.Lookup(c.Op); err == nil && !op.Writes() {
		result, _ := s.m.Read(c, s.now)
		for ; result.CheckDue; result, _ = s.m.Read(c, s.now) {
			if !s.noteAbsence() {
				s.apply(CheckCadence(c.Domain))
			}
		}
		return result
	}
	return s.apply(c).Results[0]
}

// do makes a call that must succeed.
func (s *swarm) do(who, op, format string, args ...any) contracts.Output {
	s.t.Helper()
	result := s.call(s.command(who, op, fmt.Sprintf(format, args...)))
	if result.Err != nil {
		s.t.Fatalf("%s: %v", op, result.Err)
	}
	return result.Output
}

func (s *swarm) noteAbsence() bool {
	known := s.m.Presence()
	owed := known.Kept && known.Since != s.since
	if owed {
		s.apply(NoteAbsence(s.served, 1))
	}
	return owed
}

// advance lets time pass, and fires each timer when it is due.
func (s *swarm) advance(d time.Duration) {
	s.t.Helper()
	until := s.now + d.Microseconds()
	s.noteAbsence()
	for range 10_000 {
		due, ok := s.m.NextTimer()
		if s.m.ClockWentBack(s.now) {
			due, ok = s.now, true
		}
		if !ok || due > until {
			s.now = until
			return
		}
		s.now = max(s.now, due)
		s.apply(FireTimers())
	}
	s.t.Fatalf("timers keep firing")
}

func dump(t failer, m *Machine) string {
	t.Helper()
	var text strings.Builder
	must(t, m.store.Dump(func(key, value []byte) { fmt.Fprintf(&text, "%x %x %x = %x\n", key[:4], key[4], key[5:], value) }))
	return text.String()
}

func sameState(t failer, a, b *Machine) {
	t.Helper()
	if x, y := fmt.Sprint(a.StateHash()), fmt.Sprint(b.StateHash()); x != y {
		t.Fatalf("the state hashes differ: %s and %s", x, y)
	}
	if x, y := fmt.Sprint(*a.summary.Load()), fmt.Sprint(*b.summary.Load()); x != y {
		t.Fatalf("the summaries differ: %s and %s", x, y)
	}
	if x, y := dump(t, a), dump(t, b); x != y {
		t.Fatalf("the states differ:\n%s\n%s", x, y)
	}
}

// windDown cancels what is unfinished and lets all time pass. Nothing may be
// left then but access, private state and counters, and no timer.
func (s *swarm) windDown(admins ...string) {
	s.t.Helper()
	const year = 365 * 24 * time.Hour
	s.advance(year)
	for _, admin := range admins {
		for _, sub := range s.do(admin, "subscription.list", "").(*contracts.Page[contracts.Subscription]).Items {
			s.do(admin, "subscription.delete", `{"name": %q}`, sub.Name)
		}
		for after, more := "", true; more; more = after != "" {
			page := s.do(admin, "schedule.list", `{"limit": 1000, "after": %q}`, after).(*contracts.Page[contracts.Schedule])
			for _, schedule := range page.Items {
				s.do(admin, "schedule.put", `{"name": %q, "subject": "gone", "trigger": "manual", "status": "retired"}`, schedule.Name)
			}
			after = page.Next
		}
		for _, table := range s.do(admin, "table.list", "").(*contracts.Page[contracts.TableSummary]).Items {
			s.do(admin, "table.delete", `{"name": %q}`, table.Name)
		}
		for _, event := range contracts.RoutedEvents() {
			for more := true; more; {
				queued := s.do(admin, "task.list", `{"state": "queued", "request_type": %q}`, event.Type).(*contracts.Page[contracts.Task])
				for _, task := range queued.Items {
					s.do(admin, "task.cancel", `{"request_id": %q}`, task.Request.RequestID)
				}
				more = queued.Next != ""
			}
		}
		for _, standing := range s.do(admin, "approval.list", `{"status": "approved"}`).(*contracts.Page[contracts.Approval]).Items {
			s.do(admin, "approval.revoke", `{"id": %q}`, standing.ID)
		}
		filters := []string{`"state": "queued"`, `"state": "bidding"`, `"state": "waiting"`}
		for _, e := range contracts.RoutedEvents() { // whose tasks are listed only by type
			filters = append(filters, fmt.Sprintf(`"state": "queued", "request_type": %q`, e.Type))
		}
		for _, filter := range filters {
			for {
				page := s.do(admin, "task.list", `{%s, "limit": 1000}`, filter).(*contracts.Page[contracts.Task])
				if len(page.Items) == 0 {
					break
				}
				var cancels []Command
				for _, task := range page.Items {
					cancels = append(cancels, s.command(admin, "task.cancel", fmt.Sprintf(`{"request_id": %q}`, task.Request.RequestID)))
				}
				s.apply(cancels...)
			}
		}
	}
	s.advance(year)
	must(s.t, s.m.Audit())
	lasting := string([]byte{
		byte(store.Accounts), byte(store.Tokens), byte(store.TokensByAccount), byte(store.DomainNames), byte(store.DomainSettings),
		byte(store.Roles), byte(store.Memberships), byte(store.Swarms), byte(store.Members), byte(store.Fences),
		byte(store.TaskTally), byte(store.TaskTypesClaimed), byte(store.PrivateState), byte(store.PrivateVersions),
		byte(store.ContractTypes), byte(store.ContractVersions), byte(store.ContractSchemas),
		byte(store.EventSpans), byte(store.Relations), byte(store.GraphSize),
		byte(store.Schedules), byte(store.ScheduleTexts), byte(store.SchedulePings), byte(store.ScheduleTally), byte(store.ScheduleSubjects),
		byte(store.Presence), byte(store.Absences),
		byte(store.LLMPolicies), byte(store.LLMBudgets),
		byte(store.Gates), byte(store.ApprovalTally),
		byte(store.Reputations), byte(store.ProposalTally), byte(store.ProposalTopics), byte(store.RecentProposals),
		byte(store.KnowledgeItems), byte(store.KnowledgeByTier), byte(store.KnowledgeTexts), byte(store.KnowledgeVersions), byte(store.KnowledgeRejections),
		byte(store.KnowledgeHistory), byte(store.Conflicts), byte(store.ConflictIndex), byte(store.ConflictCount),
		byte(store.Runs), byte(store.RunReports), byte(store.RunsByTarget), byte(store.RunTallies),
		byte(store.QuestionSets), byte(store.QuestionSetTexts), byte(store.QuestionSetFloor),
		byte(store.TableNumbers), byte(store.DocumentHeads), byte(store.DocumentTexts), byte(store.DocumentNumbers),
		byte(store.Resets), byte(store.KnowledgeFloor), byte(store.CarryoverSources), byte(store.CarriedItems), byte(store.CarryoverChoice), byte(store.CarryoverOutcomes),
		byte(store.Assets), byte(store.AssetVersion),
		byte(store.DemandTerms), byte(store.RecentQuestions), byte(store.QualityFigures), byte(store.ShelfAges), byte(store.ShelfPlaces),
		byte(store.LedgerSize), byte(store.LedgerEntries), byte(store.LedgerHashes), byte(store.LedgerIndex),
	})
	var left []string
	must(s.t, s.m.store.Dump(func(key, _ []byte) {
		if strings.IndexByte(lasting, key[4]) < 0 {
			left = append(left, fmt.Sprintf("table %d: %q", key[4], key[5:]))
		}
	}))
	if _, due := s.m.NextTimer(); due || left != nil {
		s.t.Fatalf("rows or timers are left: %v", left)
	}
}
