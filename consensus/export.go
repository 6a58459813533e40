package consensus

import (
	"io"
	"os"
	"path/filepath"
	"sync"
)

// Stream is a verified checkpoint, in the form that [ReadCheckpoint] reads. It
// holds disk space until it is closed, and is for one goroutine at a time.
type Stream struct {
	// Index is that of the last entry in the state.
	Index uint64
	// Size is the exact number of bytes that Read gives.
	Size int64

	dir     string
	store   *snapshotStore
	inUse   *sync.Mutex
	release func()
	pipe    *io.PipeReader
	writer  sync.WaitGroup
}

// Export takes a fresh checkpoint of this node's state, and opens it as a stream.
// It works on any node. To include all that was acknowledged before the call,
// call it on the leader after ReadBarrier.
func (l *Log[R]) Export() (*Stream, error) {
	if !l.life.add() {
		return nil, l.life.closedError()
	}
	defer l.life.tasks.Done()
	scratch, index, err := l.state.checkpoint()
	if err != nil {
		return nil, err
	}
	stream := &Stream{
		Index: index, dir: filepath.Join(scratch, stateFolder), store: l.snapshots,
		inUse: new(sync.Mutex), release: func() { _ = os.RemoveAll(scratch) },
	}
	if err := stream.prepare(); err != nil {
		_ = stream.Close()
		return nil, err
	}
	return stream, nil
}

// prepare must come before Read. It verifies first, so that the stream's
// checksums never vouch for damage.
func (s *Stream) prepare() error {
	s.inUse.Lock()
	defer s.inUse.Unlock()
	if err := s.store.check(s.dir); err != nil {
		return err
	}
	files, size, err := listCheckpoint(s.dir)
	if err != nil {
		return err
	}
	source, pipe := io.Pipe()
	s.pipe, s.Size = source, size
	s.writer.Go(func() { pipe.CloseWithError(writeFiles(pipe, s.dir, files)) })
	return nil
}

func (s *Stream) Read(data []byte) (int, error) { return s.pipe.Read(data) }

// Close gives the checkpoint's space back.
func (s *Stream) Close() error {
	if s.pipe != nil {
		_ = s.pipe.Close()
		s.writer.Wait()
	}
	if s.release != nil {
		s.release()
		s.release = nil
	}
	return nil
}
