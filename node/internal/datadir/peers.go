package datadir

// Peer is where another member was last seen.
type Peer struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Addr string `json:"addr"` // of its cluster port
}

var peersRecord = Record[[]Peer]{
	File:   "peers",
	Remedy: "delete it, and start the node with --peers and the cluster address of any other member",
}

// Peers gives what SavePeers saved last, or nothing.
func (d *Dir) Peers() ([]Peer, error) {
	peers, _, err := peersRecord.Load(d)
	return peers, err
}

// SavePeers replaces the known peers.
func (d *Dir) SavePeers(peers []Peer) error { return peersRecord.Save(d, peers) }
