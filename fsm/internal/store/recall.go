package store

import (
	"encoding/binary"
	"errors"

	"github.com/cockroachdb/pebble/v2"
)

const (
	maxRecalledBytes = 2 << 20
	maxRecalledValue = 2 << 10
	// After a run of reads of neighbouring numbers, so many more are read in one go.
	runLength = 3
	readAhead = 128
)

// recall has rows as they were lately read from Pebble. Forgetting one is always safe.
type recall struct {
	rows  map[string]lookup
	bytes int
	runs  [256]streak // by table
}

type lookup struct {
	value string
	found bool
}

// streak is a run of reads, such as claims make along a queue.
type streak struct {
	next   uint64
	length int
}

func (r *recall) forget() {
	clear(r.rows)
	r.bytes = 0
}

func (r *recall) keep(key string, l lookup) {
	if len(l.value) > maxRecalledValue {
		return
	}
	if r.rows == nil {
		r.rows = map[string]lookup{}
	}
	if r.bytes >= maxRecalledBytes {
		r.forget()
	}
	r.rows[key], r.bytes = l, r.bytes+len(key)+len(l.value)+cellOverhead
}

// ahead notes a read that Pebble has to answer. If it goes on with a run, ahead
// gives the key up to which to read.
func (r *recall) ahead(key string) (end []byte) {
	at := len(key) - 8
	if at <= tableOffset || key[at] != 0 {
		return nil
	}
	n, run := binary.BigEndian.Uint64([]byte(key[at:])), &r.runs[key[tableOffset]]
	if n != run.next {
		run.length = 0
	}
	if run.next, run.length = n+1, run.length+1; run.length < runLength {
		return nil
	}
	return binary.BigEndian.AppendUint64([]byte(key[:at]), n+readAhead)
}

// get reads a key that the overlay does not hide.
func (d *disk) get(raw []byte) (string, bool) {
	d.mu.Lock()
	l, known := d.recall.rows[string(raw)]
	if known {
		d.mu.Unlock()
		return l.value, l.found
	}
	key := string(raw)
	if d.gaps.skip(key) != key {
		d.mu.Unlock()
		return "", false
	}
	end := d.recall.ahead(key)
	d.mu.Unlock()

	defer d.health.faultOnPanic()
	l, err := d.read(key)
	if err == nil && end != nil && l.found && len(l.value) <= maxRecalledValue {
		err = d.recallRange(successor(key), end)
	}
	if err != nil {
		panic(fault{err})
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.recall.keep(key, l)
	return l.value, l.found
}

// recallRange stops at a large row, which may never be asked for.
func (d *disk) recallRange(from string, end []byte) error {
	iter, err := d.db.NewIter(&pebble.IterOptions{LowerBound: []byte(from), UpperBound: end})
	if err != nil {
		return d.health.storageError(err)
	}
	for ok, n := iter.First(), 0; ok && n < readAhead; ok, n = iter.Next(), n+1 {
		var value []byte
		if value, err = iter.ValueAndErr(); err != nil || len(value) > maxRecalledValue {
			break
		}
		key := iter.Key()
		d.mu.Lock()
		d.recall.keep(string(key), lookup{string(value), true})
		d.recall.runs[key[tableOffset]].next++
		d.mu.Unlock()
	}
	if err = errors.Join(err, iter.Close()); err != nil {
		return d.health.storageError(err)
	}
	return nil
}
