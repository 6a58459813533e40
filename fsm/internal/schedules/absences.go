package schedules

import (
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// An entry says since when the swarm is back, and not when it left: an idle swarm
// writes nothing. So each leader notes the absence that it has ended, and nothing
// misses until it has. An election can then be told from an outage.
const (
	// shortAbsence is the longest that counts as an election or a restart.
	shortAbsence = 30 * timers.Second
	// shortExcuse is the most by which those move the start of a silence.
	shortExcuse = 5 * 60 * timers.Second
	// absencesKept bounds the table. Older absences count as time served.
	absencesKept = 1000
	// clockTolerance is how far the clocks of successive leaders may differ.
	clockTolerance = 5 * timers.Second
)

var (
	presences = store.SwarmTable[presence](store.Presence) // one row, once a schedule could miss
	absences  = store.SwarmTable[absence](store.Absences)  // by when they ended
)

type presence struct {
	since int64 // the Since whose absence was noted last
	term  uint64
	away  int64 // the length of all absences
	// lastBack and lastOutage are the ends of the last absence, and the last long one.
	lastBack, lastOutage int64
	kept                 int
}

func (p *presence) Fields(c *store.Codec) {
	store.Int(c, 1, &p.since)
	store.Uint(c, 2, &p.term)
	store.Int(c, 3, &p.away)
	store.Int(c, 4, &p.lastBack)
	store.Int(c, 5, &p.lastOutage)
	store.Int(c, 6, &p.kept)
}

type absence struct {
	from       int64
	awayBefore int64 // the length of all earlier ones
}

func (a *absence) Fields(c *store.Codec) {
	store.Int(c, 1, &a.from)
	store.Int(c, 2, &a.awayBefore)
}

func beginPresence(tx *store.Tx) {
	if presences.Get(tx, nil) == nil {
		presences.Put(tx, nil, &presence{since: tx.Since})
	}
}

// Presence gives the Since and the term of the last note, if the swarm keeps any.
func Presence(tx *store.Tx) (since int64, term uint64, kept bool) {
	if p := presences.Get(tx, nil); p != nil {
		return p.since, p.term, true
	}
	return 0, 0, false
}

func accountedFor(tx *store.Tx) bool {
	p := presences.Get(tx, nil)
	return p == nil || p.since == tx.Since
}

// NoteAbsence records that the swarm was away from the time at which the leader
// last knew it to serve, or zero, until the entry's Since.
func NoteAbsence(tx *store.Tx, served int64, term uint64) {
	p := presences.Get(tx, nil)
	if p == nil {
		return
	}
	if back := tx.Since; back != p.since {
		from := max(served, p.since)
		if from > back+clockTolerance {
			for range access.EachDomain(tx) {
				timers.Timer{Due: tx.Now, Kind: timers.CadencePullIn}.Set(tx)
			}
		}
		p.forgetFrom(tx, back)
		p.add(tx, min(from, back), back)
	}
	p.term = term
	presences.Put(tx, nil, p)
}

// forgetFrom drops the absences that a clock which has gone back left ahead.
func (p *presence) forgetFrom(tx *store.Tx, now int64) {
	for key, a := range absences.After(tx, nil, store.Parts(store.K().Int(now-1))) {
		absences.Delete(tx, store.Key(key))
		p.away, p.kept = min(p.away, a.awayBefore), p.kept-1
	}
	p.lastOutage = min(p.lastOutage, now)
}

func (p *presence) add(tx *store.Tx, from, back int64) {
	absences.Put(tx, store.K().Int(back), &absence{from, p.away})
	p.since, p.lastBack, p.away = back, back, p.away+back-from
	if back-from > shortAbsence {
		p.lastOutage = back
	}
	if p.kept++; p.kept > absencesKept {
		oldest, _ := absences.First(tx, nil)
		absences.Delete(tx, store.Key(oldest))
		p.kept--
	}
}

// awayAfter gives how long the swarm has been away since a time.
func awayAfter(tx *store.Tx, t int64) int64 {
	if p := presences.GetOrZero(tx, nil); p.lastBack > t {
		for _, first := range absences.After(tx, nil, store.Parts(store.K().Int(t))) {
			return p.away - first.awayBefore - max(t-first.from, 0)
		}
	}
	return 0
}

// excuse moves the start of a silence on, because a sign of life may have come
// while nobody could take it: to the end of an outage, and a little for less.
func excuse(tx *store.Tx, quietFrom int64) int64 {
	p := presences.GetOrZero(tx, nil)
	return max(quietFrom, p.lastOutage, min(p.lastBack, quietFrom+shortExcuse))
}
