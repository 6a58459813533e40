//go:build faults && linux

package lab

import (
	"fmt"
	"strings"
)

// The test's own namespace is the router, and where the clients are. So traffic
// between nodes passes its forward chain, and a node's to the clients its input chain.
const chains = `add table ip faults
add chain ip faults between { type filter hook forward priority 0; }
add chain ip faults clients { type filter hook input priority 0; }
`

func (h *Host) addr() string { return h.subnet + "2" }

func (h *Host) connect() {
	fill := strings.NewReplacer("NAME", h.Name, "NET.", h.subnet).Replace
	h.lab.run(fill(`netns add NAME
link add NAME type veth peer name eth0 netns NAME
addr add NET.1/24 dev NAME
link set NAME up
`), "ip", "-batch", "-")
	h.lab.run(fill(`addr add NET.2/24 dev eth0
link set eth0 up
link set lo up
route add default via NET.1
`), "nsenter", "--net=/run/netns/"+h.Name, "ip", "-batch", "-")
}

func (h *Host) disconnect() {
	h.lab.run(fmt.Sprintf("link del %s\nnetns del %[1]s\n", h.Name), "ip", "-batch", "-")
}

func addrs(hosts []*Host) string {
	var list []string
	for _, h := range hosts {
		list = append(list, h.addr())
	}
	return "{ " + strings.Join(list, ", ") + " }"
}

func (l *Lab) drop(chain, match string) {
	l.run(chains+"add rule ip faults "+chain+" "+match+" drop\n", "nft", "-f", "-")
}

// Block drops all packets that go from some nodes to others.
func (l *Lab) Block(from, to []*Host) {
	l.Note("block %v to %v", from, to)
	l.drop("between", "ip saddr "+addrs(from)+" ip daddr "+addrs(to))
}

// BlockOpening drops what one node sends to another's cluster port over "tcp" or
// "udp", as a firewall does. The other's own connections still get their answers.
func (l *Lab) BlockOpening(protocol string, from, to *Host) {
	l.Note("block %s from %v to %v", protocol, from, to)
	l.drop("between", "ip saddr "+from.addr()+" ip daddr "+to.addr()+" "+protocol+" dport 7401")
}

// Split parts some nodes from all others. Clients still reach them.
func (l *Lab) Split(side ...*Host) {
	l.Block(side, l.Others(side...))
	l.Block(l.Others(side...), side)
}

// Silence keeps the nodes' answers from the clients.
func (l *Lab) Silence(hosts ...*Host) {
	l.Note("block %v to the clients", hosts)
	l.drop("clients", "ip saddr "+addrs(hosts))
}

// Lose drops a share of all packets between nodes, and from them to the clients.
func (l *Lab) Lose(percent int) {
	l.Note("lose %d%% of the packets", percent)
	for _, chain := range []string{"between", "clients"} {
		l.drop(chain, fmt.Sprint("numgen random mod 100 < ", percent))
	}
}

// Mend ends all faults of the network.
func (l *Lab) Mend() {
	l.Note("mend the network")
	l.run(chains+"flush table ip faults\n", "nft", "-f", "-")
}
