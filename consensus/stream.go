package consensus

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/moot/moot/consensus/internal/wal"
)

// A checkpoint stream is streamMagic, then each file in order of name, then a head with no name:
//
//	head: name length (2 bytes), size (8), name, checksum (4)
//	body: contents, checksum (4)
//
// Numbers are big-endian. A checksum is the CRC-32C of all before it but the other
// checksums, so a file that was dropped or moved shows too.
const (
	streamMagic    = "moot checkpoint 1\n"
	headBytes      = 10
	maxNameBytes   = 1024
	maxStreamFiles = 1 << 20
)

type streamFile struct {
	name string
	size int64
}

// validName admits only names that stay inside the folder on every system.
func validName(name string) bool {
	return len(name) <= maxNameBytes && name != "." && fs.ValidPath(name) && filepath.IsLocal(name) &&
		!strings.ContainsAny(name, "\\:\x00")
}

// listCheckpoint returns a folder's files, and the exact size of their stream.
func listCheckpoint(dir string) (files []streamFile, size int64, err error) {
	size = int64(len(streamMagic)) + headBytes + checksumBytes
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() || !validName(name) {
			return fmt.Errorf("%q is not a plain file with a portable name", name)
		}
		files = append(files, streamFile{name, info.Size()})
		size += headBytes + int64(len(name)) + info.Size() + 2*checksumBytes
		return nil
	})
	if err != nil {
		return nil, 0, fmt.Errorf("list %s: %w", dir, err)
	}
	slices.SortFunc(files, func(a, b streamFile) int { return strings.Compare(a.name, b.name) })
	return files, size, nil
}

// WriteCheckpoint writes the files under dir to w, as a stream with checksums.
func WriteCheckpoint(w io.Writer, dir string) error {
	files, _, err := listCheckpoint(dir)
	if err != nil {
		return err
	}
	return writeFiles(w, dir, files)
}

func writeFiles(w io.Writer, dir string, files []streamFile) error {
	// A bufio.Writer keeps its first error for Flush.
	raw := bufio.NewWriterSize(w, 256<<10)
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	summed := io.MultiWriter(raw, sum)
	writeHead := func(file streamFile) {
		head := binary.BigEndian.AppendUint16(nil, uint16(len(file.name)))
		head = binary.BigEndian.AppendUint64(head, uint64(file.size))
		_, _ = summed.Write(append(head, file.name...))
		_, _ = raw.Write(sum.Sum(nil))
	}
	_, _ = io.WriteString(summed, streamMagic)
	for _, file := range files {
		writeHead(file)
		source, err := os.Open(filepath.Join(dir, filepath.FromSlash(file.name)))
		if err != nil {
			return err
		}
		_, err = io.CopyN(summed, source, file.size)
		_ = source.Close()
		if err != nil {
			return fmt.Errorf("copy %s: %w", source.Name(), err)
		}
		_, _ = raw.Write(sum.Sum(nil))
	}
	writeHead(streamFile{})
	return raw.Flush()
}

// ReadCheckpoint unpacks a stream into dir, which must not exist, and syncs it.
// It reads nothing past the stream's end, writes nothing outside dir, and leaves
// nothing behind when it fails. A fault in the stream is an ErrBadStream.
func ReadCheckpoint(r io.Reader, dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	err := unpacker{raw: r, summed: io.TeeReader(r, sum), sum: sum}.unpack(dir)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("%w: it is cut short", ErrBadStream)
	}
	if err == nil {
		err = errors.Join(syncFolders(dir), wal.SyncFolder(filepath.Dir(dir)))
	}
	if err != nil {
		_ = os.RemoveAll(dir)
	}
	return err
}

type unpacker struct {
	raw, summed io.Reader
	sum         hash.Hash32
}

func (u unpacker) unpack(dir string) error {
	magic := make([]byte, len(streamMagic))
	if _, err := io.ReadFull(u.summed, magic); err != nil {
		return err
	}
	if string(magic) != streamMagic {
		return fmt.Errorf("%w: it is something else, or of a newer release", ErrBadStream)
	}
	previous := ""
	for range maxStreamFiles {
		file, err := u.head()
		if err != nil || file == (streamFile{}) {
			return err
		}
		if !validName(file.name) || file.name <= previous {
			return fmt.Errorf("%w: the name %q is unsafe or out of order", ErrBadStream, file.name)
		}
		previous = file.name
		if err := u.body(filepath.Join(dir, filepath.FromSlash(file.name)), file.size); err != nil {
			return err
		}
		if err := u.check(fmt.Sprintf("%q", file.name)); err != nil {
			return err
		}
	}
	return fmt.Errorf("%w: it has too many files", ErrBadStream)
}

func (u unpacker) head() (streamFile, error) {
	var head [headBytes]byte
	if _, err := io.ReadFull(u.summed, head[:]); err != nil {
		return streamFile{}, err
	}
	nameBytes, size := binary.BigEndian.Uint16(head[:]), binary.BigEndian.Uint64(head[2:])
	if nameBytes > maxNameBytes || size > math.MaxInt64 {
		return streamFile{}, fmt.Errorf("%w: a length is out of range", ErrBadStream)
	}
	name := make([]byte, nameBytes)
	if _, err := io.ReadFull(u.summed, name); err != nil {
		return streamFile{}, err
	}
	return streamFile{string(name), int64(size)}, u.check("a file's name and size")
}

func (u unpacker) body(path string, size int64) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); errors.Is(err, syscall.ENOTDIR) {
		return fmt.Errorf("%w: one name is both a file and a folder", ErrBadStream)
	} else if err != nil {
		return err
	}
	return writeSynced(path, func(w io.Writer) error {
		_, err := io.CopyN(w, u.summed, size)
		return err
	})
}

func (u unpacker) check(what string) error {
	var stored [checksumBytes]byte
	if _, err := io.ReadFull(u.raw, stored[:]); err != nil {
		return err
	}
	if !bytes.Equal(stored[:], u.sum.Sum(nil)) {
		return fmt.Errorf("%w: wrong checksum for %s", ErrBadStream, what)
	}
	return nil
}
