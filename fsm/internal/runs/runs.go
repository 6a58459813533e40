// Package runs keeps the records of built-in agents' runs, and decides whether
// a trigger is served by one that is there. It never looks into a report.
// agents/internal/runs tells the whole mechanism.
//
// The package makes no compatibility promise.
package runs

import (
	"cmp"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
)

var (
	heads    = store.DomainTable[run](store.Runs)                 // by agent, and number downwards
	bodies   = store.DomainTable[body](store.RunReports)          // the same
	byTarget = store.DomainTable[store.Empty](store.RunsByTarget) // by agent, target, and number downwards
	tallies  = store.DomainTable[tally](store.RunTallies)         // by agent
)

type run struct {
	id                   uint64
	agent, target, basis string
	// reach has the allowed_types under which it ran.
	label, reach []string
	// triggers starts with the task that ran it.
	triggers   []trigger
	joined     int
	finishedAt int64
	brief      string
}

func (r *run) Fields(c *store.Codec) {
	store.Uint(c, 1, &r.id)
	store.String(c, 2, &r.agent)
	store.String(c, 3, &r.target)
	store.String(c, 4, &r.basis)
	store.Strings(c, 5, &r.label)
	store.List(c, 6, &r.triggers)
	store.Int(c, 7, &r.joined)
	store.Int(c, 8, &r.finishedAt)
	store.String(c, 9, &r.brief)
	store.Strings(c, 10, &r.reach)
}

type trigger tasks.Origin

func (t *trigger) Fields(c *store.Codec) {
	store.String(c, 1, &t.ID)
	store.String(c, 2, &t.Type)
	store.String(c, 3, &t.Requester)
	store.String(c, 4, &t.Schedule)
	store.Int(c, 5, &t.Duplicates)
	store.Int(c, 6, &t.SubmittedAt)
}

type body struct{ report, memo string }

func (b *body) Fields(c *store.Codec) {
	store.String(c, 1, &b.report)
	store.String(c, 2, &b.memo)
}

// tally has the last number given, and one up to which no run is left.
type tally struct {
	last, gone uint64
	kept       int
}

func (t *tally) Fields(c *store.Codec) {
	store.Uint(c, 1, &t.last)
	store.Uint(c, 2, &t.gone)
	store.Int(c, 3, &t.kept)
}

type receipt struct {
	id     uint64
	joined bool
}

func (r *receipt) Fields(c *store.Codec) {
	store.Uint(c, 1, &r.id)
	store.Bool(c, 2, &r.joined)
}

// Register adds the agents' operations. People's are added with [ServeList] and [ServeGet].
func Register(r *ops.Registry) {
	ops.Write(r, contracts.RunJoin, join, showJoined)
	ops.Write(r, contracts.RunKeep, keep, showKept)
	ops.Read(r, contracts.RunRead, read)
}

func keyOf(agent string, id uint64) store.Key { return store.K().Str(agent).Uint(^id) }

func targetKey(agent, target string) store.Key { return store.K().Str(agent).Str(target) }

// join passes over the runs that could read other tables: they found other things.
func join(tx *store.Tx, c *ops.Call, in *contracts.JoinRun) (*receipt, error) {
	var last *run
	for r := range visible(tx, &c.Caller, c.Caller.Account, in.Target, 0) {
		if slices.Equal(r.reach, contracts.Reach(c.Caller.AllowedTypes)) {
			last = r
			break
		}
	}
	if last == nil {
		return &receipt{}, nil
	}
	by := trigger(tasks.OriginOf(tx, c.Caller.Under.Task))
	switch {
	case last.basis != in.Basis, by.SubmittedAt > last.finishedAt && !in.Late:
		return &receipt{id: last.id}, nil
	case !slices.ContainsFunc(last.triggers, func(t trigger) bool { return t.ID == by.ID && t.SubmittedAt == by.SubmittedAt }):
		if last.joined += 1 + by.Duplicates; len(last.triggers) <= contracts.MaxRunTriggers {
			last.triggers = append(last.triggers, by)
		}
		heads.Put(tx, keyOf(last.agent, last.id), last)
	}
	return &receipt{last.id, true}, nil
}

func keep(tx *store.Tx, c *ops.Call, in *contracts.KeepRun) (*receipt, error) {
	label, err := c.Caller.Label(in.DataTypes)
	if err != nil {
		return nil, err
	}
	var r *run
	if in.ID == 0 {
		r = open(tx, c.Caller.Account, in.Target, trigger(tasks.OriginOf(tx, c.Caller.Under.Task)))
		r.reach = contracts.Reach(c.Caller.AllowedTypes)
	} else if r, err = find(tx, &c.Caller, c.Caller.Account, &contracts.GetRun{ID: in.ID}); err != nil {
		return nil, err
	}
	r.basis, r.brief, r.label = cmp.Or(in.Basis, r.basis), string(in.Brief), label.With(r.label)
	heads.Put(tx, keyOf(r.agent, r.id), r)
	bodies.Put(tx, keyOf(r.agent, r.id), &body{string(in.Report), string(in.Memo)})
	return &receipt{id: r.id}, nil
}

// open numbers a new run, and makes room for it.
func open(tx *store.Tx, agent, target string, by trigger) *run {
	y := tallies.GetOrZero(tx, store.K().Str(agent))
	y.trim(tx, agent, target, contracts.MaxRunsOfTarget-1)
	for ; y.kept >= contracts.MaxRuns; y.gone++ {
		y.remove(tx, agent, y.gone+1)
	}
	y.last, y.kept = y.last+1, y.kept+1
	tallies.Put(tx, store.K().Str(agent), y)
	byTarget.Put(tx, targetKey(agent, target).Uint(^y.last), &store.Empty{})
	return &run{id: y.last, agent: agent, target: target, triggers: []trigger{by}, joined: by.Duplicates, finishedAt: tx.Now}
}

func (y *tally) trim(tx *store.Tx, agent, target string, most int) {
	for key := range byTarget.Scan(tx, targetKey(agent, target)) {
		if most--; most < 0 {
			y.remove(tx, agent, ^key.Uint())
		}
	}
}

func (y *tally) remove(tx *store.Tx, agent string, id uint64) {
	if r := heads.Get(tx, keyOf(agent, id)); r != nil {
		heads.Delete(tx, keyOf(agent, id))
		bodies.Delete(tx, keyOf(agent, id))
		byTarget.Delete(tx, targetKey(agent, r.target).Uint(^id))
		y.kept--
	}
}

// Forget removes an agent's runs about one target.
func Forget(tx *store.Tx, agent contracts.BuiltinAgent, target string) {
	if y := tallies.Get(tx, store.K().Str(string(agent))); y != nil {
		y.trim(tx, string(agent), target, 0)
		tallies.Put(tx, store.K().Str(string(agent)), y)
	}
}

// Reset removes the runs of all agents in the domain. No number is used again.
func Reset(tx *store.Tx) {
	heads.Drop(tx, nil)
	bodies.Drop(tx, nil)
	byTarget.Drop(tx, nil)
	for agent, y := range tallies.Scan(tx, nil) {
		tallies.Put(tx, store.Key(agent), &tally{last: y.last, gone: y.last})
	}
}
