package consensus

import (
	"bytes"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/raft"
)

// stallingSource gives nothing until it is released.
type stallingSource struct{ released <-chan struct{} }

func (s stallingSource) Read([]byte) (int, error) {
	<-s.released
	return 0, io.ErrUnexpectedEOF
}

func TestFollowerGivesUpOnASnapshotThatStopsComing(t *testing.T) {
	s := newSwarm(t, 1, quickElections)
	sender, follower := s.all[0], s.newMember()
	follower.start()
	released, sent := make(chan struct{}), make(chan error, 1)
	go func() {
		req := &raft.InstallSnapshotRequest{
			RPCHeader: sender.transport.header(), SnapshotVersion: 1, Term: 1, LastLogIndex: 9, LastLogTerm: 1,
			Configuration: raft.EncodeConfiguration(raft.Configuration{}), Size: 1 << 30,
		}
		head := append([]byte(streamMagic), 0, 1, 0, 0, 0, 0, 0x3f, 0, 0, 0, 'a')
		body := append(appendChecksum(head), make([]byte, 1<<20)...)
		source := io.MultiReader(bytes.NewReader(body), stallingSource{released})
		sent <- sender.transport.NetworkTransport.InstallSnapshot("n1", "n1", req, &raft.InstallSnapshotResponse{}, source)
	}()
	eventually(t, "the snapshot is arriving", func() bool {
		return follower.snapshotFolders() > 0 || strings.Contains(follower.output.String(), "failed to copy snapshot")
	})
	s.add(follower)
	s.write("a")
	s.expect("a")
	close(released)
	if err := <-sent; err == nil || follower.snapshotFolders() != 0 || follower.Err() != nil {
		t.Errorf("the sender got %v; %d folders are left, and the fault is %v", err, follower.snapshotFolders(), follower.Err())
	}
}

func TestCallsToASilentPeerTimeOut(t *testing.T) {
	s := newSwarm(t, 0, func(c *Config) { c.PeerTimeout = 50 * time.Millisecond })
	caller, paused := s.newMember(), s.newMember()
	caller.start()
	// Like a paused process, it has a port that nobody accepts from.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	paused.addr.Store(new(listener.Addr().String()))
	for name, size := range map[string]int{"answer": 1, "write": 32 << 20, "dial": 1} {
		paused.side.Store(0)
		if name == "dial" {
			paused.side.Store(1)
		}
		req := &raft.AppendEntriesRequest{Entries: []*raft.Log{{Data: make([]byte, size)}}}
		err := caller.transport.NetworkTransport.AppendEntries("n1", "n1", req, &raft.AppendEntriesResponse{})
		if _, undialled := errors.AsType[dialError](err); err == nil || !undialled && !strings.Contains(err.Error(), "timeout") {
			t.Errorf("waiting for the %s: %v", name, err)
		}
	}
}
