package seats

import (
	"slices"
	"strings"
	"testing"
)

// parse reads members such as "a:VL": Voter, Leader, new, dead, briefly away,
// slow, laptop, going.
func parse(text string) (members []Member) {
	for _, word := range strings.Fields(text) {
		id, flags, _ := strings.Cut(word, ":")
		has := func(flag string) bool { return strings.Contains(flags, flag) }
		members = append(members, Member{
			ID: id, Seated: !has("n"), Voter: has("V"), Leader: has("L"), Leaving: has("g"), ReplicaOnly: has("l"),
			Alive: !has("d") && !has("b"), CaughtUp: !has("s"), LongDead: has("d"),
		})
	}
	return members
}

func TestPlans(t *testing.T) {
	for _, c := range []struct{ story, members, want string }{
		{"a newcomer has no vote", "a:VL b:n", "add b"},
		{"two replicas make three voters", "a:VL b c", "promote b, promote c"},
		{"a slow replica does not count", "a:VL b c:s", ""},
		{"growth ends at five", "a:VL b:V c:V d e f g", "promote d, promote e"},
		{"laptops never vote", "a:VL b:l c:l", ""},
		{"a dead voter is replaced", "a:VL b:V c:Vd d", "promote d, demote c"},
		{"a short absence costs no seat", "a:VL b:V c:Vb d", ""},
		{"the swarm does not shrink by itself", "a:VL b:V c:V d:Vd e:Vd", ""},
		{"a voter that turns laptop hands over", "a:VL b:V c:Vl d", "promote d, demote c"},
		{"even with no successor", "a:VL b:V c:Vl", "demote c"},
		{"unless it is the only one", "a:VLl", ""},
		{"a leaver has a successor first", "a:VLg b", "promote b, remove a"},
		{"a leaver waits while it is needed", "a:VL b:Vg c:Vb", ""},
		{"a leaving replica just goes", "a:VL b:g", "remove b"},
		{"a sixth voter steps down", "a:VL b:V c:V d:V e:V f:V", "demote b"},
	} {
		members := parse(c.members)
		var steps []string
		for step := Next(members); step.Action != None && len(steps) < 10; step = Next(members) {
			steps = append(steps, string(step.Action)+" "+step.ID)
			m := &members[slices.IndexFunc(members, func(m Member) bool { return m.ID == step.ID })]
			m.Seated, m.Voter = step.Action != Remove, step.Action == Promote
			if Tolerated(members) < 0 {
				t.Errorf("%s: %v loses the quorum", c.story, steps)
			}
		}
		if got := strings.Join(steps, ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.story, got, c.want)
		}
	}
}

func TestCanLose(t *testing.T) {
	for members, want := range map[string]bool{
		"x:VL":                false,
		"x:VL b":              true,
		"x:VL b:l":            false,
		"a:VL b:V x:V":        true,
		"a:VL b:V x:Vd":       true,
		"a:VL b:Vb x:V":       false,
		"a:VL b:Vb x:V d":     true,
		"a:VLg x:V":           false,
		"a:VL b:V c:Vd x:l d": true,
	} {
		if got := CanLose(parse(members), "x"); got != want {
			t.Errorf("%s: got %v", members, got)
		}
	}
}
