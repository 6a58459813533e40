package metrics

import (
	"net"
	"net/url"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node/internal/address"
)

// TargetGroup is an element of Prometheus's HTTP service discovery.
type TargetGroup struct {
	Targets []string          `json:"targets"`
	Labels  map[string]string `json:"labels"`
}

// Targets lists the members, the dead ones too, so that their scrapes fail. The
// node that answers has its cluster port at own. An API on another machine's
// loopback is left out, since that address would lead Prometheus to a wrong node.
func Targets(members []contracts.Member, own string) []TargetGroup {
	groups := []TargetGroup{}
	for _, m := range members {
		api, err := url.Parse(m.HTTP)
		if err != nil || api.Host == "" || address.Loopback(api.Host) && !sameMachine(m.Cluster, own) {
			continue
		}
		groups = append(groups, TargetGroup{[]string{api.Host}, map[string]string{
			"__scheme__": api.Scheme, "__meta_moot_name": m.Name, "__meta_moot_id": m.ID, "__meta_moot_role": string(m.Role),
		}})
	}
	return groups
}

func sameMachine(a, b string) bool {
	hostA, _, _ := net.SplitHostPort(a)
	hostB, _, _ := net.SplitHostPort(b)
	return hostA == hostB || address.Loopback(a) && address.Loopback(b)
}
