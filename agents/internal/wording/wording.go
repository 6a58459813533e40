// Package wording puts plans and results into words, and checks such words.
package wording

import (
	"errors"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/contracts"
)

// Steps gives a checked plan as short sentences.
func Steps(plan *contracts.QueryPlan) []string { return nil }

// Sentence words the result of a plan.
func Sentence(plan *contracts.QueryPlan, result *calculator.Result) string { return "" }

// Guard says why a sentence is not borne out by a result.
func Guard(sentence string, plan *contracts.QueryPlan, result *calculator.Result) error {
	return errors.ErrUnsupported
}
