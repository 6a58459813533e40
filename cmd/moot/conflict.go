package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

func (a *app) conflict() *cobra.Command {
	return group("conflict", "See and settle disagreements about knowledge", "moot conflict list --status open\nmoot conflict resolve 1-9f86d081 --pick eu-west",
		operation(a, contracts.ConflictList, verb{"list", "", "moot conflict list --status open"},
			table(a, "ID KEY STATUS SIDES RULE REASON", func(c contracts.Conflict) []string {
				return []string{c.ID, c.Key, string(c.Status), count(len(c.Sides)), string(c.Rule), screen.Shorten(c.Reason)}
			})),
		operation(a, contracts.ConflictGet, verb{"get ID", "id", "moot conflict get 1-9f86d081 --wait 5m"}, a.showConflict),
		operationWithText(a, contracts.ConflictResolve, verb{"resolve ID", "id", `
moot conflict resolve 1-9f86d081 --pick eu-west --reason "I asked the database"
moot conflict resolve 1-9f86d081 --pick eu-west --vote '{"rule":"supermajority"}'`}, "pick", a.showConflict),
	)
}

func (a *app) showConflict(out contracts.OneConflict) {
	c := out.Conflict
	var resolved, vote, superseded string
	if c.ResolvedBy != "" {
		resolved = moment(c.ResolvedAt) + " by " + c.ResolvedBy
	}
	if v := c.Vote; v != nil {
		vote = strings.TrimSpace(fmt.Sprintf("proposal %s for side %.12s: %s %s", v.ProposalID, v.ValueHash, v.Outcome, v.Reason))
	}
	if c.Superseded {
		superseded = fmt.Sprintf("the item is now at version %d", out.Item.Version)
	}
	a.screen.Fields(
		"id", c.ID, "key", c.Key, "status", string(c.Status), "rule", string(c.Rule), "reason", c.Reason, "vote", vote,
		"opened", moment(c.OpenedAt), "resolved", resolved, "superseded", superseded,
	)
	a.showSides(c)
}

func (a *app) showSides(c contracts.Conflict) {
	rows := [][]string{strings.Fields("SIDE STANDING TIER SUPPORTERS EVIDENCE VALUE")}
	for i, s := range c.Sides {
		standing := "lost"
		switch {
		case s.ValueHash == c.Winner:
			standing = "won"
		case s.Overruled:
			standing = "overruled"
		case c.Status == contracts.ConflictOpen && i == 0:
			standing = "shown"
		case c.Status == contracts.ConflictOpen:
			standing = "rival"
		}
		rows = append(rows, []string{
			fmt.Sprintf("%.12s", s.ValueHash), standing, string(s.Tier), screen.Shorten(strings.Join(s.Supporters, ",")), count(len(s.Evidence)), screen.Shorten(string(s.Value)),
		})
	}
	a.screen.Line("")
	a.screen.Table(rows)
}
