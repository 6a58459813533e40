// Package backup is the format of a backup: a header, a checkpoint of the state
// as opaque bytes, and checksums. Nothing in a header is believed before its
// checksum is, and a backup that differs by one bit from what was written is
// refused. The package makes no compatibility promise, though the format does.
package backup

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"time"
)

// A backup is, in this order:
//
//	magic
//	the header, as one line of JSON
//	the SHA-256 of both, as one line of hexadecimal digits
//	the header's Size in bytes
//	the SHA-256 of all before it
//
// Every version keeps the first three, so that any release can say what it lacks.
const (
	magic          = "moot backup\n"
	maxHeaderBytes = 64 << 10

	// Version is the format that this release writes, and the highest that it reads.
	Version = 1
)

var (
	errCut     = errors.New("the backup is cut short: copy it again, or use another")
	errDamaged = errors.New("the backup is damaged, as its checksum is wrong: copy it again, or use another")
)

// Header describes a backup.
type Header struct {
	Version int `json:"version"`
	// Release wrote the backup, and so can read it.
	Release      string    `json:"release"`
	EntryVersion uint16    `json:"entry_version"`
	Time         time.Time `json:"time"`
	Index        uint64    `json:"index"`
	Secret       string    `json:"secret"`
	Size         int64     `json:"size"`
}

// Encode gives the backup whose body is the h.Size bytes of body.
func Encode(h Header, body io.Reader) (io.Reader, error) {
	line, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	head := fmt.Appendf(nil, "%s%s\n", magic, line)
	head = append(head, checksumLine(head)...)
	sum := sha256.New()
	return io.MultiReader(io.TeeReader(io.MultiReader(bytes.NewReader(head), body), sum), &trailer{sum: sum}), nil
}

func checksumLine(head []byte) string { return fmt.Sprintf("%x\n", sha256.Sum256(head)) }

// trailer reads as the sum of what was written before its first use.
type trailer struct {
	sum  hash.Hash
	rest *bytes.Reader
}

func (t *trailer) Read(into []byte) (int, error) {
	if t.rest == nil {
		t.rest = bytes.NewReader(t.sum.Sum(nil))
	}
	return t.rest.Read(into)
}

// Reader reads a backup's body, which is not to be trusted before Finish.
type Reader struct {
	Header
	raw  *bufio.Reader
	sum  hash.Hash
	body *io.LimitedReader
}

// Open reads the header, and refuses a format that this release does not know.
func Open(source io.Reader) (*Reader, error) {
	r := &Reader{raw: bufio.NewReaderSize(source, maxHeaderBytes), sum: sha256.New()}
	start, err := r.raw.Peek(len(magic))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case len(start) == 0:
		return nil, errors.New(`the backup is empty: give a file that "moot backup" wrote`)
	case !bytes.HasPrefix([]byte(magic), start):
		return nil, errors.New(`this is not a moot backup: give a file that "moot backup" wrote, unpacked and decrypted`)
	}
	var lines [3]string
	for i := range lines {
		line, err := r.raw.ReadSlice('\n')
		if err != nil {
			return nil, explain(err)
		}
		r.sum.Write(line)
		lines[i] = string(line)
	}
	// A later version may give the other fields other types.
	var lasting struct {
		Version int    `json:"version"`
		Release string `json:"release"`
	}
	if checksumLine([]byte(lines[0]+lines[1])) != lines[2] || json.Unmarshal([]byte(lines[1]), &lasting) != nil {
		return nil, errDamaged
	}
	if lasting.Version > Version {
		return nil, fmt.Errorf("the backup has format %d, and this release reads up to %d: run moot %.40q, which wrote it, or a later one",
			lasting.Version, Version, lasting.Release)
	}
	if json.Unmarshal([]byte(lines[1]), &r.Header) != nil || r.Version < 1 || r.Size < 0 {
		return nil, errDamaged
	}
	r.body = &io.LimitedReader{R: io.TeeReader(r.raw, r.sum), N: r.Size}
	return r, nil
}

func (r *Reader) Read(into []byte) (int, error) { return r.body.Read(into) }

// Finish reads what is left, and checks the whole.
func (r *Reader) Finish() error {
	if _, err := io.Copy(io.Discard, r.body); err != nil {
		return err
	}
	stored, err := r.raw.Peek(sha256.Size + 1)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case r.body.N > 0 || len(stored) < sha256.Size:
		return errCut
	case !bytes.Equal(stored[:sha256.Size], r.sum.Sum(nil)):
		return errDamaged
	case len(stored) > sha256.Size:
		return errors.New("the backup has other data after its end: copy it again, or use another")
	}
	return nil
}

// Check reads a whole backup.
func Check(source io.Reader) (Header, error) {
	r, err := Open(source)
	if err != nil {
		return Header{}, err
	}
	return r.Header, r.Finish()
}

func explain(err error) error {
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		return errDamaged
	case errors.Is(err, io.EOF):
		return errCut
	}
	return err
}
