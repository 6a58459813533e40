package contracts

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// CheckName reports whether name can name a request type, a lock, a key or the
// like: 1 to [MaxNameBytes] bytes of UTF-8 with no control character. The error
// calls it field.
func CheckName(field, name string) error {
	switch {
	case name == "":
		return ErrInvalid.Errorf("%s is missing: give one", field)
	case len(name) > MaxNameBytes:
		return ErrInvalid.Errorf("%s has %d bytes: shorten it to %d", field, len(name), MaxNameBytes)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return ErrInvalid.Errorf("%s %s has a control character or is not UTF-8: use printable text", field, quote(name))
	}
	return nil
}

func optionalName(field, name string) error {
	if name == "" {
		return nil
	}
	return CheckName(field, name)
}

// checkHandle is for names of accounts and domains, which stand in paths and
// command lines unquoted.
func checkHandle(field, name string) error {
	if err := CheckName(field, name); err != nil {
		return err
	}
	for i, r := range name {
		plain := unicode.IsLetter(r) || unicode.IsDigit(r)
		if !plain && (i == 0 || !strings.ContainsRune("._-@", r)) {
			return ErrInvalid.Errorf("%s %s has %q: use letters and digits, and after the first also . _ - @", field, quote(name), r)
		}
	}
	return nil
}

// checkNames also drops repeats, and keeps the order.
func checkNames(field string, names *[]string, most int) error {
	if len(*names) > most {
		return ErrInvalid.Errorf("%s has %d names: give at most %d", field, len(*names), most)
	}
	kept := (*names)[:0]
	for _, name := range *names {
		if err := CheckName("a name in "+field, name); err != nil {
			return err
		}
		if !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	*names = kept
	return nil
}

func checkText(field, text string) error {
	if len(text) > maxTextBytes {
		return ErrTooLarge.Errorf("%s has %d bytes: shorten it to %d", field, len(text), maxTextBytes)
	}
	return nil
}

func checkChoice[T ~string](field string, value T, choices ...T) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return ErrInvalid.Errorf("%s is %s: use one of %q", field, quote(string(value)), choices)
}

// checkCount gives zero its default, and bounds the rest.
// splitAtCommas is for a list whose items have none, as a query gives it in one value.
func splitAtCommas(lists []string) (items []string) {
	for _, list := range lists {
		for item := range strings.SplitSeq(list, ",") {
			// Beyond any limit on a list, and short of what 1 MiB of commas would take.
			if items = append(items, strings.TrimSpace(item)); len(items) > MaxPageItems {
				return items
			}
		}
	}
	return items
}

func checkCount(field string, n *int, fallback, most int) error {
	if *n = cmp.Or(*n, fallback); *n < 1 || *n > most {
		return ErrInvalid.Errorf("%s is %d: give 1 to %d", field, *n, most)
	}
	return nil
}

func checkLease(field string, lease *Duration) error {
	*lease = cmp.Or(*lease, Duration(DefaultLease))
	if d := time.Duration(*lease); d < MinLease || d > MaxLease {
		return ErrInvalid.Errorf("%s is %v: give 1s to 1h, and renew it for longer work", field, *lease)
	}
	return nil
}

func checkWait(field string, wait Duration) error {
	if time.Duration(wait) > MaxWait {
		return ErrInvalid.Errorf("%s is %v: give at most 5m, and call again to wait longer", field, wait)
	}
	return nil
}

func checkFence(fence uint64) error {
	if fence == 0 || fence > MaxFence {
		return ErrInvalid.Errorf("fence is missing or out of range: give the one that came with the task or the lock")
	}
	return nil
}

func checkPage(after string, limit *int) error {
	return cmp.Or(checkText("after", after), checkCount("limit", limit, DefaultPageItems, MaxPageItems))
}

// checkPayload bounds a value that is known to be valid JSON, and drops the
// space between its tokens. Numbers, escapes and the order of keys stay.
func checkPayload(field string, payload *json.RawMessage) error {
	depth, spaced := measure(*payload)
	if depth > MaxNesting {
		return ErrInvalid.Errorf("%s is nested %d levels deep: flatten it to %d", field, depth, MaxNesting)
	}
	if spaced {
		if err := (*jsontext.Value)(payload).Compact(); err != nil {
			return explain(err)
		}
	}
	if len(*payload) > MaxPayloadBytes {
		return ErrTooLarge.Errorf("%s has %d bytes, and may have %d: store large data elsewhere and pass a reference", field, len(*payload), MaxPayloadBytes)
	}
	return nil
}

func measure(value []byte) (deepest int, spaced bool) {
	depth := 0
	for i := 0; i < len(value); i++ {
		switch value[i] {
		case '"':
			for i++; i < len(value) && value[i] != '"'; i++ {
				if value[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			depth--
		case ' ', '\t', '\r', '\n':
			spaced = true
		}
	}
	return deepest, spaced
}

// quote shows a caller's text in a message: escaped, and cut if it is long.
func quote(text string) string {
	if len(text) > MaxNameBytes {
		return strconv.Quote(text[:MaxNameBytes]) + "..."
	}
	return strconv.Quote(text)
}
