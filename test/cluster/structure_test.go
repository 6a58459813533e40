package cluster

import (
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestAnEditHoldsOnEveryNodeAndOutlivesTheOneThatMadeIt(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	s.NewNode().Start()
	s.Token = s.Nodes[0].OwnerToken()
	s.Join()
	s.Join()
	s.AwaitVoters(3)
	c := s.Client()
	upload := func() {
		must(c.TableUpload(t.Context(), contracts.UploadTable{Name: "orders"}, strings.NewReader("placed,quantity\n01/02/2030,3\n03/04/2030,2\n")))(t)
	}
	everywhere := func(order string, tier contracts.Tier) {
		for _, n := range s.Running() {
			placed := must(s.Client(n).StructureGet(t.Context(), contracts.GetStructure{Table: "orders"}))(t).Columns[0]
			if placed.DateOrder != order || placed.Item.Tier != tier {
				t.Errorf("%s has %+v, want %s as %s", n.Name, placed, order, tier)
			}
		}
	}
	upload()
	everywhere("mdy", contracts.TierCandidate)
	edit := must(c.StructureEdit(t.Context(), contracts.EditStructure{Table: "orders", Column: "placed", DayFirst: new(true)}))(t).Result
	everywhere("dmy", contracts.TierConfirmed)

	task := must(c.TaskGet(t.Context(), contracts.GetTask{RequestID: edit.RequestID}))(t).Task
	s.Nodes[slices.IndexFunc(s.Nodes, func(n *harness.Node) bool { return n.Name == task.Member })].Kill()
	upload()
	everywhere("dmy", contracts.TierConfirmed)
}
