package store

import (
	"errors"
	"fmt"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
)

const (
	maxRemembered      = 8192
	maxRememberedValue = 256
)

// disk is Pebble, and what is known about its contents. They change only when
// the overlay is written out, which is what makes remembering them safe.
type disk struct {
	db     *pebble.DB
	health *health
	bulk   bulkRanges

	mu         sync.Mutex // readers learn too
	gaps       gaps
	remembered map[string]lookup
}

type lookup struct {
	value string
	found bool
}

func pebbleOptions(cfg Config, h *health) *pebble.Options {
	o := &pebble.Options{
		FS:                 cfg.FS,
		Logger:             pebbleLogger{cfg.Logger, h},
		EventListener:      h.listener(),
		FormatMajorVersion: pebble.FormatValueSeparation, // named, so that a newer Pebble changes no files
		DisableWAL:         true,                         // the Raft log is that log
		// Memtables are charged to the cache, and both grow only with use.
		CacheSize:                   56 << 20,
		MemTableSize:                8 << 20,
		MemTableStopWritesThreshold: 4,
		L0CompactionThreshold:       8,
		L0CompactionFileThreshold:   128, // each flush makes several files, and each is a step for a seek
		L0StopWritesThreshold:       32,
	}
	for i := range o.Levels {
		o.Levels[i].FilterPolicy = bloom.FilterPolicy(10)
		o.Levels[i].BlockSize = 16 << 10
	}
	o.EnsureDefaults()
	return o
}

func openDisk(dir string, o *pebble.Options, h *health) (*disk, error) {
	d := &disk{health: h, remembered: map[string]lookup{}}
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

// get reads a key that the overlay does not hide.
func (d *disk) get(raw []byte) (string, bool) {
	d.mu.Lock()
	l, known := d.remembered[string(raw)]
	var key string
	if !known {
		key = string(raw)
		known = d.gaps.skip(key) != key
	}
	d.mu.Unlock()
	if known {
		return l.value, l.found
	}

	defer d.health.faultOnPanic()
	l, err := d.read(key)
	if err != nil {
		panic(fault{err})
	}
	if len(l.value) <= maxRememberedValue {
		d.mu.Lock()
		if len(d.remembered) >= maxRemembered {
			clear(d.remembered)
		}
		d.remembered[key] = l
		d.mu.Unlock()
	}
	return l.value, l.found
}

func (d *disk) write(o *overlay, p *Progress) error {
	// A batch that is not indexed has no error to give before it is committed.
	b := d.db.NewBatchWithSize(o.bytes)
	for _, r := range o.dropped {
		_ = b.DeleteRange([]byte(r.lo), []byte(r.hi), nil)
	}
	for i := range o.tables {
		if t := &o.tables[i]; t.hasDead {
			for key, r := range t.rows {
				if r.dead {
					op := b.DeleteDeferred(len(key))
					copy(op.Key, key)
					_ = op.Finish()
				}
			}
		}
	}
	var table, series run
	set := func(key string, c *pending) bool {
		size := len(key) + len(c.value)
		table.add(&d.bulk, key[:tableOffset+1], size)
		series.add(&d.bulk, key[:max(tableOffset+1, len(key)-counterBytes)], size)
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
	clear(d.remembered)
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
