package consensus

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// listMachine keeps each distinct command, and answers with its place in the
// list. Like the real one, it saves its state only in a checkpoint.
type listMachine struct {
	path string

	mu       sync.Mutex
	state    listState
	entries  []Entry
	replaced int
	faults   machineFaults
}

type listState struct {
	Applied  uint64
	Commands []string
}

type machineFaults struct{ apply, replace, verify error }

func openListMachine(dir string) (*listMachine, error) {
	m := &listMachine{path: filepath.Join(dir, "list")}
	state, err := loadList(m.path)
	if os.IsNotExist(err) {
		return m, nil
	}
	m.state = state
	return m, err
}

func loadList(path string) (state listState, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, err = cutChecksum(data)
	}
	if err == nil {
		err = json.Unmarshal(data, &state)
	}
	return state, err
}

func (m *listMachine) save(path string) error {
	data, err := json.Marshal(m.state)
	if err != nil {
		return err
	}
	return os.WriteFile(path, appendChecksum(data), 0o600)
}

func (m *listMachine) Apply(e Entry, mine bool) (results []int, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.faults.apply != nil {
		return nil, m.faults.apply
	}
	if e.Index != m.state.Applied+1 || e.Since > e.Time {
		return nil, fmt.Errorf("entry %d (time %d, since %d) after entry %d", e.Index, e.Time, e.Since, m.state.Applied)
	}
	m.state.Applied = e.Index
	if len(e.Commands) > 0 {
		m.entries = append(m.entries, e)
	}
	for _, command := range e.Commands {
		name := string(command[:min(len(command), 32)])
		place := slices.Index(m.state.Commands, name)
		if place < 0 {
			place, m.state.Commands = len(m.state.Commands), append(m.state.Commands, name)
		}
		if mine {
			results = append(results, place)
		}
	}
	return results, nil
}

func (m *listMachine) Applied() uint64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.state.Applied
}

func (m *listMachine) Checkpoint(dir string) (uint64, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := os.Mkdir(dir, 0o700); err != nil {
		return 0, err
	}
	if err := m.save(m.path); err != nil {
		return 0, err
	}
	return m.state.Applied, m.save(filepath.Join(dir, "list"))
}

func (m *listMachine) Verify(dir string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.faults.verify != nil {
		return m.faults.verify
	}
	_, err := loadList(filepath.Join(dir, "list"))
	return err
}

func (m *listMachine) Replace(dir string) (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.faults.replace != nil {
		return m.faults.replace
	}
	if m.state, err = loadList(filepath.Join(dir, "list")); err != nil {
		return err
	}
	m.replaced++
	return m.save(m.path)
}

func (m *listMachine) inject(faults machineFaults) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.faults = faults
}

func (m *listMachine) commands() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.state.Commands)
}

func (m *listMachine) seen() []Entry {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.entries)
}

func (m *listMachine) replacements() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.replaced
}
