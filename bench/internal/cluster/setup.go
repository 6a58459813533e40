package cluster

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Setup is a plan apart from a cluster, written PLACE/CONNECTIONS/STYLE. The
// place is leader, followers or spread. Connections are a number for each server
// of that place, or "each" for one to each worker.
type Setup string

// Plan applies the set-up to a cluster.
func (s Setup) Plan(workers, servers, leader int) (Plan, error) {
	parts := strings.Split(string(s), "/")
	if len(parts) != 3 {
		return Plan{}, fmt.Errorf("the set-up %q is not PLACE/CONNECTIONS/STYLE, as in leader/1/client", s)
	}
	plan := Plan{Workers: workers, Connections: workers, Style: parts[2]}
	for i := range servers {
		plan.Servers = append(plan.Servers, (leader+i)%servers)
	}
	switch parts[0] {
	case "leader":
		plan.Servers = plan.Servers[:1]
	case "followers":
		plan.Servers = slices.Delete(plan.Servers, 0, 1)
	case "spread":
	default:
		return Plan{}, fmt.Errorf("the set-up %q has the place %q: give leader, followers or spread", s, parts[0])
	}
	if parts[1] != "each" {
		count, err := strconv.Atoi(parts[1])
		if err != nil || count < 1 {
			return Plan{}, fmt.Errorf("the set-up %q has %q connections: give a number above 0, or each", s, parts[1])
		}
		plan.Connections = min(min(count, workers)*len(plan.Servers), workers)
	}
	return plan, nil
}
