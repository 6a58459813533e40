package cluster

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestAllNodesLearnAsOneAndNoneGivesAStaleResult(t *testing.T) {
	t.Parallel()
	const askers = 12
	s := harness.Start(t, 3)
	c := s.Client()
	for version := 1; version <= 2; version++ {
		must(c.TableUpload(t.Context(), contracts.UploadTable{Name: "orders"}, strings.NewReader(fmt.Sprintf("product,quantity\nTea,%d\nCoffee,10\n", version))))(t)
		var asking sync.WaitGroup
		for i := range askers {
			own := s.Client(s.Nodes[i%len(s.Nodes)])
			asking.Go(func() {
				out, err := own.QuestionAsk(t.Context(), contracts.AskQuestion{Text: "total quantity"})
				if want := fmt.Sprintf(`"rows":[[1%d]]`, version); err != nil || !strings.Contains(string(out.Result.ResultPayload), want) {
					t.Errorf("got %s and %v, want %s", out.Result.ResultPayload, err, want)
				}
				if _, err := own.FeedbackSubmit(t.Context(), contracts.SubmitFeedback{Question: out.Result.RequestID, Verdict: contracts.JudgedRight}); err != nil {
					t.Error(err)
				}
				if _, err := own.QuestionAsk(t.Context(), contracts.AskQuestion{Text: "total zorbles"}); err != nil {
					t.Error(err)
				}
			})
		}
		asking.Wait()
	}
	if q := must(c.QualityGet(t.Context(), contracts.GetQuality{}))(t); q.Answers != 2*askers || q.Declines != 2*askers || q.Confirmations != 2*askers {
		t.Errorf("the figures are %+v", q)
	}
	wanted := must(c.DemandList(t.Context(), contracts.ListDemand{}))(t).Items
	told := must(c.EventList(t.Context(), contracts.ListEvents{Types: []string{contracts.EventDemandAccumulated.Name()}}))(t).Items
	if len(wanted) != 1 || wanted[0].Count != 2*askers || len(told) != 1 {
		t.Errorf("the demand is %+v, and was told of %d times", wanted, len(told))
	}
	s.AwaitEqualStates()
}
