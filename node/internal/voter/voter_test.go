package voter

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/datadir"
	"github.com/moot/moot/node/internal/identity"
)

// bench stands in for a voter's state and its leader, across restarts.
type bench struct {
	*testing.T
	dir     *datadir.Dir
	key     *identity.Key
	applied uint64
	owed    string // ids, space separated
	lost    error  // what happens to the answers
	sent    []string
}

func newBench(t *testing.T) *bench {
	dir, err := datadir.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dir.Close() })
	return &bench{T: t, dir: dir, key: identity.NewKey()}
}

func (b *bench) BallotsDue(string) (all []fsm.BallotDue, applied uint64, _ error) {
	for id := range strings.FieldsSeq(b.owed) {
		all = append(all, fsm.BallotDue{ID: id, Hash: id})
	}
	return all, b.applied, nil
}

func (b *bench) OpenProposal(fsm.BallotDue) (*contracts.Proposal, error) {
	return &contracts.Proposal{}, nil
}

func (b *bench) start(policy contracts.Vote) *Voter {
	v, err := Open(Config{
		State: b, Dir: b.dir, Key: b.key, Incarnation: "first", Logger: slog.New(slog.DiscardHandler),
		Decide: func(contracts.Proposal) (contracts.Vote, string) { return policy, "" },
		Send: func(_ context.Context, commands []fsm.Command) ([]*contracts.Error, error) {
			for _, c := range commands {
				encoded, _ := c.Encode()
				b.sent = append(b.sent, map[bool]string{true: "yes", false: "no"}[strings.Contains(string(encoded), "\xa3yes")])
			}
			if b.lost != nil {
				return nil, b.lost
			}
			return make([]*contracts.Error, len(commands)), nil
		},
	})
	if err != nil {
		b.Fatal(err)
	}
	return v
}

// at shows the voter a state, and checks the votes that it sends.
func (b *bench) at(v *Voter, applied uint64, owed, want string) {
	b.Helper()
	b.applied, b.owed, b.sent = applied, owed, nil
	if _, err := v.round(b.Context()); !errors.Is(err, b.lost) || strings.Join(b.sent, " ") != want {
		b.Fatalf("it sent %q, with %v; want %q", b.sent, err, want)
	}
}

func TestAVoteThatMayHaveBeenSignedOutlastsARestartWithAnotherPolicy(t *testing.T) {
	b := newBench(t)
	b.lost = errors.New("the leader was lost")
	b.at(b.start(contracts.VoteYes), 10, "a", "yes")
	b.lost = nil
	v := b.start(contracts.VoteNo)
	b.at(v, 11, "a b", "yes no")
	b.at(v, 11, "a b", "") // answered, though the state does not show it yet
}

func TestAStateThatACrashTookBackIsNotVotedOn(t *testing.T) {
	b := newBench(t)
	v := b.start(contracts.VoteYes)
	b.at(v, 10, "a", "yes")
	b.at(v, 12, "b", "yes") // which drops a from the journal

	v = b.start(contracts.VoteNo)
	b.at(v, 10, "a", "")
	if v.Committed(false); len(v.wake) == 0 {
		t.Fatal("a voter that waits for its state sleeps through a commit")
	}
	<-v.wake
	b.at(v, 13, "b c", "yes no")
	if v.Committed(false); len(v.wake) != 0 {
		t.Fatal("a commit without a proposal wakes the voter")
	}
}

func TestNothingIsSignedThatCannotBeRecorded(t *testing.T) {
	b := newBench(t)
	v := b.start(contracts.VoteYes)
	if err := os.MkdirAll(filepath.Join(b.dir.Path(), journalRecord.File, "in the way"), 0o700); err != nil {
		t.Fatal(err)
	}
	b.owed = "a"
	for range 2 {
		if _, err := v.round(t.Context()); err == nil || b.sent != nil {
			t.Fatalf("it sent %q, with %v", b.sent, err)
		}
	}
}
