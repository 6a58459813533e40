package invariants

import (
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// KeepsakePrefix starts the keys that are written once, and listed after every round.
const KeepsakePrefix = "keepsake/"

// keepsakes notices a fault that loses what an earlier round had settled.
type keepsakes struct {
	values map[string]string
	done   map[string]int64 // by request type
}

func (k *keepsakes) check(h history.History, report Report) {
	if k.values == nil {
		k.values = map[string]string{}
	}
	for _, c := range history.Of(h, contracts.StatePut) {
		if c.Outcome() == history.Done && strings.HasPrefix(c.In.Key, KeepsakePrefix) {
			k.values[c.In.Key] = string(c.In.Value)
		}
	}
	listed := map[string]string{}
	for _, c := range history.Of(h, contracts.StateList) {
		for _, item := range c.Out.Items {
			if c.Final {
				listed[item.Key] = string(item.Value)
			}
		}
	}
	for key, value := range k.values {
		if listed[key] != value {
			report("%q was acknowledged as %s, and is now %q", key, value, listed[key])
		}
	}

	done := map[string]int64{}
	for _, c := range history.Of(h, contracts.TaskCount) {
		for _, counts := range c.Out.Items {
			if c.Final {
				done[counts.RequestType] = counts.Done
			}
		}
	}
	for kind, was := range k.done {
		if done[kind] < was {
			report("%d tasks of type %q were done, and now %d are", was, kind, done[kind])
		}
	}
	k.done = done
}
