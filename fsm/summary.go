package fsm

import (
	"github.com/moot/moot/fsm/internal/bookings"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/proposals"
	"github.com/moot/moot/fsm/internal/roster"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// Member is a node as the log knows it.
type Member = roster.Member

// MemberState is how far a member is on its way out. It only moves forward.
type MemberState = roster.State

// The states of a member. Only a removed one is refused at the cluster port.
const (
	MemberActive  = roster.Active
	MemberLeaving = roster.Leaving
	MemberRemoved = roster.Removed
)

// Mark is the state hash as it was after the entry at an index.
type Mark = store.Mark

// summary is what the node asks for often. It is read without waiting for Apply.
type summary struct {
	roster    []Member
	version   uint16
	due       int64
	hasTimer  bool
	horizon   int64
	proposals RecentProposals
	presence  Presence
	// contracted has the names of the domains that have a contract.
	contracted map[string]bool
}

func (m *Machine) summarize() error {
	return m.store.View(func(tx *store.Tx) error {
		s := new(summary)
		s.readRoster(tx)
		s.readTimers(tx)
		s.readContracts(tx)
		s.proposals = proposals.Latest(tx)
		s.readPresence(tx)
		m.summary.Store(s)
		return nil
	})
}

func (s *summary) readRoster(tx *store.Tx) {
	s.roster, s.version = roster.Members(tx), roster.Version(tx)
}

func (s *summary) readTimers(tx *store.Tx) (changed bool) {
	due, ok := timers.Next(tx)
	changed = due != s.due || ok != s.hasTimer
	s.due, s.hasTimer, s.horizon = due, ok, leases.Horizon(tx)
	return changed
}

// Roster returns the members by id, the removed ones too. The slice and its
// maps are shared, and must not be changed.
func (m *Machine) Roster() []Member { return m.summary.Load().roster }

// Founded reports whether the state has had its Found.
func (m *Machine) Founded() bool { return m.summary.Load().version != 0 }

// SwarmVersion returns the format version to stamp on new entries.
func (m *Machine) SwarmVersion() uint16 { return max(m.summary.Load().version, 1) }

// NextTimer returns the time, in Unix microseconds, from which the leader should
// propose FireTimers. Long work leaves a timer that is due at once.
func (m *Machine) NextTimer() (due int64, ok bool) {
	s := m.summary.Load()
	return s.due, s.hasTimer
}

// ClockWentBack reports that leases are dated too far ahead of now. The leader
// should then propose FireTimers, which pulls them in, whatever NextTimer says.
func (m *Machine) ClockWentBack(now int64) bool { return now < m.summary.Load().horizon }

// StateHash returns the running hash of all that was written, the index at which
// it stands, and its value at the latest few of the indexes that all nodes
// note, oldest first. The marks are shared, and must not be changed.
func (m *Machine) StateHash() (applied, hash uint64, marks []Mark) {
	p := m.store.Progress()
	return p.Applied, p.Hash, p.Marks
}

// Booked counts the reserved units of all domains, by member's name and resource.
func (m *Machine) Booked() (map[string]map[string]int, error) {
	booked := map[string]map[string]int{}
	return booked, m.store.View(func(tx *store.Tx) error {
		for _, member := range bookings.Members(tx) {
			booked[member.Name] = member.Booked()
		}
		return nil
	})
}
