package sheet

import (
	"regexp"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// A number counts if a space, a bracket, a unit or a mark follows it, and not if it is part of a score, a date or a code.
var leadingNumber = regexp.MustCompile(`^[$€£]?(-?(?:\d{1,3}(?:,\d{3}){1,6}|\d{1,18})(?:\.\d{1,18})?)(?:st|nd|rd|th|k?m|k?g|%|\.)?(?:$|[(\[*†]|\s+(?:$|[^\d\s:–-]))`)

// scaled finds the words after which the number in front is not the value.
var scaled = regexp.MustCompile(`(?i)\b(thousand|million|billion|bn|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|january|february|march|april|june|july|august|september|october|november|december)\b`)

var plainSigns = strings.NewReplacer("−", "-", "\u00a0", " ")

// LeadingNumber gives the number that a text starts with, as in "7th" and "12.5 km (7.8 mi)".
func LeadingNumber(text string) (*apd.Decimal, bool) {
	if text == "" || text[0] >= 'A' && text[0] <= 'z' {
		return nil, false
	}
	m := leadingNumber.FindStringSubmatch(plainSigns.Replace(text))
	if m == nil || scaled.MatchString(text) {
		return nil, false
	}
	n, _, err := apd.NewFromString(strings.ReplaceAll(m[1], ",", ""))
	return n, err == nil
}
