package harness

import (
	"fmt"
	"slices"
	"testing"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// AwaitRest waits until the built-in agents have worked off a domain's events,
// none of which may have failed. One task can make another of a type that was
// counted already, so the counts must be the same twice in a row.
func AwaitRest(t testing.TB, c *client.Client) {
	t.Helper()
	count := func() (all []contracts.TaskCounts) {
		for _, e := range contracts.RoutedEvents() {
			all = append(all, Must(c.TaskCount(t.Context(), contracts.CountTasks{RequestType: e.Type}))(t).Items...)
		}
		return all
	}
	Eventually(t, "the agents rest", func() error {
		first := count()
		if slices.ContainsFunc(first, func(n contracts.TaskCounts) bool { return n.Queued+n.Claimed+n.Failed > 0 }) || !slices.Equal(first, count()) {
			return fmt.Errorf("%+v", first)
		}
		return nil
	})
}
