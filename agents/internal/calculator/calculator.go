// Package calculator checks plans and runs them on tables.
package calculator

import (
	"context"
	"errors"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

type trail struct{}

// Check says what is wrong with a plan, in an error with the code invalid.
func Check(catalog *sheet.Catalog, plan *contracts.QueryPlan) error { return errors.ErrUnsupported }

// Run checks a plan and calculates its result.
func Run(ctx context.Context, catalog *sheet.Catalog, plan *contracts.QueryPlan) (*Result, error) {
	return nil, errors.ErrUnsupported
}

// RowSources gives the rows on which one of the result's Rows rests.
func (r *Result) RowSources(row int) []Source { return nil }
