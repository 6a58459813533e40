package store

import (
	"errors"
	"fmt"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
)

// disk is Pebble, and what is known about its contents. They change only when
// the overlay is written out, which is what makes remembering them safe.
type disk struct {
	db     *pebble.DB
	health *health
	bulk   bulkRanges

	mu     sync.Mutex // readers learn too
	gaps   gaps
	recall recall
}

func pebbleOptions(cfg Config, h *health) *pebble.Options {
	o := &pebble.Options{
		FS:                 cfg.FS,
		Logger:             pebbleLogger{cfg.Logger, h},
		EventListener:      h.listener(),
		FormatMajorVersion: pebble.FormatValueSeparation, // named, so that a newer Pebble changes no files
		DisableWAL:         true,                         // the Raft log is that log
		// Memtables are charged to the cache, and both grow only with use.
		// A flush makes a file for each bulk range, so it pays to make few.
		CacheSize:                   88 << 20,
		MemTableSize:                32 << 20,
		MemTableStopWritesThreshold: 2,
		L0CompactionThreshold:       8,
		L0CompactionFileThreshold:   256, // few of them overlap
		L0StopWritesThreshold:       32,
	}
	// Both would rewrite the head of a queue again and again, to spare scans the
	// tombstones that gaps spare them already.
	o.Experimental.TombstoneDenseCompactionThreshold = -1
	o.Experimental.ReadSamplingMultiplier = -1
	for i := range o.Levels {
		o.Levels[i].FilterPolicy = bloom.FilterPolicy(10)
		o.Levels[i].BlockSize = 16 << 10
	}
	o.EnsureDefaults()
	return o
}

func openDisk(dir string, o *pebble.Options, h *health) (*disk, error) {
	d := &disk{health: h}
	o.Experimental.SpanPolicyFunc = d.bulk.endOfFile
	err := h.guard(func() (err error) {
		if d.db, err = pebble.Open(dir, o); err == nil && h.err() != nil {
			return errors.Join(h.err(), d.db.Close())
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return d, nil
}

func (d *disk) read(key string) (lookup, error) {
	value, closer, err := d.db.Get([]byte(key))
	if errors.Is(err, pebble.ErrNotFound) {
		return lookup{}, nil
	}
	if err != nil {
		return lookup{}, d.health.storageError(err)
	}
	defer closer.Close()
	return lookup{string(value), true}, nil
}

func (d *disk) inGap(key string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.gaps.skip(key) != key
}

func (d *disk) write(o *overlay, p *Progress) error {
	// A batch that is not indexed has no error to give before it is committed.
	b := d.db.NewBatchWithSize(o.bytes)
	for _, r := range o.dropped {
		_ = b.DeleteRange([]byte(r.lo), []byte(r.hi), nil)
	}
	removed, added := survey{bulk: &d.bulk}, survey{bulk: &d.bulk}
	for _, key := range o.deadKeys() {
		removed.add(key, 0)
		op := b.DeleteDeferred(len(key))
		copy(op.Key, key)
		_ = op.Finish()
	}
	set := func(key string, c *pending) bool {
		added.add(key, len(c.value))
		op := b.SetDeferred(len(key), len(c.value))
		copy(op.Key, key)
		copy(op.Value, c.value)
		_ = op.Finish()
		return true
	}
	set(progressKey, &pending{slot: slot{cell: cell{value: Encode(p)}}})
	// Pebble sorts a large batch, which is quick if it is in order already.
	for domain := ""; ; {
		next := ""
		for table := range o.tables {
			o.ascend(byte(table), domain, func(key string, r *pending) bool {
				if key[:tableOffset] == domain {
					return set(key, r)
				}
				if next == "" || key < next {
					next = key[:tableOffset]
				}
				return false
			})
		}
		if domain = next; next == "" {
			break
		}
	}
	if err := d.health.guard(func() error { return errors.Join(b.Commit(pebble.NoSync), b.Close()) }); err != nil {
		return err
	}
	d.recall.forget()
	d.gaps.cutAround(o)
	return nil
}

func (d *disk) flush() error {
	var flushed <-chan struct{}
	err := d.health.guard(func() (err error) {
		flushed, err = d.db.AsyncFlush()
		return err
	})
	if err != nil {
		return err
	}
	select {
	case <-flushed:
	case <-d.health.failed:
	}
	return d.health.err()
}

func (d *disk) close() error {
	if d.health.stuck.Load() > 0 {
		return fmt.Errorf("the state's files stay open until the process ends: %w", d.health.err())
	}
	return d.db.Close()
}
