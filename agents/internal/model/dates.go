package model

import (
	"math/big"
	"slices"
	"strconv"
	"time"
)

// useDate reports whether a moment is a bound of a year, quarter, month or day
// that the question names, and marks the words that name it.
func (q *question) useDate(at time.Time) (found bool) {
	if clock := at.Format(time.TimeOnly); clock != "00:00:00" && clock != "23:59:59" {
		for i, part := range []int{at.Hour(), at.Minute(), at.Second()} {
			if !use(q.withInt(part)) && (i == 0 || part != 0) {
				return false
			}
		}
	}
	// A period can be bounded by its own first and last day, or by the days beside them.
	for _, day := range []time.Time{at, at.AddDate(0, 0, -1), at.AddDate(0, 0, 1)} {
		year := q.withInt(day.Year())
		if year == nil {
			continue
		}
		first := day.Day() == 1 && !day.Before(at)
		last := day.AddDate(0, 0, 1).Day() == 1 && !day.After(at)
		month := int(day.Month())
		named := slices.DeleteFunc(slices.Clone(q.words), func(w *word) bool { return w.month != month })
		for _, period := range []struct {
			bounded bool
			words   []*word
		}{
			{len(named) > 0 && q.withInt(day.Day()) != nil, slices.Concat(named, q.withInt(day.Day()))},
			{len(named) > 0 && (first || last), named},
			{first && month%3 == 1 || last && month%3 == 0, q.quarter((month + 2) / 3)},
			{first && month == 1 || last && month == 12, year},
		} {
			if period.bounded && use(period.words) {
				found = use(year)
			}
		}
	}
	return found
}

func (q *question) withInt(n int) []*word { return q.withNumber(big.NewRat(int64(n), 1)) }

// quarter finds "Q2", "quarter 2", "second quarter" and "2nd quarter".
func (q *question) quarter(n int) []*word {
	digit := strconv.Itoa(n)
	return slices.Concat(q.find("q"+digit), q.find("quarter "+digit), q.find(ordinals[n-1]+" quarter"),
		q.find(digit+ordinals[n-1][len(ordinals[n-1])-2:]+" quarter"))
}
