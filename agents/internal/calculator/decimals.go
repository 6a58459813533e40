package calculator

import (
	"math"

	"github.com/cockroachdb/apd/v3"

	"github.com/moot/moot/agents/internal/sheet"
)

// Precision is how many significant digits a quotient keeps, rounded half to
// even. All other arithmetic is exact.
const Precision = 34

// maxDigits bounds an operand, since exact products grow without end.
const maxDigits = 1000

var (
	exact    = apd.BaseContext
	rounding = apd.Context{Precision: Precision, Rounding: apd.RoundHalfEven, MaxExponent: apd.MaxExponent, MinExponent: apd.MinExponent, Traps: apd.DefaultTraps}
)

type arithmetic func(result, a, b *apd.Decimal) (apd.Condition, error)

func (f arithmetic) into(result, a, b *apd.Decimal) {
	wieldy := func(d *apd.Decimal) bool {
		return max(d.Exponent, -d.Exponent) <= maxDigits && d.Coeff.BitLen() <= maxDigits*10/3
	}
	if !wieldy(a) || !wieldy(b) {
		refuse("a number in the calculation has more than %d digits", maxDigits)
	}
	if _, err := f(result, a, b); err != nil {
		refuse("a number is out of range: %v", err)
	}
}

func (f arithmetic) of(a, b scalar) scalar {
	result := new(apd.Decimal)
	f.into(result, a.number, b.number)
	return scalar{kind: Number, number: result}
}

func add(a, b scalar) scalar      { return arithmetic(exact.Add).of(a, b) }
func subtract(a, b scalar) scalar { return arithmetic(exact.Sub).of(a, b) }
func multiply(a, b scalar) scalar { return arithmetic(exact.Mul).of(a, b) }

func divide(a, b scalar) scalar {
	if b.number.IsZero() {
		return scalar{}
	}
	quotient := arithmetic(rounding.Quo).of(a, b)
	quotient.number.Reduce(quotient.number)
	return quotient
}

func abs(a scalar) scalar {
	return scalar{kind: Number, number: new(apd.Decimal).Abs(a.number)}
}

func floor(a scalar) scalar {
	return arithmetic(func(result, a, _ *apd.Decimal) (apd.Condition, error) { return exact.Floor(result, a) }).of(a, a)
}

// small leaves room to add two, and to mark an unknown value.
const small = math.MaxInt64 / 4

func coefficient(d *apd.Decimal) (n int64, fits bool) {
	if !d.Coeff.IsInt64() {
		return 0, false
	}
	if n = d.Coeff.Int64(); n > small {
		return 0, false
	} else if d.Negative {
		n = -n
	}
	return n, true
}

// scaled gives a dictionary's numbers as multiples of one power of ten, or nil if they do not fit.
func (v vector) scaled() (multiples []int64, exponent int32) {
	for code, cell := range v.cells {
		if cell == sheet.Typed {
			exponent = min(exponent, v.numbers[code].Exponent)
		}
	}
	multiples = make([]int64, len(v.cells))
	for code, cell := range v.cells {
		if cell != sheet.Typed {
			continue
		}
		n, fits := coefficient(&v.numbers[code])
		for e := v.numbers[code].Exponent; fits && n != 0 && e > exponent; e-- {
			n, fits = n*10, max(n, -n) <= small/10
		}
		if !fits {
			return nil, 0
		}
		multiples[code] = n
	}
	return multiples, exponent
}
