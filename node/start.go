package node

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/address"
	"github.com/moot/moot/node/internal/checkup"
	"github.com/moot/moot/node/internal/clusterport"
	"github.com/moot/moot/node/internal/datadir"
	"github.com/moot/moot/node/internal/identity"
	"github.com/moot/moot/node/internal/keyring"
	"github.com/moot/moot/node/internal/tracing"
)

// Start opens the data folder and the cluster port, joins if it has an invite,
// and runs the member. ctx bounds only the start. A start that fails leaves a
// folder that was empty as it was.
func Start(ctx context.Context, cfg Config) (*Node, error) {
	settings, err := check(cfg)
	if err != nil {
		return nil, err
	}
	dir, err := datadir.Open(cfg.DataDir)
	if err != nil {
		return nil, err
	}
	n := newNode(settings, dir)
	if err := n.start(ctx); err != nil {
		// Once a swarm has let the node in, its folder is worth keeping.
		return nil, errors.Join(err, n.shutDown(!n.admitted))
	}
	return n, nil
}

func (n *Node) start(ctx context.Context) (err error) {
	swarm, belongs, err := identity.LoadSwarm(n.dir)
	if err != nil {
		return err
	}
	if !belongs && n.dir.HasDraft() {
		return fmt.Errorf(`a restore into %s was interrupted: run "moot restore" again, or delete the folder`, n.dir.Path())
	}
	if n.key, err = identity.OpenKey(n.dir); err != nil {
		return err
	}
	if err := n.checkFolder(swarm, belongs); err != nil {
		return err
	}
	if n.keys, err = keyring.Open(n.dir); err != nil {
		return err
	}
	known, err := n.knownPeers()
	if err != nil {
		return err
	}
	if err := n.bind(ctx, known); err != nil {
		return err
	}
	if n.state, err = fsm.Open(fsm.Config{Dir: n.dir.StatePath(), Logger: n.cfg.Logger, OnFatal: n.fail}); err != nil {
		return err
	}
	if err := n.startMetrics(); err != nil {
		return err
	}
	if n.cfg.Tracing {
		n.tracer = tracing.Start(n.cfg.Logger, n.cfg.Release, n.ID())
	}
	n.serveAdmin()
	switch {
	case belongs:
		err = n.adopt(swarm)
	case n.cfg.invite != nil:
		err = n.join(ctx)
	case len(n.cfg.Peers) > 0:
		err = n.adopt(identity.Swarm{Secret: *n.cfg.secret})
	default:
		err = n.foundAlone()
	}
	if err != nil {
		return err
	}
	if err := n.dir.SaveAPI(datadir.API{URL: n.localURL(), CA: n.authority.PEM(), Cluster: n.ownClusterAddr()}); err != nil {
		return err
	}
	if n.founding() {
		return n.foundWithPeers()
	}
	if err := n.becomeMember(ctx); err != nil {
		return err
	}
	if !belongs && n.cfg.invite != nil {
		return n.awaitAdmission(ctx)
	}
	return nil
}

// checkFolder refuses flags that contradict what the folder holds.
func (n *Node) checkFolder(swarm identity.Swarm, belongs bool) error {
	cfg, path := n.cfg, n.dir.Path()
	if !belongs {
		if len(cfg.Peers) > 0 && cfg.secret == nil && cfg.invite == nil {
			return errors.New(`--peers needs --secret-file on a new node: make one with "moot keygen", and give every node the same`)
		}
		if cfg.Replica && len(cfg.Peers) == 0 && cfg.invite == nil {
			return errors.New(`a replica cannot found a swarm, as it never votes: leave out --replica, or use "moot join"`)
		}
		return nil
	}
	authority, err := identity.NewAuthority(swarm.Secret)
	if err != nil {
		return err
	}
	const wayOut = "give --data a new folder, or delete this one if its data is not needed"
	switch {
	case cfg.invite != nil && cfg.invite.Pin != authority.Pin(), cfg.secret != nil && *cfg.secret != swarm.Secret:
		return fmt.Errorf("the data folder %s belongs to another swarm: %s", path, wayOut)
	case cfg.invite != nil && cfg.invite.Incarnation != swarm.Incarnation:
		return fmt.Errorf("the data folder %s and the invite are from before and after a restore or recovery of the swarm: %s", path, wayOut)
	}
	return n.checkLife()
}

