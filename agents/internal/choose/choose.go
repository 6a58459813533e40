// Package choose selects among values, and changes none of them.
package choose

import "slices"

// Either gives a if first is true, and else b.
func Either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// Distinct gives each text that is not empty once, in the order in which they come.
func Distinct(texts []string) (kept []string) {
	for _, text := range texts {
		if text != "" && !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}
