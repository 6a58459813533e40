package fsm

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"pgregory.net/rapid"

	"github.com/moot/moot/contracts"
)

// load makes calls that often meet each other: few names, and recent fences.
type load struct {
	*swarm
	holds  []heldBy // in the order of their grants
	recent []Command
}

type heldBy struct {
	who   string
	fence uint64
}

func (l *load) draw(t *rapid.T) Command {
	one := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	maybe := func(field string) string { return one("", "", "", ","+field) }
	id := func() string { return one(`"r1"`, `"r2"`, `"r3"`, `"r4"`, `"r5"`, `"r6"`) }
	claim := func() string {
		return `{"types":` + one(`["a"]`, `["b","a"]`) + maybe(`"max":3`) + maybe(`"lease":"2s"`) + "}"
	}
	domain := one("", "", "", "", "@ops")
	who, hold := one("ann", "bob")+domain, heldBy{"ann", 1}
	if n := len(l.holds); n > 0 {
		hold = l.holds[n-1-rapid.IntRange(0, min(n-1, 4)).Draw(t, "hold")]
	}
	fence := fmt.Sprintf(`{"fence":%d`, hold.fence)

	var c Command
	switch op := one("task.submit", "task.claim", "task.complete", "task.submit", "task.claim", "task.complete", "task.submit",
		"lease.renew", "lease.release", "task.cancel", "task.retry", "choice.answer", "lock.acquire", "lock.break",
		"state.put", "state.delete", "domain.set", "token.create", "invite.create", "again", "undeliver"); op {
	case "task.submit":
		c = l.command(who, op, `{"request_type":`+one(`"a"`, `"b"`)+one(`,"request_id":`+id(), "")+maybe(`"priority":`+one("1", "-1"))+
			maybe(`"cause_ref":`+id())+maybe(`"depends_on":[`+id()+one("", ","+id())+`]`)+maybe(`"dedup_key":"k"`)+
			maybe(`"deadline":`+one("0", "5", "100"))+maybe(`"not_before":3`)+maybe(`"max_attempts":1`)+"}")
		if who == hold.who && one("", "fenced") != "" {
			c.Fence = hold.fence
		}
	case "task.claim":
		c = l.command(who, op, claim())
	case "task.complete":
		c = l.command(hold.who, op, fence+one("", `,"result_status":"failed"`, `,"result_status":"failed","retry":true`,
			`,"result_status":"needs_user","result_payload":{"question":"?"}`)+maybe(`"next":`+claim())+"}")
	case "lease.renew":
		c = l.command(hold.who, op, fence+one("", `,"progress":[1]`)+"}")
	case "lease.release":
		c = l.command(hold.who, op, fence+"}")
	case "task.cancel", "task.retry":
		c = l.command("owner"+domain, op, `{"request_id":`+id()+"}")
	case "choice.answer":
		c = l.command("owner"+domain, op, `{"answer":1,"request_id":`+id()+"}")
	case "lock.acquire":
		c = l.command(who, op, `{"names":`+one(`["x"]`, `["x","y"]`, `["y"]`)+maybe(`"slots":2`)+"}")
	case "lock.break":
		c = l.command("owner"+domain, op, `{"name":"x"}`)
	case "state.put":
		c = l.command(who, op, `{"value":1,"key":`+id()+"}")
	case "state.delete":
		c = l.command(who, op, `{"key":`+id()+"}")
	case "domain.set":
		c = l.command("owner"+domain, op, `{"retention":`+one("1", "20", "1000")+maybe(`"max_descendants":2`)+"}")
	case "token.create", "invite.create":
		c = l.command("owner", op, `{"expires":10}`)
	default:
		c = l.recent[len(l.recent)-1-rapid.IntRange(0, min(len(l.recent)-1, 5)).Draw(t, "earlier")]
		if op == "undeliver" {
			return Undeliver(c)
		}
		return c
	}
	c = withKey(c, one(fmt.Sprint("~run.", l.calls), fmt.Sprint("~", l.calls), fmt.Sprint(l.calls), ""))
	l.recent = append(l.recent, c)
	return c
}

// note checks that no call met a fault, and that each new fence is the highest yet.
func (l *load) note(c Command, r Result) {
	if r.Err != nil && (r.Err.Code == contracts.ErrInternal || r.Err.Code == contracts.ErrOutcomeUnknown) {
		l.t.Fatalf("%s: %v", c.Op, r.Err)
	}
	if !r.Granted {
		return
	}
	who := "bob"
	if c.Token == tokenOf("ann") {
		who = "ann"
	}
	if c.Domain == "ops" {
		who += "@ops"
	}
	data, err := json.Marshal(r.Output)
	must(l.t, err)
	for text := range strings.SplitSeq(pick(data, "fence")+pick(data, "tasks._.fence")+pick(data, "next.tasks._.fence"), ",") {
		var fence uint64
		_, err := fmt.Sscan(text, &fence)
		must(l.t, err)
		if n := len(l.holds); n > 0 && fence <= l.holds[n-1].fence {
			l.t.Fatalf("fence %d comes after %d", fence, l.holds[n-1].fence)
		}
		l.holds = append(l.holds, heldBy{who, fence})
	}
}

