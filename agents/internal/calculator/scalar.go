package calculator

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"
)

// scalar is one value in a calculation. An odd cell is a Text.
type scalar struct {
	kind   Kind
	text   string       // as written, if it was
	number *apd.Decimal // shared, so never changed
	time   int64        // of a date; 1 for yes
}

func integer(n int64) scalar { return scalar{kind: Number, number: apd.New(n, 0)} }

func (s scalar) value() Value {
	v := Value{Kind: s.kind, Text: s.text, Written: s.text}
	switch s.kind {
	case Number:
		v.Text = decimalText(s.number)
	case Date:
		v.Text = dateText(s.time)
	case YesNo:
		v.Text = strconv.FormatBool(s.time == 1)
	}
	return v
}

// written is the value as a text.
func (s scalar) written() string {
	if s.text != "" {
		return s.text
	}
	return s.value().Text
}

var plainDecimal = regexp.MustCompile(`^[-+]?(\d{1,100}(\.\d{1,100})?|\.\d{1,100})$`)

// as reads a text as a number or a date, if it is written as a constant would be.
func (s scalar) as(kind Kind) scalar {
	switch {
	case s.kind != Text:
	case kind == Number && plainDecimal.MatchString(s.text):
		if number, _, err := apd.NewFromString(s.text); err == nil {
			return scalar{kind: Number, number: number}
		}
	case kind == Date:
		for _, layout := range []string{time.DateOnly, dateAndTime, time.DateTime} {
			if t, err := time.Parse(layout, s.text); err == nil {
				return scalar{kind: Date, time: t.Unix()}
			}
		}
	}
	return s
}

// compare orders two known values of one kind.
func (s scalar) compare(o scalar) int {
	switch s.kind {
	case Number:
		return s.number.Cmp(o.number)
	case Text:
		return strings.Compare(s.text, o.text)
	default:
		return cmp.Compare(s.time, o.time)
	}
}

// identity is the same for equal values, such as 1 and 1.0.
type identity struct {
	text     string
	n        int64
	exponent int32
	kind     byte
}

func (s scalar) identity() identity {
	switch s.kind {
	case Unknown:
		return identity{}
	case Text:
		return identity{kind: 't', text: s.text}
	case Number:
		if s.number.IsZero() {
			return identity{kind: 'n'}
		}
		var reduced apd.Decimal
		reduced.Reduce(s.number)
		if n, fits := coefficient(&reduced); fits {
			return identity{kind: 'n', n: n, exponent: reduced.Exponent}
		}
		return identity{kind: 'n', text: reduced.String()}
	default:
		return identity{kind: 'd', n: s.time}
	}
}

// index finds the values that equal one of another column. A text equals a
// number or a date if it has that value, or is written as that cell is.
type index struct {
	kind    Kind // that of the side which is not text
	mixed   bool
	byValue map[identity]uint32
	byText  map[string]uint32
}

func newIndex(members, probes Kind) *index {
	x := &index{kind: members, mixed: members != probes, byValue: map[identity]uint32{}, byText: map[string]uint32{}}
	if members == Text {
		x.kind = probes
	}
	return x
}

func (x *index) identity(s scalar) identity {
	if x.mixed {
		s = s.as(x.kind)
	}
	return s.identity()
}

// add reports whether the value is new.
func (x *index) add(s scalar, id uint32) bool {
	before := len(x.byValue)
	x.byValue[x.identity(s)] = id
	if x.mixed && s.text != "" {
		x.byText[s.text] = id
	}
	return len(x.byValue) > before
}

func (x *index) find(s scalar) (id uint32, found bool) {
	if id, found = x.byValue[x.identity(s)]; !found && x.mixed {
		id, found = x.byText[s.text]
	}
	return id, found
}
