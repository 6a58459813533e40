package node

import (
	"fmt"

	"github.com/moot/moot/consensus"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/listen"
	"github.com/moot/moot/node/internal/voter"
	"github.com/moot/moot/node/internal/waiting"
)

// machine is the state machine as the log sees it. It passes on what each
// commit means for waiting calls and for the node's duties.
type machine struct {
	*fsm.Machine
	room                         *waiting.Room
	listeners                    *listen.Hub
	voter                        *voter.Voter
	timersChanged, rosterChanged chan struct{}
	// releaseFor names a release that knows an entry format.
	releaseFor func(version uint16) string
}

func newMachine(state *fsm.Machine, room *waiting.Room) *machine {
	return &machine{Machine: state, room: room, timersChanged: make(chan struct{}, 1), rosterChanged: make(chan struct{}, 1)}
}

func (m *machine) Apply(e consensus.Entry, mine bool) ([]fsm.Result, error) {
	if e.Version > fsm.Version {
		return nil, fmt.Errorf("it has format %d, and this release knows up to %d: upgrade this node to %s", e.Version, fsm.Version, m.releaseFor(e.Version))
	}
	commit, err := m.Machine.Apply(fsm.Entry(e), mine)
	if err != nil {
		return nil, err
	}
	m.wake(e.Index, commit.Woken)
	m.listeners.Committed(e.Index, commit.Woken)
	m.voter.Committed(commit.Proposed)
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

func (m *machine) wake(index uint64, wakes []fsm.Wake) {
	for i := 0; i < len(wakes); i++ {
		wake := wakes[i]
		if wake.InTurn == 0 {
			m.room.Wake(index, wake.Key, wake.All)
			continue
		}
		keys := make([]fsm.WaitKey, wake.InTurn)
		for k := range keys {
			i++
			keys[k] = wakes[i].Key
		}
		m.room.WakeInTurn(index, wake.Key, keys)
	}
}

func (m *machine) Replace(dir string) error {
	defer nudge(m.rosterChanged)
	defer m.listeners.Replaced()
	defer m.voter.Committed(true)
	return m.Machine.Replace(dir)
}

func nudge(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
