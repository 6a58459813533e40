// Package catalog gives the built-in agents of one node a domain's tables, read
// in the way that its knowledge items say.
//
// Which tables there are, and what is known about them, is asked anew under each
// task's own client. Only parsed files are kept, by upload and reading, and
// neither of those ever changes. So nothing here can be out of date, or show a
// task more than it may see.
package catalog

import (
	"container/list"
	"context"
	"crypto/sha256"
	"errors"
	"sync"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/client"
)

// DefaultBytes is the room that a node has for parsed tables.
const DefaultBytes = 512 << 20

// Catalog is safe for concurrent use.
type Catalog struct {
	// Meanings, if it is set before the first use, gives the concepts that a task may
	// know of. The view has its tables and links, and takes the concepts that are usable.
	Meanings func(context.Context, *client.Client, *View) ([]Meaning, error)

	room    int64
	open    context.Context
	close   context.CancelFunc
	parsing sync.WaitGroup
	large   chan struct{} // a seat for each large file in memory

	mu     sync.Mutex
	slots  map[slotKey]*slot
	recent list.List // of parsed slots, the last used first
	used   int64
}

type slotKey struct {
	domain, upload string
	reading        [sha256.Size]byte
}

// slot is a table that is parsed, or will be.
type slot struct {
	key   slotKey
	done  chan struct{}
	file  *File
	err   error
	bytes int64
	place *list.Element
}

// errAbandoned tells those who waited that the caller who was to fetch the file could not.
var errAbandoned = errors.New("the file was not fetched")

// New gives a catalog that keeps up to room bytes of tables, and at least the last one used.
func New(room int64) *Catalog {
	c := &Catalog{room: room, slots: map[slotKey]*slot{}, large: make(chan struct{}, largeAtOnce)}
	c.open, c.close = context.WithCancel(context.Background())
	return c
}

// Close ends the parsing that is under way, and waits for that.
func (c *Catalog) Close() {
	c.mu.Lock()
	c.close()
	c.mu.Unlock()
	c.parsing.Wait()
}

// Read gives the file of an upload that the client has just been shown. Its
// error is an [*Unreadable] if the file cannot be read in that way.
func (c *Catalog) Read(ctx context.Context, cl *client.Client, table, upload string, how Reading) (*File, error) {
	key := slotKey{cl.Domain(), upload, how.hash()}
	for {
		s, first := c.enter(key)
		if first {
			if err := c.fill(ctx, cl, s, table, how); err != nil {
				c.settle(s, nil, errAbandoned)
				return nil, err
			}
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-s.done:
		}
		if !errors.Is(s.err, errAbandoned) {
			return s.file, s.err
		}
	}
}

func (c *Catalog) enter(key slotKey) (s *slot, first bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s = c.slots[key]; s == nil {
		s, first = &slot{key: key, done: make(chan struct{})}, true
		c.slots[key] = s
	} else if s.place != nil {
		c.recent.MoveToFront(s.place)
	}
	return s, first
}

// fill fetches under the caller's task, and parses apart from it. So a question
// whose deadline is too short for a large table still leaves it for the next.
func (c *Catalog) fill(ctx context.Context, cl *client.Client, s *slot, table string, how Reading) error {
	version, data, leave, err := c.fetch(ctx, cl, table, s.key.upload)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.open.Err(); err != nil {
		leave()
		return err
	}
	c.parsing.Go(func() {
		defer leave()
		file, err := parse(c.open, version, data, how)
		c.settle(s, file, err)
	})
	return nil
}

func (c *Catalog) settle(s *slot, file *File, err error) {
	if s.file, s.err = file, err; err == nil {
		s.bytes = sizeOf(file.Table)
	}
	defer close(s.done)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		delete(c.slots, s.key)
		return
	}
	s.place, c.used = c.recent.PushFront(s), c.used+s.bytes
	for c.used > c.room && c.recent.Len() > 1 {
		oldest := c.recent.Remove(c.recent.Back()).(*slot)
		delete(c.slots, oldest.key)
		c.used -= oldest.bytes
	}
}

func sizeOf(t *sheet.Table) int64 {
	const ofColumn, ofText, ofNumber = 512, 17, 32
	size := 4 * cap(t.Lines)
	for _, c := range t.Columns {
		size += ofColumn + 4*cap(c.Codes) + ofText*cap(c.Texts) + ofNumber*cap(c.Numbers) + 8*cap(c.Times)
		for _, text := range c.Texts {
			size += len(text)
		}
	}
	return int64(size)
}
