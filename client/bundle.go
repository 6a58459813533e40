package client

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"hash"
	"io"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/contracts"
)

// bundleReader checks a bundle's frame: its size, its end and its checksum. What
// the records say is for the swarm to check.
type bundleReader struct {
	lines   *bufio.Reader
	sum     hash.Hash
	bytes   int64
	records int64
}

func newBundleReader(from io.Reader) *bundleReader {
	return &bundleReader{lines: bufio.NewReaderSize(from, contracts.MaxBundleLineBytes+1), sum: sha256.New()}
}

func refuseBundle(format string, args ...any) error {
	return contracts.ErrInvalid.Errorf(format+", and nothing was kept: copy the bundle again, or export the domain again", args...)
}

// line gives the next line with its end, which lasts until the next call.
func (b *bundleReader) line() ([]byte, error) {
	line, err := b.lines.ReadSlice('\n')
	switch b.bytes += int64(len(line)); {
	case errors.Is(err, bufio.ErrBufferFull):
		return line, contracts.ErrTooLarge.Errorf("a line of the bundle has more than %d bytes, and nothing was kept: export the domain again", contracts.MaxBundleLineBytes)
	case b.bytes > contracts.MaxBundleBytes:
		return line, contracts.ErrTooLarge.Errorf("the bundle has more than 16 GiB, and nothing was kept: delete some tables, and export the domain again")
	case err == io.EOF: // a wrapped one is a failure, and not the end
		return line, refuseBundle("the bundle is cut off after %d bytes", b.bytes)
	}
	return line, err
}

// header looks at the format first, since a newer one may differ in anything else.
func (b *bundleReader) header() (header contracts.BundleHeader, err error) {
	const start = `{"moot_bundle":`
	line, err := b.line()
	if shared := min(len(line), len(start)); string(line[:shared]) != start[:shared] {
		return header, contracts.CheckBundleFormat(0)
	} else if err != nil {
		return header, err
	}
	var first struct {
		Format int `json:"moot_bundle"`
	}
	_ = json.Unmarshal(line, &first) // what cannot be read has no format
	if err := contracts.CheckBundleFormat(first.Format); err != nil {
		return header, err
	}
	b.sum.Write(line)
	if jsonv2.Unmarshal(line, &header, jsonv2.RejectUnknownMembers(true)) != nil {
		return header, refuseBundle("the bundle's first line was altered")
	}
	return header, nil
}

// next gives a record and the name of its field, or io.EOF once the bundle has
// turned out to be whole. The record lasts until the next call.
func (b *bundleReader) next() (record []byte, field string, err error) {
	line, err := b.line()
	if err != nil {
		return nil, "", err
	}
	var fields map[string]jsontext.Value
	if jsonv2.Unmarshal(line, &fields, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil || len(fields) != 1 {
		return nil, "", refuseBundle("line %d of the bundle was altered", b.records+2)
	}
	for field = range fields {
	}
	var failure contracts.BundleFailure
	switch {
	case field == "end":
		return nil, "", b.end(line)
	case field == "failed" && json.Unmarshal(line, &failure) == nil && failure.Failed != nil:
		return nil, "", contracts.ErrInvalid.Errorf("the bundle is of an export that failed, and nothing was kept: it says %.500q", failure.Failed.Detail)
	}
	b.sum.Write(line)
	b.records++
	return line, field, nil
}

func (b *bundleReader) end(line []byte) error {
	if !bytes.Equal(line, contracts.BundleEnd(b.records, b.sum.Sum(nil))) {
		return refuseBundle("the bundle was altered: its checksum is not that of its content")
	}
	_, err := b.lines.ReadByte()
	if err == nil {
		return refuseBundle("the bundle has more after its end")
	}
	return err
}

// explain gives what is wrong with the rest of the bundle, or else the swarm's
// refusal of a record. A record that was altered is refused for the wrong reason.
func (b *bundleReader) explain(refusal error) error {
	for errors.Is(refusal, contracts.ErrInvalid) {
		if _, _, err := b.next(); err == io.EOF { //nolint:errorlint // as above
			break
		} else if err != nil {
			return err
		}
	}
	return refusal
}
