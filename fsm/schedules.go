package fsm

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/schedules"
	"github.com/moot/moot/fsm/internal/store"
)

const (
	opPing         = "system.ping"
	opCheckCadence = "system.check_cadence"
	opNoteAbsence  = "system.note_absence"
)

type (
	ping struct {
		contracts.Empty
		Domain     string `json:"domain"`
		ID         string `json:"id"`
		Started    bool   `json:"started"`
		Failed     bool   `json:"failed"`
		ExitStatus int    `json:"exit_status"`
	}
	cadenceCheck struct {
		contracts.Empty
		Domain string `json:"domain"`
	}
	absenceNote struct {
		contracts.Empty
		Served int64  `json:"served"`
		Term   uint64 `json:"term"`
	}
)

// Ping takes a call of the ping URL with this id, whose secret the node has
// checked and which stays out of the log. An unknown id is not_found.
func Ping(id string, p contracts.Ping) Command {
	return system(opPing, &ping{Domain: p.Domain, ID: id, Started: p.Started, Failed: p.Failed, ExitStatus: p.ExitStatus})
}

// CheckCadence reports a domain's misses, or as many as one entry should. It is
// for a read whose result has CheckDue.
func CheckCadence(domain string) Command {
	return system(opCheckCadence, &cadenceCheck{Domain: domain})
}

// NoteAbsence records that the swarm was away until the entry's Since. served is
// when the leader of this term last knew it to serve, in Unix microseconds, or zero.
func NoteAbsence(served int64, term uint64) Command {
	return system(opNoteAbsence, &absenceNote{Served: served, Term: term})
}

// Presence is what the last NoteAbsence left. While a leader has another Since or
// Term it owes a note, and no schedule misses.
type Presence struct {
	// Kept is false, and no note is owed, in a swarm where no schedule could ever miss.
	Kept  bool
	Since int64
	Term  uint64
}

// Presence does not wait for Apply.
func (m *Machine) Presence() Presence { return m.summary.Load().presence }

func (s *summary) readPresence(tx *store.Tx) {
	s.presence.Since, s.presence.Term, s.presence.Kept = schedules.Presence(tx)
}

func registerWatch(r *ops.Registry) {
	ops.System(r, opPing, func(tx *store.Tx, in *ping) error {
		return schedules.Ping(tx, in.ID, contracts.Ping{Domain: in.Domain, Started: in.Started, Failed: in.Failed, ExitStatus: in.ExitStatus})
	}, nil)
	ops.System(r, opCheckCadence, func(tx *store.Tx, in *cadenceCheck) error {
		if access.Enter(tx, in.Domain) {
			schedules.Check(tx)
		}
		return nil
	}, nil)
	ops.System(r, opNoteAbsence, func(tx *store.Tx, in *absenceNote) error {
		schedules.NoteAbsence(tx, in.Served, in.Term)
		return nil
	}, nil)
}
