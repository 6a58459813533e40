package settings

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
)

// Duration is a flag that is written as durations are in the API.
type Duration time.Duration

// Set reads "500ms", "2d" or a number of seconds.
func (d *Duration) Set(text string) error {
	parsed, err := contracts.ParseDuration(text)
	*d = Duration(parsed)
	return err
}

func (d *Duration) String() string {
	if *d == 0 {
		return "0" // which the help leaves out
	}
	return contracts.Duration(*d).String()
}

// Type names the value in the help.
func (*Duration) Type() string { return "duration" }

// List is a flag that may be repeated, or hold several values between commas.
// It does not read them as CSV, as pflag's does, so a quote is a quote.
type List []string

// Set adds values.
func (l *List) Set(text string) error {
	for value := range strings.SplitSeq(text, ",") {
		if value = strings.TrimSpace(value); value != "" {
			*l = append(*l, value)
		}
	}
	return nil
}

func (l *List) String() string { return strings.Join(*l, ",") }

// Type names the value in the help.
func (*List) Type() string { return "list" }

// Append is part of pflag.SliceValue.
func (l *List) Append(text string) error { return l.Set(text) }

// Replace is part of pflag.SliceValue.
func (l *List) Replace(values []string) error {
	*l = values
	return nil
}

// GetSlice is part of pflag.SliceValue.
func (l *List) GetSlice() []string { return *l }

// Choice is a flag with a few possible values.
type Choice struct {
	Value string
	Of    []string
}

// Set refuses any other value.
func (c *Choice) Set(text string) error {
	if text = strings.ToLower(text); !slices.Contains(c.Of, text) {
		return errors.New("use one of " + strings.Join(c.Of, ", "))
	}
	c.Value = text
	return nil
}

func (c *Choice) String() string { return c.Value }

// Type lists the values in the help.
func (c *Choice) Type() string { return strings.Join(c.Of, "|") }
