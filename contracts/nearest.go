package contracts

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest gives the known name that a caller most likely meant, or "" if none
// is known. The order of known does not matter.
// It is for moot's own packages, and promises nothing.
func Nearest(name string, known []string) string {
	name = strings.ToLower(name[:min(len(name), MaxNameBytes)])
	best, least := "", 0
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		distance := 2 * levenshtein.ComputeDistance(name, lower)
		// "payload" is far from "request_payload" by edits, and near by meaning.
		if len(name) > 1 && strings.Contains(lower, name) {
			distance = min(distance, 3)
		}
		if best == "" || distance < least || distance == least && candidate < best {
			best, least = candidate, distance
		}
	}
	return best
}
