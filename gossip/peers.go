package gossip

import "slices"

func (t *table) setPeers(peers []Peer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.peers = slices.Clone(peers)
}

func (t *table) lookup(id string) (addr string, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if b := t.current[id]; b != nil {
		return b.ClusterAddr, true
	}
	i := slices.IndexFunc(t.peers, func(p Peer) bool { return p.ID == id })
	if i < 0 || id == "" || t.forgotten[id] {
		return "", false
	}
	return t.peers[i].Addr, true
}

// missing gives the addresses of the known peers and dead members at which no
// live member is known to be.
func (t *table) missing() map[string]bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	addrs := map[string]bool{}
	for _, peer := range t.peers {
		if b := t.current[peer.ID]; peer.ID != t.self && !t.forgotten[peer.ID] && (b == nil || !b.Alive) {
			addrs[peer.Addr] = true
		}
	}
	for _, b := range t.current {
		if !b.Alive {
			addrs[b.ClusterAddr] = true
		}
	}
	for _, b := range t.current {
		if b.Alive {
			delete(addrs, b.ClusterAddr)
			delete(addrs, b.address.Addr)
		}
	}
	return addrs
}
