package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

func (a *app) taskBid() *cobra.Command {
	return operation(a, contracts.TaskBid, verb{"bid ID COST", "request_id cost", "moot task bid job-7 0.25\nmoot task bid job-7 12 --member ash"},
		func(out contracts.BidPlaced) {
			a.screen.Line("Bidding closes at %s. The winner collects the task with \"moot task claim\".", moment(out.ClosesAt))
		})
}

func (a *app) taskBiddable() *cobra.Command {
	return operation(a, contracts.TaskBiddable, verb{"biddable TYPE...", "types", "moot task biddable train --member ash --wait 1m"},
		func(out contracts.Biddable) {
			table(a, "ID TYPE NEEDS BIDS CLOSES PAYLOAD", func(t contracts.Task) []string {
				return []string{t.Request.RequestID, t.Request.RequestType, needsOf(t), strconv.Itoa(t.Auction.Bids), moment(t.Auction.ClosesAt),
					screen.Shorten(string(t.Request.RequestPayload))}
			})(contracts.Page[contracts.Task]{Items: out.Items})
		})
}

// spellOutNeeds turns the short form of --needs into JSON.
func spellOutNeeds(f *field) error {
	if len(f.texts) == 0 || strings.IndexAny(strings.TrimSpace(f.texts[0]), "{@-") == 0 {
		return nil
	}
	needs, seen := contracts.Needs{Labels: map[string]string{}, Resources: map[string]int{}}, map[string]bool{}
	for pair := range strings.SplitSeq(f.texts[0], ",") {
		name, value, ok := strings.Cut(strings.TrimSpace(pair), "=")
		if !ok || seen[name] {
			return invalid("--needs has %q: write each resource once as K=N and each label as K=V, such as gpu=2,model=a100", pair)
		}
		seen[name] = true
		if units, err := strconv.Atoi(value); err == nil {
			needs.Resources[name] = units
		} else {
			needs.Labels[name] = value
		}
	}
	text, err := json.Marshal(needs)
	f.texts[0] = string(text)
	return err
}

func needsOf(t contracts.Task) string {
	if t.Needs == nil {
		return ""
	}
	return strings.Trim(joinPairs(t.Needs.Resources)+","+joinPairs(t.Needs.Labels), ",")
}

func unitsOf(t contracts.Task) string {
	var texts []string
	for _, resource := range slices.Sorted(maps.Keys(t.Units)) {
		texts = append(texts, resource+"="+strings.ReplaceAll(strings.Trim(fmt.Sprint(t.Units[resource]), "[]"), " ", ","))
	}
	return strings.Join(texts, " ")
}

func auctionOf(t contracts.Task) string {
	switch a := t.Auction; {
	case a == nil || a.Round == 0:
		return ""
	case a.Award != nil:
		return fmt.Sprintf("won by %s at a cost of %s, in round %d", strings.Join(strings.Fields(a.Award.Account+" "+a.Award.Worker), " "), a.Award.Cost, a.Round)
	default:
		return fmt.Sprintf("round %d, bids: %d", a.Round, a.Bids)
	}
}
