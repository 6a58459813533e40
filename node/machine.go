package node

import (
	"github.com/moot/moot/consensus"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/waiting"
)

// machine is the state machine as the log sees it. It passes on what each
// commit means for waiting calls and for the node's duties.
type machine struct {
	*fsm.Machine
	room                         *waiting.Room
	timersChanged, rosterChanged chan struct{}
}

func newMachine(state *fsm.Machine, room *waiting.Room) *machine {
	return &machine{Machine: state, room: room, timersChanged: make(chan struct{}, 1), rosterChanged: make(chan struct{}, 1)}
}

func (m *machine) Apply(e consensus.Entry, mine bool) ([]fsm.Result, error) {
	commit, err := m.Machine.Apply(fsm.Entry(e), mine)
	if err != nil {
		return nil, err
	}
	for _, wake := range commit.Woken {
		m.room.Wake(e.Index, wake.Key, wake.All)
	}
	if commit.TimersChanged {
		nudge(m.timersChanged)
	}
	if commit.RosterChanged {
		nudge(m.rosterChanged)
		// A node that restarts without a quorum applies nothing, and still has to
		// know its swarm and its owner.
		err = m.Flush()
	}
	return commit.Results, err
}

func (m *machine) Replace(dir string) error {
	defer nudge(m.rosterChanged)
	return m.Machine.Replace(dir)
}

func nudge(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
