package proposals

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/store"
)

var (
	// due has the ballots that members owe, so that one finds its own without a
	// look at any domain.
	due    = store.SwarmTable[Due](store.BallotsDue)         // by member id, time of opening, domain and seq
	recent = store.SwarmTable[Recent](store.RecentProposals) // one row
)

// Due is a ballot that a member owes.
type Due struct{ Domain, ID, Hash, Voter string }

// Fields implements store.Record.
func (d *Due) Fields(c *store.Codec) {
	store.String(c, 1, &d.Domain)
	store.String(c, 2, &d.ID)
	store.String(c, 3, &d.Hash)
	store.String(c, 4, &d.Voter)
}

func (p *proposal) dueKey(tx *store.Tx, member string) store.Key {
	return store.K().Str(member).Int(p.openedAt).Uint(uint64(tx.Domain())).Uint(p.seq)
}

func (p *proposal) await(tx *store.Tx, s *seat) {
	if id, ok := s.who.MemberID(); ok {
		due.Put(tx, p.dueKey(tx, id), &Due{access.Settings(tx).Name, p.id, p.hash, s.name})
		return
	}
	index.Put(tx, indexKey(anything, s.name).Uint(p.seq), &store.Empty{})
	tx.WakeAll(waitKey(tx, s.name))
}

func (p *proposal) stopAwaiting(tx *store.Tx, s *seat) {
	if id, ok := s.who.MemberID(); ok {
		due.Delete(tx, p.dueKey(tx, id))
	} else {
		index.Delete(tx, indexKey(anything, s.name).Uint(p.seq))
	}
}

// DueFrom gives the ballots that a member owes in all domains, oldest first.
func DueFrom(tx *store.Tx, member string) (all []Due) {
	for _, d := range due.Scan(tx, store.K().Str(member)) {
		all = append(all, *d)
	}
	return all
}

// StillOpen gives the proposal of a ballot, or nil if that is closed by now.
func StillOpen(tx *store.Tx, d Due) *contracts.Proposal {
	if !access.Enter(tx, d.Domain) {
		return nil
	}
	p := lookUp(tx, d.ID)
	if p == nil || !p.isOpen() {
		return nil
	}
	out, _ := p.show(tx)
	return &out
}

// Recent is what members gossip about proposals.
type Recent struct {
	// Count is how many the swarm has opened, in all domains.
	Count uint64
	// Hashes has the beginnings of the last few's hashes, oldest first.
	Hashes []string
}

// Fields implements store.Record.
func (r *Recent) Fields(c *store.Codec) {
	store.Uint(c, 1, &r.Count)
	store.Strings(c, 2, &r.Hashes)
}

// Latest gives the swarm's recent proposals.
func Latest(tx *store.Tx) Recent { return *recent.GetOrZero(tx, nil) }

func noteRecent(tx *store.Tx, hash string) {
	const kept, digits = 4, 12 // they share a packet with much else
	r := recent.GetOrZero(tx, nil)
	r.Count++
	r.Hashes = append(r.Hashes[max(len(r.Hashes)-kept+1, 0):], hash[:digits])
	recent.Put(tx, nil, r)
}
