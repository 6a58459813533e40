package standing

import (
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/gossip"
)

func TestOnlyTroubleThatLastsIsLearned(t *testing.T) {
	var w Watch
	at := func(second int) time.Time { return time.Unix(int64(100+second), 0) }
	for _, step := range []struct {
		second, heard  int
		leader         string
		own, others    uint64
		behind, cutOff bool
	}{
		{0, 0, "ash", 10, 20, false, false},
		{3, 3, "ash", 20, 900, false, false}, // always a little late, as under load
		{4, 4, "ash", 30, 950, false, false},
		{6, 6, "ash", 40, 990, true, false},
		{7, 7, "", 990, 990, false, false},
		{10, 7, "", 990, 990, false, false}, // old news of a leader
		{11, 11, "", 990, 990, false, true},
		{12, 12, "ash", 990, 990, false, false},
	} {
		other := gossip.Member{Alive: true, Heard: at(step.heard), Digest: gossip.Digest{Leader: "ash", Applied: step.others}}
		dead := gossip.Member{Heard: at(step.second), Digest: gossip.Digest{Leader: "ash", Applied: 5000}}
		behind, cutOff := w.Look(at(step.second), gossip.Digest{Leader: step.leader, Applied: step.own}, []gossip.Member{other, dead})
		if behind != step.behind || cutOff != step.cutOff {
			t.Errorf("%+v: behind %v, cut off %v", step, behind, cutOff)
		}
	}
}

func TestWords(t *testing.T) {
	leader := gossip.Member{
		Meta:   gossip.Meta{ID: "1", Name: "ash"},
		Digest: gossip.Digest{Leader: "1", Term: 4, Applied: 50, Proposals: 9, ProposalHashes: strings.Fields("f g h i")},
	}
	for want, own := range map[string]gossip.Digest{
		"up to date":       {Leader: "1", Applied: 49, Proposals: 8, ProposalHashes: strings.Fields("e f g h")},
		"without a leader": {Applied: 50, Proposals: 1, ProposalHashes: []string{"a"}},
		`behind "ash" by 10 entries, with 2 proposals that it has not seen`:      {Leader: "1", Applied: 40, Behind: true, Proposals: 7},
		`cut off from "ash", which leads in term 4, and behind "ash" by 1 entry`: {Applied: 49, Behind: true, CutOff: true, Proposals: 9},
		`at odds with "ash" over a recent proposal`:                              {Leader: "1", Applied: 49, Proposals: 8, ProposalHashes: strings.Fields("e f x h")},
	} {
		m := gossip.Member{Meta: gossip.Meta{ID: "2"}, Digest: own}
		if got, trouble := Words(m, []gossip.Member{m, leader}); got != want || trouble != strings.Contains(want, "ash") {
			t.Errorf("got %q and %v, want %q", got, trouble, want)
		}
	}
}
