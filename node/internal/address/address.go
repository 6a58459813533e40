// Package address picks where a node listens and how it tells others to reach
// it, when it was not told. It sends no packet. The package makes no
// compatibility promise.
package address

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"time"
)

// ClusterPort is the port of a cluster address that names none.
const ClusterPort = "7401"

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// WithPort checks host:port or a bare host, which gets port.
func WithPort(flag, addr, port string) (string, error) {
	host, given, err := net.SplitHostPort(addr)
	if err != nil {
		host, given = addr, port
	}
	_, notIP := netip.ParseAddr(host)
	_, notPort := strconv.ParseUint(given, 10, 16)
	odd := func(r rune) bool { return r <= ' ' || r > '~' || r == '/' || r == ':' || r == '@' }
	if host == "" || notPort != nil || notIP != nil && slices.ContainsFunc([]rune(host), odd) {
		return "", fmt.Errorf("%s %q is not an address: write HOST:PORT, such as 10.0.0.5:%s", flag, addr, ClusterPort)
	}
	return net.JoinHostPort(host, given), nil
}

// Own lists those of addrs that are on this machine.
func Own(ctx context.Context, addrs []string) (own []string) {
	for _, addr := range addrs {
		if to, ok := resolve(ctx, addr); ok && (to.Addr().IsLoopback() || slices.Contains(Interfaces(), to.Addr())) {
			own = append(own, addr)
		}
	}
	return own
}

// Unresolved finds the first of addrs whose name stands for no address just now.
func Unresolved(ctx context.Context, addrs []string) (addr string, found bool) {
	for _, addr := range addrs {
		if _, ok := resolve(ctx, addr); !ok {
			return addr, true
		}
	}
	return "", false
}

// Toward gives this machine's address on the route to the first of peers that
// is not on loopback, and else loopback.
func Toward(ctx context.Context, peers []string) netip.Addr {
	for _, peer := range peers {
		to, ok := resolve(ctx, peer)
		if !ok || to.Addr().IsLoopback() {
			continue
		}
		// Connecting a UDP socket only consults the routing table.
		if conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(to)); err == nil {
			local, _ := conn.LocalAddr().(*net.UDPAddr)
			_ = conn.Close()
			return local.AddrPort().Addr().Unmap()
		}
	}
	return loopback
}

// Advertised gives the address at which others reach a port that is bound to
// bound, which may be every interface.
func Advertised(ctx context.Context, bound netip.AddrPort, peers []string) string {
	host := bound.Addr().Unmap()
	if host.IsUnspecified() {
		host = Toward(ctx, peers)
		if all := Interfaces(); host.IsLoopback() && len(all) > 0 {
			host = all[0]
		}
	}
	return netip.AddrPortFrom(host, bound.Port()).String()
}

// Interfaces lists the addresses at which other machines may reach this one,
// IPv4 first.
func Interfaces() (all []netip.Addr) {
	addrs, _ := net.InterfaceAddrs() // with none known, loopback is the answer
	for _, addr := range addrs {
		if prefix, err := netip.ParsePrefix(addr.String()); err == nil && prefix.Addr().IsGlobalUnicast() {
			all = append(all, prefix.Addr())
		}
	}
	slices.SortStableFunc(all, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() })
	return all
}

// Loopback reports whether only this machine can reach addr.
func Loopback(addr string) bool {
	host, _, _ := net.SplitHostPort(addr)
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

func resolve(ctx context.Context, addr string) (netip.AddrPort, bool) {
	ctx, stop := context.WithTimeout(ctx, 2*time.Second)
	defer stop()
	host, port, _ := net.SplitHostPort(addr)
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return netip.AddrPort{}, false
	}
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil || len(ips) == 0 {
		return netip.AddrPort{}, false
	}
	return netip.AddrPortFrom(ips[0].Unmap(), uint16(number)), true
}
