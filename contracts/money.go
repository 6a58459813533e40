package contracts

import (
	"fmt"
	"math/big"
	"strings"
)

const million = 1_000_000

// Millionths gives an amount of money as a whole number, if it has at most six
// decimal places and fits.
func (c Cost) Millionths() (n int64, ok bool) {
	var amount big.Rat
	if c.Check() != nil {
		return 0, false
	}
	amount.SetString(string(c))
	amount.Mul(&amount, big.NewRat(million, 1))
	return amount.Num().Int64(), amount.IsInt() && amount.Num().IsInt64()
}

// CostOf is the reverse of [Cost.Millionths], for an amount that is not negative.
func CostOf(millionths int64) Cost {
	text := fmt.Sprintf("%d.%06d", millionths/million, millionths%million)
	return Cost(strings.TrimSuffix(strings.TrimRight(text, "0"), "."))
}

func checkMoney(field string, amount Cost, most int64) error {
	if amount == "" {
		return ErrInvalid.Errorf("%s is missing: give an amount, such as 20 or 0.25", field)
	}
	if n, ok := amount.Millionths(); !ok || n < 0 || n > most*million {
		return ErrInvalid.Errorf("%s is %s: give 0 to %d, with no currency sign and at most six decimal places", field, quote(string(amount)), most)
	}
	return nil
}
