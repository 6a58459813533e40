package ops

import (
	"fmt"
	"strconv"
	"strings"
)

// NumberedID is the id of a record that has a number in its domain. It has a
// random part, because a restored swarm gives a number again.
func NumberedID(seq uint64, seed [16]byte) string { return fmt.Sprintf("%d-%x", seq, seed[:4]) }

// NumberIn gives the number in a [NumberedID].
func NumberIn(id string) (uint64, error) {
	digits, _, _ := strings.Cut(id, "-")
	return strconv.ParseUint(digits, 10, 64)
}
