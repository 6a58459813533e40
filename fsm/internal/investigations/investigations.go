// Package investigations shows A5's runs, and takes people's reviews of them.
//
// That a concept resolves an investigation is never stored. It is worked out on
// each read, so it holds at once however the term got its meaning, and ends when
// that meaning is rejected or switched off.
//
// The package makes no compatibility promise.
package investigations

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/knowledge"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/runs"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
)

const agent = contracts.AgentInvestigator

type investigation = contracts.Run[contracts.Investigation]

// Register adds the area's operations.
func Register(r *ops.Registry, submitter tasks.Submitter) {
	ops.Read(r, contracts.InvestigationGet, get)
	ops.Read(r, contracts.InvestigationList, list)
	ops.Write(r, contracts.InvestigationReview, reviewer(submitter).review, showReviewed)
	ops.Linger(r, contracts.InvestigationReview, func(tx *store.Tx, done *receipt) []store.WaitKey { return tasks.UntilResult(tx, done.task) })
}

func get(tx *store.Tx, c *ops.Call, in *contracts.GetRun) (*contracts.OneInvestigation, error) {
	run, err := runs.Get[contracts.Investigation](tx, c, agent, in)
	if err != nil {
		return nil, err
	}
	settle(&run, meaningsOf(tx, c))
	return &contracts.OneInvestigation{Investigation: run}, nil
}

func list(tx *store.Tx, c *ops.Call, in *contracts.ListRuns) (*contracts.Page[investigation], error) {
	page, err := runs.List[contracts.Investigation](tx, c, agent, in)
	if err != nil {
		return nil, err
	}
	known := meaningsOf(tx, c)
	for i := range page.Items {
		settle(&page.Items[i], known)
	}
	return page, nil
}

// meaning is a concept that is switched on, at a usable tier.
type meaning struct {
	contracts.KnowledgeTier
	changed time.Time
}

// meanings gives them by each of their names, folded.
type meanings func() map[string][]meaning

func meaningsOf(tx *store.Tx, c *ops.Call) meanings {
	return sync.OnceValue(func() map[string][]meaning {
		byName, left := map[string][]meaning{}, contracts.MaxConcepts
		for item := range knowledge.Usable(tx, c, contracts.MeaningPrefix) {
			var concept contracts.Concept
			if json.Unmarshal(item.Value, &concept) == nil && !concept.Off {
				m := meaning{contracts.KnowledgeTier{Key: item.Key, Version: item.Version, Tier: item.Tier, Usable: true, Disputed: item.Disputed}, item.UpdatedAt}
				for _, name := range concept.Names() {
					byName[fold(name)] = append(byName[fold(name)], m)
				}
			}
			if left--; left == 0 {
				break
			}
		}
		return byName
	})
}

// fold lets "Net_Revenues" and "net revenue" be one name.
func fold(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == ' ' || r == '_' || r == '-' })
	return strings.TrimSuffix(strings.Join(words, " "), "s")
}

// settle gives an investigation its status. A meaning that the term had all along resolves nothing.
func settle(run *investigation, known meanings) {
	report := &run.Report
	resolve := func(name string, since time.Time) {
		if name == "" {
			return
		}
		all := known()[fold(name)]
		if i := slices.IndexFunc(all, func(m meaning) bool { return !m.changed.Before(since) }); i >= 0 {
			report.Status, report.ResolvedBy = contracts.InvestigationResolved, &all[i].KnowledgeTier
		}
	}
	if review := report.Review; review != nil && report.Status == contracts.InvestigationWaiting {
		if review.Dismissed {
			report.Status = contracts.InvestigationDismissed
		}
		resolve(review.Name, review.At)
	}
	if report.Unknown {
		resolve(report.Term, time.Time{})
	} else {
		resolve(report.Term, run.FinishedAt)
	}
}
