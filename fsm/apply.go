package fsm

import (
	"errors"
	"fmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/proposals"
	"github.com/moot/moot/fsm/internal/store"
)

// Entry is one entry of the log.
type Entry struct {
	Index   uint64
	Version uint16
	// Time is the leader's clock, and Since the time from which that leader
	// could commit without a break, both in Unix microseconds.
	Time, Since int64
	Commands    [][]byte
}

// WaitKey stands for something that a call can wait for.
type WaitKey = store.WaitKey

// Wake says that the calls which wait on Key should try again: all at once if
// All is set, and otherwise one at a time, first come first served.
type Wake = store.Wake

// Result is the outcome of one command: an Output or an Err.
type Result struct {
	// Output points at the operation's output struct.
	Output contracts.Output
	Err    *contracts.Error
	// WaitOn, if not empty, says that the call did not get what it asked for,
	// and may be parked until any of these keys is woken. Output or Err is the
	// answer if the wait runs out. The last key is shared by all calls of the
	// account, and is woken (All) when it loses a token or changes its role.
	WaitOn []WaitKey
	// Granted says that the call was given leases. If its answer cannot be
	// delivered, the node proposes Undeliver.
	Granted bool
	// Unchecked says that the call was refused only for want of a Verdict.
	Unchecked bool
	// CheckDue says that a read should be run again after CheckCadence.
	CheckDue bool
}

// Commit is what one entry did.
type Commit struct {
	// Results has one for each command, or is nil if no answer was asked for.
	Results []Result
	// Woken has a wake for each task that became ready, so keys may repeat.
	Woken []Wake
	// TimersChanged says that NextTimer gives something new, and RosterChanged
	// that Roster, Founded or SwarmVersion may.
	TimersChanged, RosterChanged bool
	// Proposed says that a proposal may have opened, so BallotsDue may give more.
	Proposed bool
}

// Apply runs an entry, unless the state has it already. Its commands fail one
// by one. Without answer it renders no results, and writes just the same.
// An error is fatal: the machine has stopped, and is good only for Close.
func (m *Machine) Apply(e Entry, answer bool) (Commit, error) {
	var commit Commit
	if e.Index <= m.Applied() {
		return commit, m.store.Err()
	}
	if answer {
		commit.Results = make([]Result, len(e.Commands))
	}
	next := *m.summary.Load()
	err := m.store.Update(e.Index, func(tx *store.Tx) error {
		if e.Version > Version {
			return fmt.Errorf("log entry %d has format version %d, and this release knows %d: upgrade this node to a release that knows version %d",
				e.Index, e.Version, Version, e.Version)
		}
		if len(e.Commands) == 0 {
			return nil
		}
		tx.Now, tx.Since, tx.Version = e.Time, e.Since, max(e.Version, 1)
		leases.WatchClock(tx)
		declared, proposed := tx.Changes(store.ContractTypes), tx.Changes(store.RecentProposals)
		noted, named, imported := tx.Changes(store.Presence), tx.Changes(store.DomainNames), tx.Changes(store.Imports)
		var shared memo
		for i, data := range e.Commands {
			result, err := m.applyCommand(tx, &shared, data, answer)
			if err != nil {
				return fmt.Errorf("log entry %d: %w; upgrade this node to the release that the leader runs", e.Index, err)
			}
			if answer {
				commit.Results[i] = result
			}
		}
		if answer {
			m.happened.add(tx.Notes())
		}
		commit.Woken = tx.Wakes()
		commit.TimersChanged = next.readTimers(tx)
		if commit.RosterChanged = tx.Wrote(store.Members) || tx.Wrote(store.Swarms); commit.RosterChanged {
			next.readRoster(tx)
		}
		if commit.Proposed = tx.Changes(store.RecentProposals) != proposed; commit.Proposed {
			next.proposals = proposals.Latest(tx)
		}
		// An imported domain has its contracts before it has a name.
		if tx.Changes(store.ContractTypes) != declared || tx.Changes(store.Imports) != imported && tx.Changes(store.DomainNames) != named {
			next.readContracts(tx)
		}
		if tx.Changes(store.Presence) != noted {
			next.readPresence(tx)
		}
		return nil
	})
	if err != nil {
		return Commit{}, err
	}
	m.summary.Store(&next)
	return commit, nil
}

// applyCommand fails only if other nodes may know better what the bytes mean.
// Bytes that are malformed for all of them are refused, and stop nobody.
func (m *Machine) applyCommand(tx *store.Tx, memo *memo, data []byte, answer bool) (Result, error) {
	var c Command
	if err := c.decode(data); errors.Is(err, ErrUnknownCommand) {
		return Result{}, err
	} else if err != nil {
		return refusal(m.registry.Explain(err)), nil
	}
	return m.write(tx, memo, &c, answer), nil
}

func refusal(err error) Result { return Result{Err: contracts.AsError(err)} }
