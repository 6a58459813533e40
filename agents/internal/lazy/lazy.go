// Package lazy compiles patterns at their first use. The built-in agents have
// megabytes of them, which an idle node and a client command should not pay for.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp is [regexp.MustCompile], put off until the function is called.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
