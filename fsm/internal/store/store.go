// Package store keeps the replicated state: typed tables in Pebble, behind an
// overlay in memory that is written out when it is large.
//
// What a transaction reads, and the running hash of what it wrote, never depend
// on when the overlay was written out. A storage error fails the store for
// good, and never reaches a handler as a value.
//
// The package makes no compatibility promise.
package store

import (
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// ErrClosed is returned by a store that has been closed.
var ErrClosed = errors.New("the state is closed")

// Config says where and how a store is kept. Only Dir is required.
type Config struct {
	Dir    string
	FS     vfs.FS
	Logger *slog.Logger
	// OnFatal is called once, from any goroutine, when the store fails. It
	// must neither block nor call the store.
	OnFatal func(error)
	// OverlayBytes is the size at which the overlay is written out.
	OverlayBytes int
	// CheckInserts fails the store when Insert meets a key that exists. It
	// costs the read that Insert is there to save.
	CheckInserts bool
}

// Store is the state of one node. Its methods are safe for concurrent use.
type Store struct {
	cfg    Config
	health *health

	// mu lets readers see whole entries only.
	mu      sync.RWMutex
	disk    *disk // nil once closed
	overlay overlay
	writer  Tx
	written uint64 // the applied index that Pebble has

	progress atomic.Pointer[Progress]
}

// Open opens the store in cfg.Dir, and creates it if there is none.
func Open(cfg Config) (*Store, error) {
	if cfg.FS == nil {
		cfg.FS = vfs.Default
	}
	cfg.FS = checkedFS{cfg.FS}
	if cfg.Logger == nil {
		cfg.Logger = slog.New(slog.DiscardHandler)
	}
	if cfg.OverlayBytes <= 0 {
		cfg.OverlayBytes = 1 << 20 // calls wait for a write-out, so it is kept short
	}
	s := &Store{cfg: cfg, health: newHealth(cfg.Dir)}
	if err := s.load(); err != nil {
		return nil, fmt.Errorf("open state in %s: %w", cfg.Dir, err)
	}
	s.health.notify(cfg.OnFatal)
	return s, nil
}

func (s *Store) load() error {
	if err := s.finishSwap(); err != nil {
		return err
	}
	d, err := openDisk(s.path(currentDir), pebbleOptions(s.cfg, s.health), s.health)
	if err != nil {
		return err
	}
	p, err := d.readProgress()
	if err != nil {
		return errors.Join(err, d.close())
	}
	s.overlay.reset()
	s.disk, s.written = d, p.Applied
	s.progress.Store(p)
	return nil
}

// Progress says how far the state has come. It does not wait for Update.
func (s *Store) Progress() Progress { return *s.progress.Load() }

// Err returns the reason for which the store has failed, or nil.
func (s *Store) Err() error { return s.health.err() }

// Fail stops the store for good, and returns the first reason that it was given.
func (s *Store) Fail(err error) error { return s.health.fail(err) }

func (s *Store) usable() error {
	if err := s.health.err(); err != nil {
		return err
	}
	if s.disk == nil {
		return ErrClosed
	}
	return nil
}

// Update runs fn as the log entry with the given index. An error from fn fails
// the store: a refusal that should not do so belongs inside Tx.Try.
func (s *Store) Update(index uint64, fn func(*Tx) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.usable(); err != nil {
		return err
	}
	tx := s.beginWrite()
	if err := tx.run(fn); err != nil {
		return s.health.fail(err)
	}
	s.progress.Store(s.progress.Load().after(index, tx.journal))
	if s.overlay.bytes >= s.cfg.OverlayBytes {
		return s.writeOut()
	}
	return nil
}

// Rehearse runs fn as Update would, and then undoes all that it wrote.
func (s *Store) Rehearse(fn func(*Tx) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.usable(); err != nil {
		return err
	}
	tx := s.beginWrite()
	defer tx.undo(savepoint{})
	return tx.run(fn)
}

// View runs fn on the state as it is between two entries. fn cannot write.
func (s *Store) View(fn func(*Tx) error) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if err := s.usable(); err != nil {
		return err
	}
	tx := &Tx{store: s, readOnly: true}
	return tx.run(fn)
}

func (s *Store) beginWrite() *Tx {
	old := &s.writer
	clear(old.journal)
	s.writer = Tx{store: s, journal: old.journal[:0], events: old.events[:0], notes: old.notes[:0], key: old.key, codec: Codec{out: old.codec.out}}
	return &s.writer
}

// writeOut moves the overlay and the applied index to Pebble in one batch, so
// that whatever survives a crash is the state after some whole entry.
func (s *Store) writeOut() error {
	p := s.progress.Load()
	if p.Applied == s.written && s.overlay.bytes == 0 {
		return nil
	}
	if err := s.disk.write(&s.overlay, p); err != nil {
		return err
	}
	s.overlay.reset()
	s.written = p.Applied
	return nil
}

// Flush makes all that was applied durable.
func (s *Store) Flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.flush()
}

func (s *Store) flush() error {
	if err := s.usable(); err != nil {
		return err
	}
	if err := s.writeOut(); err != nil {
		return err
	}
	return s.disk.flush()
}

// Close flushes a store that has not failed, and releases its files.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.disk == nil {
		return nil
	}
	var err error
	if s.health.err() == nil {
		err = s.flush()
	}
	err = errors.Join(err, s.disk.close())
	s.disk = nil
	return err
}
