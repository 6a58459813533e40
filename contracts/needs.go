package contracts

import (
	"maps"
	"slices"
	"strings"
)

// Limits on what tasks may need.
const (
	// MaxListedUnits is the most units of one resource whose numbers a task shows.
	MaxListedUnits = 256
	// MaxDistinctNeeds is how many different needs the unfinished tasks of one type may have.
	MaxDistinctNeeds = 1000

	maxNeeded = 16 // labels, and resources
)

// Needs restricts a task to workers on some members.
type Needs struct {
	Labels    map[string]string `json:"labels,omitzero" help:"Labels that the member must have, with these values."`
	Resources map[string]int    `json:"resources,omitzero" help:"How many units of each resource are reserved on the member while the task is claimed."`
}

// ResourceVariable is a resource's name as it stands in the names of environment
// variables: in capitals, with _ for all but ASCII letters and digits.
func ResourceVariable(resource string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= 'a' && r <= 'z':
			return r - 'a' + 'A'
		case r >= 'A' && r <= 'Z', r >= '0' && r <= '9':
			return r
		}
		return '_'
	}, resource)
}

// checkNeeds also drops what asks for nothing, so that equal needs look equal.
func checkNeeds(needs **Needs) error {
	n := *needs
	if n == nil {
		return nil
	}
	if len(n.Labels) > maxNeeded || len(n.Resources) > maxNeeded {
		return ErrInvalid.Errorf("needs has %d labels and %d resources: give at most %d of each", len(n.Labels), len(n.Resources), maxNeeded)
	}
	for _, name := range slices.Sorted(maps.Keys(n.Labels)) {
		if err := CheckName("a name in needs.labels", name); err != nil {
			return err
		}
		if err := optionalName("the value of the label "+quote(name), n.Labels[name]); err != nil {
			return err
		}
	}
	maps.DeleteFunc(n.Resources, func(_ string, units int) bool { return units == 0 })
	variables := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(n.Resources)) {
		if err := CheckName("a name in needs.resources", name); err != nil {
			return err
		}
		if units := n.Resources[name]; units < 0 || int64(units) > MaxFence {
			return ErrInvalid.Errorf("needs.resources asks for %d of %s: give a whole number from 0 to 2^53-1", units, quote(name))
		}
		variable := ResourceVariable(name)
		if other, taken := variables[variable]; taken {
			return ErrInvalid.Errorf("the resources %s and %s would share the variable MOOT_RESOURCE_%s: rename one", quote(other), quote(name), variable)
		}
		variables[variable] = name
	}
	if len(n.Labels)+len(n.Resources) == 0 {
		*needs = nil
	}
	return nil
}
