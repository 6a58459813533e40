package chart

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
)

const (
	// exactPlaces is the most decimals that are shown in full.
	exactPlaces = 4
	// A rounded column has at least roundedPlaces, and each of its values roundedDigits.
	roundedPlaces = 2
	roundedDigits = 2
)

var (
	decimal    = regexp.MustCompile(`^-?([0-9]+)(?:\.([0-9]+))?$`)
	arithmetic = []contracts.Operator{contracts.OpAdd, contracts.OpSubtract, contracts.OpMultiply, contracts.OpDivide, contracts.OpPercent, contracts.OpAbs}
)

// Figures writes a column of amounts for reading: with commas, and with the same
// decimals in each row. A quotient has dozens, and is rounded. An unknown value
// is empty. The result is nil for any other column, such as one of years or ids.
func Figures(answer contracts.QueryAnswer, column int) []string {
	plan := answer.Plan
	if plan == nil || column >= len(plan.Select) {
		return nil
	}
	if value := plan.Select[column].Value; !slices.Contains(arithmetic, value.Op) && !amounts(value) {
		return nil
	}
	written, needed := 0, roundedPlaces
	for _, row := range answer.Rows {
		if column >= len(row) {
			return nil
		}
		parts := decimal.FindStringSubmatch(string(row[column]))
		if parts == nil && string(row[column]) != "null" {
			return nil
		}
		if parts != nil {
			digits := strings.TrimLeft(parts[1]+parts[2], "0")
			written, needed = max(written, len(parts[2])), max(needed, len(parts[2])-len(digits)+roundedDigits)
		}
	}
	places := written
	if written > exactPlaces {
		places = min(written, needed)
	}
	figures := make([]string, len(answer.Rows))
	for i, row := range answer.Rows {
		if value, ok := new(big.Rat).SetString(string(row[column])); ok {
			figures[i] = grouped(value.FloatString(places))
		}
	}
	return figures
}

// amounts leaves out the lowest and the highest of something, which may be a year or an id.
func amounts(value contracts.Expression) bool {
	return aggregates(value) && value.Op != contracts.OpMin && value.Op != contracts.OpMax
}

func grouped(number string) string {
	point := strings.IndexByte(number+".", '.')
	for at := point - 3; at > 0 && number[at-1] != '-'; at -= 3 {
		number = number[:at] + "," + number[at:]
	}
	return number
}
