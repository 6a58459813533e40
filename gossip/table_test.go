package gossip

import (
	"strconv"
	"testing"
	"time"

	"github.com/hashicorp/memberlist"
)

func TestWhichRunStandsForAMember(t *testing.T) {
	table := newTable("self")
	arrive := func(name string) { table.arrive(memberlist.Address{Name: name}, Meta{ID: "b", ClusterAddr: name}) }
	answer := func(name string) { table.hear(message{From: name, Report: &report{}}, 0, true) }
	for i, step := range []struct {
		do    func(string)
		boot  string
		want  string
		alive bool
	}{
		{arrive, "second", "second", true},
		{arrive, "first", "first", true},   // Old news comes late,
		{answer, "second", "second", true}, // and is put right.
		{table.depart, "second", "second", false},
		{arrive, "third", "third", true},
		{table.depart, "first", "third", true},
		{table.depart, "third", "third", false},
		{arrive, "third", "third", true},
	} {
		step.do(step.boot)
		if got := table.list(Member{Meta: Meta{ID: "self"}}); len(got) != 2 || got[0].ClusterAddr != step.want || got[0].Alive != step.alive {
			t.Fatalf("step %d: %+v", i, got)
		}
	}
	if len(table.boots) != 1 {
		t.Errorf("%d runs are remembered", len(table.boots))
	}
}

func TestLatePacketChangesNothing(t *testing.T) {
	table := newTable("self")
	table.arrive(memberlist.Address{Name: "b.1"}, Meta{ID: "b"})
	table.hear(message{From: "b.1", Report: &report{Serial: 2, Digest: Digest{Applied: 20}}}, time.Second, true)
	table.hear(message{From: "b.1", Report: &report{Serial: 1, Digest: Digest{Applied: 10}}}, time.Hour, false)
	if b := table.current["b"]; b.Digest.Applied != 20 || b.Skew != time.Second {
		t.Errorf("%+v", b.Member)
	}
}

func TestTheDeadAreBounded(t *testing.T) {
	table := newTable("self")
	for i := range maxDead + 1 {
		id := strconv.Itoa(i)
		table.arrive(memberlist.Address{Name: id}, Meta{ID: id})
		table.depart(id)
	}
	if _, oldest := table.lookup("0"); oldest || len(table.boots) != maxDead {
		t.Errorf("%d are remembered; the oldest: %v", len(table.boots), oldest)
	}
}
