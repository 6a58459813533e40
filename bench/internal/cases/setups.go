package cases

import (
	"strings"

	"github.com/moot/moot/bench/internal/cluster"
)

// candidates are the plausible set-ups. The first is the best that is known: the
// README has the trials.
func candidates(c Case, system string) (all []cluster.Setup) {
	var list string
	switch {
	case c.Name == "http" && system == "moot":
		list = "leader/each/http spread/each/http"
	case c.Name == "http":
		list = "leader/each/txn spread/each/txn"
	case c.Name == "one" && system == "moot":
		list = "leader/1/client followers/1/client"
	case c.Name == "one":
		list = "leader/1/txn followers/1/txn"
	case system == "moot":
		list = "leader/1/client leader/4/client spread/1/client"
	case system == "etcd":
		list = "leader/4/txn leader/1/txn spread/1/txn"
	default:
		list = "leader/1/consume leader/4/consume spread/1/consume leader/1/pull leader/1/fetch spread/1/fetch"
	}
	for setup := range strings.FieldsSeq(list) {
		all = append(all, cluster.Setup(setup))
	}
	return all
}

func (r *Run) setups(c Case, system string) []cluster.Setup {
	all := candidates(c, system)
	switch {
	case c.workers == 0: // no load to place, and a leader that may go
		style := all[0][strings.LastIndex(string(all[0]), "/"):]
		return []cluster.Setup{"followers/1" + style}
	case len(r.Setups[system]) > 0:
		return r.Setups[system]
	case r.Try:
		return all
	}
	return all[:1]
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
