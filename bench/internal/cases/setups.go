package cases

import "github.com/moot/moot/bench/internal/cluster"

// setups gives what was asked for, or else the best that is known. The README has the trials.
func (r *Run) setups(c Case, system string) []cluster.Setup {
	style := map[string]cluster.Setup{"moot": "client", "etcd": "txn", "nats": "consume", "nats-sync": "consume"}[system]
	switch {
	case c.Name == "kill" || c.Name == "stop":
		return []cluster.Setup{"followers/1/" + style}
	case len(r.Setups[system]) > 0:
		return r.Setups[system]
	case c.Name == "http" && system == "moot":
		return []cluster.Setup{"leader/each/http"}
	case c.Name == "http":
		return []cluster.Setup{"leader/each/" + style}
	}
	return []cluster.Setup{"leader/1/" + style}
}

func (r *Run) subjects(c Case) (all []subject) {
	for _, system := range r.systemsOf(c) {
		setups := r.setups(c, system)
		for _, setup := range setups {
			s := subject{name: system, system: system, setup: setup}
			if len(setups) > 1 {
				s.name += " " + string(setup)
			}
			all = append(all, s)
		}
	}
	return all
}
