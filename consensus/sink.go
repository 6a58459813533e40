package consensus

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/hashicorp/raft"
)

// snapshotSink is a snapshot in the making: either a local checkpoint that it
// adopts, or a leader's stream that it unpacks as it arrives.
type snapshotSink struct {
	store   *snapshotStore
	meta    snapshotMeta
	scratch string

	pipe     *io.PipeWriter
	unpacked chan error
}

func (s *snapshotSink) ID() string { return fmt.Sprintf("%d-%d", s.meta.Term, s.meta.Index) }

func (s *snapshotSink) Write(data []byte) (int, error) {
	if s.pipe == nil {
		var err error
		if s.scratch, err = s.store.scratch(); err != nil {
			return 0, s.store.fail(err)
		}
		source, pipe := io.Pipe()
		s.pipe, s.unpacked = pipe, make(chan error, 1)
		go func() {
			err := ReadCheckpoint(source, filepath.Join(s.scratch, stateFolder))
			if isFileError(err) {
				err = s.store.fail(err)
			}
			source.CloseWithError(err)
			s.unpacked <- err
		}()
	}
	return s.pipe.Write(data)
}

func (s *snapshotSink) finishStream() error {
	_ = s.pipe.Close()
	s.pipe = nil
	return <-s.unpacked
}

// Close records the snapshot. One that arrives damaged is refused, and the leader sends it again.
func (s *snapshotSink) Close() error {
	defer func() { _ = s.Cancel() }()
	if s.scratch == "" {
		return errors.New("the snapshot is empty")
	}
	if s.pipe != nil {
		if err := s.finishStream(); err != nil {
			return err
		}
		if err := s.store.verify(filepath.Join(s.scratch, stateFolder)); err != nil {
			return fmt.Errorf("verify received snapshot: %w", err)
		}
	}
	return s.store.commit(s.scratch, s.meta)
}

func (s *snapshotSink) Cancel() error {
	if s.pipe != nil {
		_ = s.finishStream()
	}
	return os.RemoveAll(s.scratch)
}

// checkpoint is a scratch folder with the machine's state, on its way to a sink.
type checkpoint struct{ scratch string }

func (c checkpoint) Persist(sink raft.SnapshotSink) error {
	sink.(*snapshotSink).scratch = c.scratch
	return nil
}

func (c checkpoint) Release() { _ = os.RemoveAll(c.scratch) }
