package checkup

import (
	"bytes"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
)

const (
	// probePrefix starts no packet of gossip, whose first byte announces its label.
	probePrefix = "moot probe\n"
	maxRuns     = 32
)

// Socket is the cluster port's UDP socket, less the doctor's probes, which it
// notes. A probe gets no answer, so each direction is tried by itself. It needs
// no gossip key, and counts only under a run's id, which members get over TLS.
type Socket struct {
	net.PacketConn

	mu   sync.Mutex
	runs []run // oldest first
}

type run struct {
	id      string
	arrived map[string]bool // by the ids of all that may send
}

// NewSocket wraps packets. Probes are noted only while somebody reads from it.
func NewSocket(packets net.PacketConn) *Socket { return &Socket{PacketConn: packets} }

// ReadFrom gives the next packet that is no probe.
func (s *Socket) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		n, from, err := s.PacketConn.ReadFrom(buffer)
		if err != nil || !bytes.HasPrefix(buffer[:n], []byte(probePrefix)) {
			return n, from, err
		}
		id, sender, _ := strings.Cut(string(buffer[len(probePrefix):n]), "\n")
		s.note(id, sender)
	}
}

func (s *Socket) note(id, sender string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.runs {
		if _, expected := r.arrived[sender]; expected && r.id == id {
			r.arrived[sender] = true
		}
	}
}

// Expect begins to note a run's probes from these members.
func (s *Socket) Expect(id string, senders []string) {
	r := run{id: id, arrived: map[string]bool{}}
	for _, sender := range senders {
		r.arrived[sender] = false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs = append(s.runs[max(0, len(s.runs)-maxRuns+1):], r)
}

// Probe sends one probe. A failure shows as one that did not arrive.
func (s *Socket) Probe(id, sender string, to net.Addr) {
	_, _ = s.WriteTo([]byte(probePrefix+id+"\n"+sender), to)
}

// Arrived says whose probes of a run have come. It is nil for an unknown run.
func (s *Socket) Arrived(id string) map[string]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.IndexFunc(s.runs, func(r run) bool { return r.id == id }); at >= 0 {
		return maps.Clone(s.runs[at].arrived)
	}
	return nil
}
