package fsm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/knowledge"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/proof"
)

// assertion has one of a few values, in one of two spellings.
type assertion struct {
	Who      string
	Value    int
	Reversed bool
	Evidence []int
}

func (a assertion) json() string {
	if a.Reversed {
		return fmt.Sprintf(`{"unit": "m", "n": %d}`, a.Value)
	}
	return fmt.Sprintf(`{"n": %d, "unit": "m"}`, a.Value)
}

// settlement is all that must not depend on the order of arrival.
type settlement struct {
	value int
	rule  string // "open", or empty without a conflict
	sides string
}

// expectedOf is the oracle. It narrows the field rule by rule over the whole set,
// where the state machine sorts after each assertion. The first assertion has the tier.
func expectedOf(t failer, all []assertion, tier contracts.Tier) settlement {
	views, evidence := map[string]int{}, map[int]map[int]bool{}
	for _, a := range all {
		if views[a.Who] = a.Value; evidence[a.Value] == nil {
			evidence[a.Value] = map[int]bool{}
		}
		for _, piece := range a.Evidence {
			evidence[a.Value][piece] = true
		}
	}
	supporters := map[int][]string{}
	for _, who := range slices.Sorted(maps.Keys(views)) {
		supporters[views[who]] = append(supporters[views[who]], who)
	}
	field, judged := slices.Sorted(maps.Keys(evidence)), all[0].Value
	out := settlement{value: judged}
	for _, value := range field {
		out.sides += fmt.Sprintln(value, supporters[value], len(evidence[value]))
	}
	switch {
	case len(field) == 1:
		return out
	case tier == contracts.TierApproved && len(supporters[judged]) < len(views):
		out.rule = "open"
		return out
	}
	scores := map[string]func(value int) int{
		"supporters": func(value int) int { return len(supporters[value]) },
		"evidence":   func(value int) int { return len(evidence[value]) },
		"tier": func(value int) int {
			if value != judged {
				return 0
			}
			return map[contracts.Tier]int{"rejected": -1, "stale": -1, "confirmed": 1, "approved": 1}[tier]
		},
	}
	for _, rule := range []string{"tier", "supporters", "evidence"} {
		score := scores[rule]
		best := score(slices.MaxFunc(field, func(a, b int) int { return score(a) - score(b) }))
		if field = slices.DeleteFunc(field, func(value int) bool { return score(value) < best }); len(field) == 1 {
			out.value, out.rule = field[0], rule
			return out
		}
	}
	hash := func(value int) string {
		h, err := proof.ValueHash(json.RawMessage(assertion{Value: value}.json()))
		must(t, err)
		return h
	}
	out.value, out.rule = slices.MinFunc(field, func(a, b int) int { return strings.Compare(hash(a), hash(b)) }), "open"
	return out
}

func (s *swarm) settlementOf(key string, all []assertion, tier contracts.Tier) (got settlement) {
	var last *contracts.OneKnowledgeItem
	for i, a := range all {
		evidence, err := json.Marshal(ops.List(a.Evidence))
		must(s.t, err)
		last = s.do(a.Who, "knowledge.assert", `{"key": %q, "value": %s, "evidence": %s}`, key, a.json(), evidence).(*contracts.OneKnowledgeItem)
		if i == 0 {
			s.do("owner", "knowledge.transition", `{"key": %q, "version": 1, "to": %q}`, key, tier)
		}
	}
	number := func(value json.RawMessage) int {
		var v struct{ N int }
		must(s.t, json.Unmarshal(value, &v))
		return v.N
	}
	sides := []contracts.Side{{Value: last.Item.Value, Supporters: last.Item.Supporters, Evidence: last.Item.Evidence}}
	if got.value = number(last.Item.Value); last.Conflict != nil {
		sides, got.rule = last.Conflict.Sides, string(last.Conflict.Rule)
	}
	if last.Item.Disputed {
		got.rule += "open"
	}
	slices.SortFunc(sides, func(a, b contracts.Side) int { return number(a.Value) - number(b.Value) })
	for _, side := range sides {
		got.sides += fmt.Sprintln(number(side.Value), side.Supporters, len(side.Evidence))
	}
	return got
}

