package contracts

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// Duration is a length of time. In JSON it is "500ms", "5m", "2d", "1d12h" or
// a number of seconds.
type Duration time.Duration

// ParseDuration reads a duration as JSON has it, without the quotes. It is
// never negative, and at most 100 years.
func ParseDuration(text string) (Duration, error) {
	d, ok := parseSpan(text)
	if !ok || d < 0 || d > maxSpan {
		return 0, fmt.Errorf(`%s is not a duration from 0 to 100 years: write "500ms", "5m", "2d" or a number of seconds`, quote(text))
	}
	return Duration(d), nil
}

func parseSpan(text string) (time.Duration, bool) {
	days, rest, hasDays := strings.Cut(text, "d")
	if !hasDays {
		if d, err := time.ParseDuration(text); err == nil {
			return d, true
		}
		return scale(text, time.Second)
	}
	whole, ok := scale(days, day)
	if !ok || rest == "" {
		return whole, ok
	}
	part, err := time.ParseDuration(rest)
	return whole + part, err == nil && part >= 0 && part <= maxSpan
}

func scale(number string, unit time.Duration) (time.Duration, bool) {
	n, err := strconv.ParseFloat(number, 64)
	if n *= float64(unit); err != nil || !(n >= 0 && n <= float64(maxSpan)) {
		return 0, false
	}
	return time.Duration(math.Round(n)), true
}

// String writes the duration in its shortest usual form: "5m", not "5m0s".
func (d Duration) String() string {
	span := time.Duration(d)
	if span > 0 && span%day == 0 {
		return strconv.FormatInt(int64(span/day), 10) + "d"
	}
	text := span.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// MarshalJSON writes the duration as a string.
func (d Duration) MarshalJSON() ([]byte, error) { return []byte(`"` + d.String() + `"`), nil }

// UnmarshalJSON reads a string or a number of seconds.
func (d *Duration) UnmarshalJSON(data []byte) (err error) {
	if string(data) != "null" {
		*d, err = ParseDuration(unquote(data))
	}
	return err
}

// When is a moment: a time, or a duration from when the call is applied. In
// JSON it is an RFC 3339 time or a [Duration]. The zero value is no moment.
type When struct {
	At time.Time `json:"at"`
	In Duration  `json:"in"`
}

// ParseWhen reads a moment as JSON has it, without the quotes.
func ParseWhen(text string) (When, error) {
	if at, err := time.Parse(time.RFC3339, text); err == nil && at.Unix() > 0 && at.UTC().Year() <= 9999 {
		return When{At: at.UTC()}, nil
	}
	in, err := ParseDuration(text)
	if err != nil {
		return When{}, fmt.Errorf(`%s is neither a time after 1970 nor a duration: write "2030-01-31T09:00:00Z" or "5m"`, quote(text))
	}
	// A duration of zero is now, which is not the same as no moment.
	return When{In: max(in, 1)}, nil
}

// IsZero reports that no moment is given.
func (w When) IsZero() bool { return w.At.IsZero() && w.In == 0 }

// From gives the moment as a time, or the zero time if there is none.
func (w When) From(now time.Time) time.Time {
	if w.At.IsZero() && w.In != 0 {
		return now.Add(time.Duration(w.In))
	}
	return w.At
}

// MarshalJSON writes the time if there is one, and else the duration.
func (w When) MarshalJSON() ([]byte, error) {
	switch {
	case w.IsZero():
		return []byte("null"), nil
	case w.At.IsZero():
		return w.In.MarshalJSON()
	default:
		return w.At.UTC().MarshalJSON()
	}
}

// UnmarshalJSON reads a time or a duration.
func (w *When) UnmarshalJSON(data []byte) (err error) {
	if string(data) != "null" {
		*w, err = ParseWhen(unquote(data))
	}
	return err
}

// unquote gives the text of a JSON string, and any other value as written.
func unquote(data []byte) string {
	text := string(data)
	if len(text) < 2 || text[0] != '"' {
		return text
	}
	var unescaped string
	if strings.Contains(text, `\`) && json.Unmarshal(data, &unescaped) == nil {
		return unescaped
	}
	return text[1 : len(text)-1]
}
