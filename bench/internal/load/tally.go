// Package load drives workers and times them. A figure counts only if every task
// was submitted, claimed and completed just once, with its payload unchanged.
// The package makes no compatibility promise.
package load

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/moot/moot/bench/internal/cluster"
)

// PayloadBytes is the size of each payload, a JSON string with its quotes.
const PayloadBytes = 256

// payload is the serial and then noise that follows from it, in base64: no two
// share a run that a compressor could use, and a claim can check every byte.
func payload(serial uint64) []byte {
	var raw [PayloadBytes / 4 * 3]byte
	binary.BigEndian.PutUint64(raw[:], serial)
	var noise rand.PCG
	noise.Seed(serial, serial*0x9e3779b97f4a7c15)
	for at := 8; at < len(raw); at += 8 {
		binary.BigEndian.PutUint64(raw[at:], noise.Uint64())
	}
	text := make([]byte, 1+PayloadBytes)
	base64.RawURLEncoding.Encode(text[1:], raw[:])
	text[0], text[PayloadBytes-1] = '"', '"'
	return text[:PayloadBytes]
}

func serialOf(text []byte) (serial uint64, intact bool) {
	if len(text) != PayloadBytes {
		return 0, false
	}
	var raw [9]byte
	if _, err := base64.RawURLEncoding.Decode(raw[:], text[1:13]); err != nil {
		return 0, false
	}
	serial = binary.BigEndian.Uint64(raw[:])
	return serial, bytes.Equal(text, payload(serial))
}

// Tally is the clients' record of all tasks of one cluster.
type Tally struct {
	begun               atomic.Uint64
	submitted, finished atomic.Int64

	mu      sync.Mutex
	claimed []uint64 // a bit for each serial
}

// Submit queues a new task.
func (t *Tally) Submit(ctx context.Context, w cluster.Worker) error {
	if err := w.Submit(ctx, payload(t.begun.Add(1)-1)); err != nil {
		return fmt.Errorf("submit: %w", err)
	}
	t.submitted.Add(1)
	return nil
}

// Finish claims a task and completes it.
func (t *Tally) Finish(ctx context.Context, w cluster.Worker) error {
	text, err := w.Claim(ctx)
	if err == nil {
		err = t.noteClaim(text)
	}
	if err != nil {
		return fmt.Errorf("claim: %w", err)
	}
	if err := w.Complete(ctx); err != nil {
		return fmt.Errorf("complete: %w", err)
	}
	t.finished.Add(1)
	return nil
}

func (t *Tally) noteClaim(text []byte) error {
	serial, intact := serialOf(text)
	if !intact || serial >= t.begun.Load() {
		return fmt.Errorf("nobody submitted the payload %.300q", text)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	word, bit := int(serial/64), uint64(1)<<(serial%64)
	for len(t.claimed) <= word {
		t.claimed = append(t.claimed, 0)
	}
	if t.claimed[word]&bit != 0 {
		return fmt.Errorf("task %d was handed out twice", serial)
	}
	t.claimed[word] |= bit
	return nil
}

// Agrees compares the servers' counts with the clients', while no call is under
// way. A submit that was not confirmed may have happened or not.
func (t *Tally) Agrees(got cluster.Counts) error {
	least, most, finished := t.submitted.Load(), int64(t.begun.Load()), t.finished.Load()
	if got.Submitted < least || got.Submitted > most || got.Finished != finished || got.Held != 0 {
		return fmt.Errorf("the clients had %d of %d submits confirmed and finished %d tasks, but the servers count %+v", least, most, finished, got)
	}
	return nil
}
