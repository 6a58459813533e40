package gossip

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"time"
)

// search is the state of looking for a member at one address.
type search struct {
	running   bool
	successes int
	next      time.Time
}

type searchResult struct {
	addr string
	err  error
}

// rejoinForEver makes up for memberlist, which never looks for a dead member
// again. Each address has at most one attempt under way, so a silent one holds
// up no other.
func (p *Pool) rejoinForEver() {
	interval := 2 * p.cfg.ProbeInterval
	tick := time.NewTicker(interval / 4)
	defer tick.Stop()
	searches := map[string]*search{}
	results := make(chan searchResult)
	for {
		p.startSearches(searches, results)
		select {
		case result := <-results:
			s := searches[result.addr]
			s.running = false
			if result.err != nil {
				p.cfg.Logger.Debug("no member found", "addr", result.addr, "error", result.err)
				s.successes, s.next = 0, time.Now().Add(interval)
				continue
			}
			// Healing takes two exchanges: in the first, each side only learns that it
			// was thought dead. An address that keeps answering and is still missing
			// is another name for a live member, and is tried less and less.
			s.next = time.Now().Add(interval / 4 << s.successes)
			s.successes = min(s.successes+1, 7)
		case <-tick.C:
		case <-p.newPeers:
		case <-p.life.Done():
			return
		}
	}
}

func (p *Pool) startSearches(searches map[string]*search, results chan<- searchResult) {
	missing := p.table.missing()
	delete(missing, p.cfg.Self.ClusterAddr)
	for addr, s := range searches {
		if !missing[addr] && !s.running {
			delete(searches, addr)
		}
	}
	for addr := range missing {
		if searches[addr] == nil {
			searches[addr] = &search{}
		}
		if s := searches[addr]; !s.running && !time.Now().Before(s.next) {
			s.running = true
			p.workers.Go(func() {
				select {
				case results <- searchResult{addr, p.join(addr)}:
				case <-p.life.Done():
				}
			})
		}
	}
}

// join resolves addr itself, as memberlist's look-up cannot be cancelled. A name
// may stand for several members, so all its addresses are tried.
func (p *Pool) join(addr string) error {
	ctx, cancel := context.WithTimeout(p.life, 5*time.Second)
	defer cancel()
	resolved, err := resolve(ctx, addr)
	if err != nil {
		return err
	}
	var failures []error
	found := false
	for _, target := range resolved {
		if target == p.network.advertised {
			continue
		}
		err := p.cfg.Meet(p.life, target.String())
		if err == nil {
			_, err = p.list.Join([]string{target.String()})
		}
		failures, found = append(failures, err), found || err == nil
	}
	if found {
		return nil
	}
	return errors.Join(failures...)
}

func resolve(ctx context.Context, addr string) ([]netip.AddrPort, error) {
	host, portText, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || port == 0 {
		return nil, errors.New("the port must be a number from 1 to 65535")
	}
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	resolved := make([]netip.AddrPort, len(ips))
	for i, ip := range ips {
		resolved[i] = netip.AddrPortFrom(ip.Unmap(), uint16(port))
	}
	return resolved, nil
}

// Resolve picks the one IP address that memberlist can carry. It prefers
// IPv4, as net.Listen does for a name.
func Resolve(ctx context.Context, addr string) (netip.AddrPort, error) {
	resolved, err := resolve(ctx, addr)
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("cannot advertise %q (check --advertise): %w", addr, err)
	}
	chosen := resolved[max(0, slices.IndexFunc(resolved, func(a netip.AddrPort) bool { return a.Addr().Is4() }))]
	if chosen.Addr().IsUnspecified() {
		return netip.AddrPort{}, fmt.Errorf("other members cannot reach %s: give this machine's address with --advertise", addr)
	}
	return chosen, nil
}