// The property holds for assertions without a base_version, on a new key or on one
// value of any tier, in every order that keeps each account's own in sequence. An
// update on a base_version has an order of its own, as has a change of mind.
func TestTheSameAssertionsInAnyOrderSettleAlike(t *testing.T) {
	s, keys, seen := startSwarm(t), 0, map[string]int{}
	one := rapid.Custom(func(t *rapid.T) assertion {
		return assertion{
			rapid.SampledFrom([]string{"ann", "bob", "eve", "lee", "owner"}).Draw(t, "who"), rapid.IntRange(0, 3).Draw(t, "value"),
			rapid.Bool().Draw(t, "reversed"), rapid.SliceOfN(rapid.IntRange(0, 3), 0, 2).Draw(t, "evidence"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		s.t = t
		all := rapid.SliceOfN(one, 2, 10).Draw(t, "assertions")
		tier := rapid.SampledFrom([]contracts.Tier{"candidate", "candidate", "confirmed", "approved", "stale", "rejected"}).Draw(t, "tier")
		want, fixed := expectedOf(t, all, tier), 1
		if seen[want.rule]++; tier == contracts.TierCandidate {
			fixed = 0
		}
		for range 4 {
			queues, order := map[string][]assertion{}, slices.Clone(all[:fixed])
			for _, a := range all[fixed:] {
				queues[a.Who] = append(queues[a.Who], a)
			}
			for _, turn := range rapid.Permutation(all[fixed:]).Draw(t, "order") {
				order, queues[turn.Who] = append(order, queues[turn.Who][0]), queues[turn.Who][1:]
			}
			keys++
			if got := s.settlementOf(fmt.Sprint(keys), order, tier); got != want {
				t.Fatalf("%v gives %+v, want %+v", order, got, want)
			}
		}
	})
	for _, rule := range []string{"tier", "supporters", "evidence", "open"} {
		if seen[rule] == 0 {
			t.Errorf("no case ended as %s", rule)
		}
	}
	must(t, s.m.Audit())
}

// Stories follow chosen paths. This one takes any, and has the audit judge.
func TestNoRunOfAssertionsJudgementsAndVotesBreaksAnItem(t *testing.T) {
	s, keys := startSwarm(t), 0
	rapid.Check(t, func(t *rapid.T) {
		s.t = t
		keys++
		key := fmt.Sprint(keys)
		item := s.do("ann", "knowledge.assert", `{"key": %q, "value": 0}`, key).(*contracts.OneKnowledgeItem).Item
		proposal := "none"
		for range 25 {
			who, value := rapid.SampledFrom([]string{"ann", "bob", "eve"}).Draw(t, "who"), rapid.IntRange(0, 3).Draw(t, "value")
			tier := rapid.SampledFrom([]string{"candidate", "confirmed", "approved", "stale", "rejected"}).Draw(t, "tier")
			call := rapid.SampledFrom([][3]string{
				{who, "knowledge.assert", fmt.Sprintf(`{"key": %q, "value": %d}`, key, value)},
				{who, "knowledge.assert", fmt.Sprintf(`{"key": %q, "value": %d, "base_version": %d}`, key, value, item.Version)},
				{"lee", "proposal.vote", fmt.Sprintf(`{"id": %q, "vote": "yes"}`, proposal)},
				{"owner", "conflict.resolve", fmt.Sprintf(`{"id": "%s", "pick": %d, "vote": {"voters": ["agent:lee"]}}`, cmp.Or(item.ConflictID, "none"), value)},
				{"owner", "conflict.resolve", fmt.Sprintf(`{"id": "%s", "pick": %d}`, cmp.Or(item.ConflictID, "none"), value)},
				{"lee", "knowledge.transition", fmt.Sprintf(`{"key": %q, "version": %d, "to": %q}`, key, item.Version, tier)},
				{"lee", "knowledge.transition", fmt.Sprintf(`{"key": %q, "version": %d, "to": %q, "side": %d}`, key, item.Version, tier, value)},
				{"owner", "knowledge.revert", fmt.Sprintf(`{"key": %q, "version": %d}`, key, value+1)},
			}).Draw(t, "call")
			result := s.call(s.command(call[0], call[1], call[2]))
			if result.Err != nil && result.Err.Code == contracts.ErrInternal {
				t.Fatalf("%v: %v", call, result.Err)
			}
			if out, ok := result.Output.(*contracts.OneConflict); ok && result.Err == nil && out.Conflict.Vote != nil {
				proposal = out.Conflict.Vote.ProposalID
			}
			before := item
			item = s.do("ann", "knowledge.get", `{"key": %q}`, key).(*contracts.OneKnowledgeItem).Item
			// Among confirmed values support decides, but no agent unseats a person's judgement.
			unseated := call[0] == who && (before.Tier == contracts.TierApproved || before.Tier == contracts.TierConfirmed && item.Tier != before.Tier)
			if item.ValueHash != before.ValueHash && (item.Version != before.Version+1 || unseated) {
				t.Fatalf("%v turned %+v into %+v", call, before, item)
			}
		}
	})
	must(t, s.m.Audit())
}

func TestAnItemHasBoundsThatLoseNothing(t *testing.T) {
	s := startSwarm(t)
	assert := func(agent int, key, value string) Command {
		return s.command(fmt.Sprint("a", agent), "knowledge.assert", fmt.Sprintf(`{"key": %q, "value": %s}`, key, value))
	}
	var agents, supporters, sides, large []Command
	for i := range contracts.MaxSupporters + 1 {
		agents = append(agents, s.command("owner", "agent.create", fmt.Sprintf(`{"name": "a%d"}`, i)))
		if supporters = append(supporters, assert(i, "supporters", "1")); i <= contracts.MaxSides {
			sides = append(sides, assert(i, "sides", fmt.Sprint(i)))
		}
		if i < 4 {
			large = append(large, assert(i, "large", fmt.Sprintf(`"%d%s"`, i, strings.Repeat("x", 1_000_000))))
		}
	}
	s.apply(agents...)
	for _, commands := range [][]Command{supporters, sides, large} {
		results := s.apply(commands...).Results
		if i := slices.IndexFunc(results, func(r Result) bool { return r.Err != nil }); i != len(results)-1 || results[i].Err.Code != contracts.ErrTooLarge {
			t.Errorf("of %d assertions, the first that is refused is at %d", len(results), i)
		}
	}
	if out := s.do("ann", "knowledge.assert", `{"key": "sides", "value": 7}`).(*contracts.OneKnowledgeItem); string(out.Item.Value) != "7" || len(out.Conflict.Sides) != contracts.MaxSides {
		t.Errorf("support for a side of a full item gives %s", out.Item.Value)
	}
	must(t, s.m.Audit())
}

func TestSearchAndResetReachAllItems(t *testing.T) {
	s := startSwarm(t)
	const items = 2500
	var commands []Command
	for i := range items {
		commands = append(commands, s.command("ann", "knowledge.assert", fmt.Sprintf(`{"key": "k%04d", "value": "n%[1]d."}`, i)))
	}
	s.apply(commands...)
	search := func(after string) *contracts.Page[contracts.KnowledgeItem] {
		return s.do("ann", "knowledge.search", `{"query": "n2000", "after": %q}`, after).(*contracts.Page[contracts.KnowledgeItem])
	}
	first := search("")
	if second := search(first.Next); len(first.Items) != 0 || first.Next == "" || len(second.Items) != 1 || second.Next != "" {
		t.Errorf("the pages of a search are %+v and %+v", first, second)
	}

	rival := func() string {
		s.do("ann", "knowledge.assert", `{"key": "k0000", "value": 1}`)
		return s.do("bob", "knowledge.assert", `{"key": "k0000", "value": 2}`).(*contracts.OneKnowledgeItem).Conflict.ID
	}
	vote := s.do("owner", "conflict.resolve", `{"id": %q, "vote": {"voters": ["agent:lee"]}}`, rival()).(*contracts.OneConflict).Conflict.Vote
	s.m.registry.Handler("state.delete").Run = func(tx *store.Tx, _ *ops.Call, _ contracts.Input) (store.Record, error) {
		if all := slices.Collect(knowledge.Standings(tx, "k0000")); len(all) != items-1 || all[0].Key != "k0001" {
			t.Errorf("%d items follow the first", len(all))
		}
		knowledge.Reset(tx, 0)
		return &store.Count{}, nil
	}
	s.do("owner", "state.delete", `{"key": "in the place of a reset"}`)
	s.do("lee", "proposal.vote", `{"id": %q, "vote": "yes"}`, vote.ProposalID)
	must(t, s.m.store.Dump(func(key, _ []byte) {
		if id := store.TableID(key[4]); id >= store.KnowledgeItems && id < store.ConflictCount {
			t.Fatalf("table %d still has %q", id, key[5:])
		}
	}))
	if id := rival(); !strings.HasPrefix(id, "2-") {
		t.Errorf("the next conflict is %s", id)
	}
	must(t, s.m.Audit())
}
