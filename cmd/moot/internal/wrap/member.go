package wrap

import (
	"context"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/target"
	"github.com/moot/moot/contracts"
)

const memberLimit = 5 * time.Second

// OwnMember gives the name of the member on this machine, if the agent's addresses
// lead to exactly one, and else nothing.
func (a *Agent) OwnMember(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, memberLimit)
	defer cancel()
	var names []string
	for _, addr := range target.URLs(a.config.Addrs) {
		if parsed, err := url.Parse(addr); err == nil && isHere(ctx, parsed.Hostname()) {
			names = append(names, a.memberAt(ctx, addr))
		}
	}
	if names = slices.Compact(names); len(names) != 1 {
		return ""
	}
	return names[0]
}

func (a *Agent) memberAt(ctx context.Context, addr string) string {
	config := a.config
	config.Addrs = []string{addr}
	c, err := client.Dial(config)
	if err != nil {
		return ""
	}
	defer c.Close()
	status, _ := c.SwarmStatus(ctx, contracts.GetStatus{Stale: true}) // a narrowed token finds none
	for _, m := range status.Members {
		// A tunnel or a proxy is here too, but the node behind it is not.
		if host, _, _ := net.SplitHostPort(m.Cluster); m.Name == status.Node && isHere(ctx, host) {
			return m.Name
		}
	}
	return ""
}

// isHere reports whether a host's name or address is one of this machine's.
func isHere(ctx context.Context, host string) bool {
	if own, _ := os.Hostname(); host != "" && strings.EqualFold(host, own) {
		return true
	}
	ips, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	interfaces, _ := net.InterfaceAddrs() // without them, loopback is still known
	return slices.ContainsFunc(ips, func(ip netip.Addr) bool {
		return ip.Unmap().IsLoopback() || slices.ContainsFunc(interfaces, func(addr net.Addr) bool {
			own, ok := addr.(*net.IPNet)
			return ok && own.IP.Equal(ip.AsSlice())
		})
	})
}
