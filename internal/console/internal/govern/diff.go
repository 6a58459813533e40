package govern

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// line is one of a plan as it is shown.
type line struct {
	// Mark is "+" if the line is new, "-" if only the earlier plan has it, and else " ".
	Mark, Text string
}

func plainLines(text string) (lines []line) {
	for each := range strings.SplitSeq(text, "\n") {
		lines = append(lines, line{" ", each})
	}
	return lines
}

// compare gives all the lines of now, and among them those that only before has.
// The diff takes n log n steps whatever a requester has put in the plan.
func compare(before, now string) (lines []line) {
	all, taken := plainLines(now), 0
	if before == now {
		return all
	}
	unified := strings.Split(string(diff.Diff("", []byte(before+"\n"), "", []byte(now+"\n"))), "\n")
	const headLines = 3
	for _, text := range unified[headLines : len(unified)-1] {
		var oldStart, oldCount, start int
		if text[0] == '@' {
			_, _ = fmt.Sscanf(text, "@@ -%d,%d +%d", &oldStart, &oldCount, &start) // the diff wrote it so
			lines, taken = append(lines, all[taken:start-1]...), start-1
			continue
		}
		if lines = append(lines, line{text[:1], text[1:]}); text[0] != '-' {
			taken++
		}
	}
	return append(lines, all[taken:]...)
}