// bind takes the cluster port. Left to itself it picks this machine's entry in
// --peers, or else the address that leads to the other members.
func (n *Node) bind(ctx context.Context, known []string) (err error) {
	choices := []string{n.cfg.ClusterAddr}
	if n.cfg.ClusterAddr == "" {
		choices = nil
		if n.cfg.secret != nil {
			choices = address.Own(ctx, n.cfg.Peers)
		}
		if len(choices) == 0 {
			choices = []string{net.JoinHostPort(address.Toward(ctx, known).String(), address.ClusterPort)}
		}
		// The port is bound once, so a guess of loopback would last after the name has come.
		if address.Loopback(choices[0]) {
			if peer, found := address.Unresolved(ctx, n.cfg.Peers); found {
				return fmt.Errorf("%s in --peers does not resolve, so the node cannot tell where to listen: mend the name, or give --cluster, such as 0.0.0.0:7401", peer)
			}
		}
	}
	for _, addr := range choices {
		if n.port, err = clusterport.Bind(clusterport.Config{Addr: addr, Removed: n.removed, Logger: n.cfg.Logger}); err == nil {
			break
		}
	}
	if err != nil {
		return err
	}
	n.probes = checkup.NewSocket(n.port.Packets())
	n.advertised = address.Advertised(ctx, n.port.Addr(), known)
	if given := n.cfg.AdvertiseAddr; strings.HasSuffix(given, ":0") {
		n.advertised = strings.TrimSuffix(given, "0") + strconv.Itoa(int(n.port.Addr().Port()))
	} else if given != "" {
		n.advertised = given
	}
	return nil
}

func (n *Node) knownPeers() ([]string, error) {
	saved, err := n.dir.Peers()
	known := slices.Clone(n.cfg.Peers)
	if n.cfg.invite != nil {
		known = append(known, n.cfg.invite.Addrs...)
	}
	for _, peer := range saved {
		known = append(known, peer.Addr)
	}
	return known, err
}

// adopt makes the node speak as a member of swarm. It saves nothing.
func (n *Node) adopt(swarm identity.Swarm) (err error) {
	if n.authority == nil {
		if n.authority, err = identity.NewAuthority(swarm.Secret); err != nil {
			return err
		}
	}
	credentials, err := n.authority.Credentials(n.key, swarm.Incarnation)
	if err != nil {
		return err
	}
	n.swarm.Store(&swarm)
	n.port.Serve(credentials)
	return nil
}

// URL is where other machines reach the API, if they can.
func (n *Node) URL() string {
	api := n.cfg.API
	host := api.Addr().Unmap().String()
	if api.Addr().IsUnspecified() {
		host, _, _ = net.SplitHostPort(n.advertised)
	}
	addr := net.JoinHostPort(host, strconv.Itoa(int(api.Port())))
	if n.cfg.APIPlain || address.Loopback(addr) {
		return "http://" + addr
	}
	return "https://" + addr
}

func (n *Node) localURL() string {
	switch api := n.cfg.API; {
	case api.Addr().IsUnspecified():
		return "http://" + netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), api.Port()).String()
	case api.Addr().IsLoopback():
		return "http://" + api.String()
	default:
		return "https://" + api.String()
	}
}

// ownClusterAddr is the cluster port as this machine reaches it.
func (n *Node) ownClusterAddr() string {
	bound := n.port.Addr()
	if bound.Addr().IsUnspecified() {
		bound = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), bound.Port())
	}
	return bound.String()
}

// serverNames are all that callers may know this machine by.
func (n *Node) serverNames() []string {
	advertised, _, _ := net.SplitHostPort(n.advertised)
	names := append([]string{"localhost", "127.0.0.1", "::1", advertised, n.cfg.API.Addr().Unmap().String()}, n.cfg.TLSNames...)
	if host, err := os.Hostname(); err == nil {
		names = append(names, host)
	}
	for _, addr := range address.Interfaces() {
		names = append(names, addr.String())
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return identity.CheckServerName(name) != nil })
}