func (l *load) step(t *rapid.T) {
	pause := rapid.SampledFrom([]time.Duration{time.Second, 3 * time.Second, 40 * time.Second, 11 * time.Minute})
	switch n := rapid.IntRange(0, 39).Draw(t, "step"); {
	case n < 30:
		commands := make([]Command, rapid.IntRange(1, 4).Draw(t, "calls"))
		for i := range commands {
			commands[i] = l.draw(t)
		}
		l.m.Probe(commands[0], l.now)
		for i, r := range l.apply(commands...).Results {
			l.note(commands[i], r)
		}
	case n < 36:
		l.advance(pause.Draw(t, "pause"))
	case n < 39: // an election, after which the clock may be anywhere
		l.now += pause.Draw(t, "jump").Microseconds() * rapid.SampledFrom([]int64{1, -1}).Draw(t, "direction")
		l.since = l.now
	default:
		l.note(Command{}, l.call(NewIncarnation(Member{ID: "id", Name: "name"})))
	}
	must(t, l.m.Audit())
}

// follower applies a log, and has mishaps on the way.
type follower struct {
	files        *vfs.MemFS
	m            *Machine
	overlayBytes int
}

func (f *follower) suffer(t *rapid.T, dir string) {
	switch rapid.IntRange(0, 29).Draw(t, "mishap") {
	case 29:
		must(t, f.m.Flush())
	case 28:
		must(t, f.m.Close())
		f.m = openIn(t, f.files, f.overlayBytes)
	case 27: // what was not flushed is lost
		survived := f.files.CrashClone(vfs.CrashCloneCfg{})
		must(t, f.m.Close())
		f.files, f.m = survived, openIn(t, survived, f.overlayBytes)
	case 26: // a new node starts from a snapshot
		applied, err := f.m.Checkpoint(dir)
		must(t, err)
		must(t, f.m.Close())
		must(t, f.files.RemoveAll("/state"))
		f.m = openIn(t, f.files, f.overlayBytes)
		must(t, f.m.Verify(dir))
		must(t, f.m.Replace(dir))
		if f.m.Applied() != applied {
			t.Fatalf("the snapshot of entry %d holds %d", applied, f.m.Applied())
		}
	}
}

func TestSameLogGivesSameStateWhateverHappensOnTheWay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := &load{swarm: newSwarm(t, openIn(t, vfs.NewMem(), 0))}
		defer l.m.Close()
		l.do("owner", "domain.create", `{"name": "ops", "admin": "owner"}`)
		l.do("owner@ops", "role.assign", `{"account": "ann", "role": "agent"}`)
		l.do("owner@ops", "role.assign", `{"account": "bob", "role": "agent"}`)
		l.recent = append(l.recent, l.command("ann", "task.submit", `{"request_type": "a"}`))
		for range rapid.IntRange(30, 100).Draw(t, "steps") {
			l.step(t)
		}

		f := &follower{files: vfs.NewCrashableMem(), overlayBytes: rapid.SampledFrom([]int{1, 2000, 0}).Draw(t, "overlay")}
		f.m = openIn(t, f.files, f.overlayBytes)
		defer func() { must(t, f.m.Close()) }()
		follow := func(mishaps bool) {
			for i := int(f.m.Applied()); i < len(l.log); i++ {
				if mishaps {
					f.suffer(t, fmt.Sprint("/snapshot", i))
				}
				for _, e := range l.log[f.m.Applied() : i+1] {
					want, answer := l.commits[e.Index-1], rapid.Bool().Draw(t, "answer")
					got, err := f.m.Apply(e, answer)
					must(t, err)
					if !answer {
						want.Results = nil
					}
					if a, b := asJSON(t, got), asJSON(t, want); a != b {
						t.Fatalf("entry %d gives\n%s\nand not\n%s", e.Index, a, b)
					}
				}
			}
			sameState(t, l.m, f.m)
		}
		follow(true)
		l.windDown("owner", "owner@ops")
		follow(false)
	})
}

func asJSON(t failer, v any) string {
	data, err := json.Marshal(v)
	must(t, err)
	return string(data)
}
