package node

import (
	"context"
	"fmt"

	"github.com/moot/moot/gossip"
	"github.com/moot/moot/node/internal/agreement"
	"github.com/moot/moot/node/internal/datadir"
)

// divergence is on disk from the moment that a node's state was outvoted.
type divergence struct {
	Index uint64 `json:"index"`
}

var divergenceRecord = datadir.Record[divergence]{File: "diverged", Remedy: rejoin}

func (d divergence) error(dir *datadir.Dir) error {
	return fmt.Errorf("the state in %s differed from that of a majority of the voters at entry %d, so this node serves no more and keeps its data as it is: "+
		"check this machine's memory and disk, %w", dir.Path(), d.Index, ErrMustRejoin)
}

func checkDivergence(dir *datadir.Dir) error {
	past, found, err := divergenceRecord.Load(dir)
	if found {
		return past.error(dir)
	}
	return err
}

// dispute is another member whose state is not this node's.
type dispute struct {
	gossip.Member
	index uint64
	// settled says that a majority of the voters is against the other member.
	settled bool
}

// compare takes in the latest digests, and lists the members that differ.
func (m *member) compare() (disputes []dispute) {
	n, heard := m.node, m.pool.Members()
	known := map[string]bool{n.ID(): true}
	m.note(n.ID(), n.digest())
	for _, other := range heard {
		if other.ID != n.ID() && !n.removed(other.ID) {
			known[other.ID] = true
			m.note(other.ID, other.Digest)
		}
	}
	m.hashes.Keep(func(id string) bool { return known[id] })
	for _, other := range heard {
		if index, differ := m.hashes.Differ(other.ID, n.ID()); differ {
			standing, _ := m.hashes.Judge(other.ID, m.voters())
			disputes = append(disputes, dispute{other, index, standing == agreement.Outvoted})
		}
	}
	return disputes
}

// note counts the hash at the applied index as well as the marks: a quiet swarm
// may never reach its next mark, but all its members stand at one index.
func (m *member) note(id string, digest gossip.Digest) {
	points := []agreement.Point{{Index: digest.Applied, Hash: digest.StateHash}}
	for _, mark := range digest.Marks {
		points = append(points, agreement.Point(mark))
	}
	m.hashes.Note(id, points...)
}

// watchState stops the node if its state is outvoted.
func (m *member) watchState(ctx context.Context) {
	n := m.node
	for sleep(ctx, healthEvery) {
		if len(m.compare()) == 0 {
			continue
		}
		if standing, index := m.hashes.Judge(n.ID(), m.voters()); standing == agreement.Outvoted {
			verdict := divergence{index}
			n.fail(verdict.error(n.dir))
			// A graceful stop would go on leading while its callers finish. shutDown reports the error.
			_ = m.log.Close()
			if err := divergenceRecord.Save(n.dir, verdict); err != nil {
				n.cfg.Logger.Warn("cannot record that the state differs", "error", err)
			}
			return
		}
		if m.doubt() != nil {
			m.pool.Refresh(ctx) // digests of one moment have indexes in common
		}
	}
}

// vouch refuses to let a copy of the state leave this node while it is in
// doubt. A member that took the copy would be a second vote for the damage.
func (m *member) vouch(ctx context.Context) error {
	m.pool.Refresh(ctx)
	return m.doubt()
}

func (m *member) doubt() error {
	n, voters := m.node, m.voters()
	for _, d := range m.compare() {
		standing, _ := m.hashes.Judge(n.ID(), voters)
		// Stopping the member that is not trusted ends the doubt.
		if standing == agreement.Outvoted || d.Alive && voters[d.ID] && !d.settled {
			return d.problem(n.Name())
		}
	}
	return nil
}

func (d dispute) problem(self string) error {
	if d.settled {
		return fmt.Errorf("the state of %q differs from that of a majority of the voters at entry %d, so it stops: on that machine, %s", d.Name, d.index, rejoin)
	}
	return fmt.Errorf("the states of %q and %q differ at entry %d, and no majority of the voters says which is right: "+
		`start the other voters, or "moot remove" the member that you do not trust`, self, d.Name, d.index)
}
