package schemas

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Bounds on the parts of a refusal.
const (
	maxText  = 300
	maxName  = 60
	maxNames = 8
)

// untold stands for a fault beside one that is told.
var untold = &jsonschema.ValidationError{}

// broken is a rule, and how a value breaks it.
type broken struct{ rule, text string }

func (b broken) Error() string { return b.text }

// mostTelling gives the one fault of a tree that a person should hear of first.
// It has at most one cause, so that the rest of the tree can go.
func mostTelling(fault *jsonschema.ValidationError) *jsonschema.ValidationError {
	var best *jsonschema.ValidationError
	alternatives := false
	switch fault.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf:
		alternatives = true
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
	default:
		if len(fault.Causes) == 0 {
			return fault
		}
		// The library leaves the location of a fault in a name to be overwritten.
		return &jsonschema.ValidationError{SchemaURL: fault.SchemaURL, InstanceLocation: slices.Clone(fault.InstanceLocation), ErrorKind: fault.ErrorKind}
	}
	for _, cause := range fault.Causes {
		if cause = mostTelling(cause); cause.ErrorKind != nil && (best == nil || tellsMore(cause, best, alternatives)) {
			best = cause
		}
	}
	switch {
	case best != nil && (!alternatives || len(best.InstanceLocation) > len(fault.InstanceLocation)):
		return best
	case best != nil:
		fault.Causes = []*jsonschema.ValidationError{best}
	default:
		fault.Causes = nil
	}
	return fault
}

// tellsMore prefers the alternative that got furthest, and else the first place.
func tellsMore(a, b *jsonschema.ValidationError, alternatives bool) bool {
	if alternatives {
		return len(a.InstanceLocation) > len(b.InstanceLocation)
	}
	return slices.Compare(a.InstanceLocation, b.InstanceLocation) < 0
}

func describe(fault *jsonschema.ValidationError) broken {
	switch k := fault.ErrorKind.(type) {
	case nil, *kind.FalseSchema:
		return broken{"false", "no value is allowed here"}
	case *kind.Not:
		return broken{"not", "the value fits what it must not"}
	case *kind.Format:
		if own, ok := k.Err.(broken); ok { //nolint:errorlint // a toll returns it as it is
			return own
		}
		return broken{"format", clip(fmt.Sprintf("the value is no %s: %v", k.Want, k.Err), maxText)}
	case *kind.Minimum:
		return bound("minimum", "at least", k.Want)
	case *kind.Maximum:
		return bound("maximum", "at most", k.Want)
	case *kind.ExclusiveMinimum:
		return bound("exclusiveMinimum", "above", k.Want)
	case *kind.ExclusiveMaximum:
		return bound("exclusiveMaximum", "below", k.Want)
	case *kind.MultipleOf:
		return bound("multipleOf", "a multiple of", k.Want)
	case *kind.Pattern:
		return broken{"pattern", "the text must match " + someOf([]string{k.Want})}
	case *kind.Required:
		return broken{"required", "the object lacks " + someOf(k.Missing)}
	case *kind.AdditionalProperties:
		return broken{"additionalProperties", "the object may not have " + someOf(slices.Sorted(slices.Values(k.Properties)))}
	case *kind.PropertyNames:
		return broken{"propertyNames", "the object may not have " + someOf([]string{k.Property})}
	}
	b := broken{"schema", clip(fault.ErrorKind.LocalizedString(message.NewPrinter(language.English)), maxText)}
	if path := fault.ErrorKind.KeywordPath(); len(path) > 0 {
		b.rule = path[0]
	}
	if len(fault.Causes) > 0 {
		first := describe(fault.Causes[0])
		b.text = clip(fmt.Sprintf("the value fits no alternative, and the first fails by %s: %s", first.rule, first.text), maxText)
	}
	return b
}

// bound gives the limit exactly, where the library would round it.
func bound(rule, relation string, limit *big.Rat) broken {
	decimals, _ := limit.FloatPrec() // it was written as a decimal
	return broken{rule, "the number must be " + relation + " " + clip(limit.FloatString(decimals), maxName)}
}

// someOf shows the first few values as JSON.
func someOf[T any](values []T) string {
	var shown []string
	for _, v := range values[:min(len(values), maxNames)] {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(v) // it came from JSON
		shown = append(shown, clip(strings.TrimSpace(text.String()), max(maxName, maxText/len(values))))
	}
	if more := len(values) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shown, ", ")
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// pointerTo writes a path as a JSON Pointer.
func pointerTo(path []string) string {
	var pointer strings.Builder
	for _, step := range path {
		pointer.WriteString("/" + pointerEscapes.Replace(step))
	}
	return pointer.String()
}

func place(pointer string) string {
	if pointer == "" {
		return "at the top level"
	}
	return fmt.Sprintf("at %q", clip(pointer, maxText))
}

// clip keeps both ends of a long text.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most/2]+"..."+text[len(text)-most/2:], "")
}
