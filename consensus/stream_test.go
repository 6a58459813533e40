package consensus

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

var sampleFiles = map[string]string{"a/b": "nested", "a.sst": "table", "empty": ""}

func sampleStream(t testing.TB) []byte {
	files := fstest.MapFS{}
	for name, content := range sampleFiles {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	dir := t.TempDir()
	must(t, os.CopyFS(dir, files))
	var stream bytes.Buffer
	must(t, WriteCheckpoint(&stream, dir))
	return stream.Bytes()
}

// streamOfNames has right checksums, and empty files of any name.
func streamOfNames(names ...string) []byte {
	stream := []byte(streamMagic)
	sum := checksum(0, stream)
	for _, name := range append(names, "") {
		head := append(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint16(nil, uint16(len(name))), 0), name...)
		sum = checksum(sum, head)
		stream = binary.BigEndian.AppendUint32(append(stream, head...), sum)
		if name != "" {
			stream = binary.BigEndian.AppendUint32(stream, sum)
		}
	}
	return stream
}

func TestCheckpointSurvivesItsStream(t *testing.T) {
	stream := sampleStream(t)
	source := bytes.NewReader(append(bytes.Clone(stream), "trailer"...))
	dir := filepath.Join(t.TempDir(), "copy")
	must(t, ReadCheckpoint(source, dir))
	files, size, err := listCheckpoint(dir)
	must(t, err)
	got := map[string]string{}
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(dir, file.name))
		must(t, err)
		got[file.name] = string(content)
	}
	if rest, _ := io.ReadAll(source); !maps.Equal(got, sampleFiles) || size != int64(len(stream)) || string(rest) != "trailer" {
		t.Errorf("got %v, a size of %d for %d bytes, and %q left over", got, size, len(stream), rest)
	}
	wantError(t, ReadCheckpoint(bytes.NewReader(stream), dir), os.ErrExist)
	if _, err := os.Stat(filepath.Join(dir, "empty")); err != nil {
		t.Errorf("the folder that was in the way was harmed: %v", err)
	}
}

func TestBadStreamsLeaveNothing(t *testing.T) {
	t.Parallel()
	must(t, ReadCheckpoint(bytes.NewReader(streamOfNames("a", "b/c")), filepath.Join(t.TempDir(), "good")))
	parent := t.TempDir()
	bad := [][]byte{
		streamOfNames("../out"), streamOfNames(filepath.Join(parent, "out")), streamOfNames(`..\out`),
		streamOfNames("."), streamOfNames("a", "a"), streamOfNames("b", "a"), streamOfNames("a", "a/b"),
	}
	stream := sampleStream(t)
	for i := range stream {
		flipped := bytes.Clone(stream)
		flipped[i] ^= 1 << (i % 8)
		bad = append(bad, flipped, stream[:i])
	}
	for _, data := range bad {
		wantError(t, ReadCheckpoint(bytes.NewReader(data), filepath.Join(parent, "copy")), ErrBadStream)
		if left, _ := os.ReadDir(parent); len(left) > 0 {
			t.Fatalf("%q left %v", data, left)
		}
	}
}

func FuzzReadCheckpoint(f *testing.F) {
	f.Add(sampleStream(f))
	f.Add(streamOfNames())
	f.Add(streamOfNames("a", "../b"))
	f.Add([]byte(streamMagic + "\x00\x01\x7f\xff\xff\xff\xff\xff\xff\xffa"))
	f.Fuzz(func(t *testing.T, data []byte) {
		parent := t.TempDir()
		dir := filepath.Join(parent, "copy")
		err := ReadCheckpoint(bytes.NewReader(data), dir)
		if left, _ := os.ReadDir(parent); err != nil && len(left) > 0 || len(left) > 1 {
			t.Fatalf("error %v left %v", err, left)
		}
		if err == nil {
			var again bytes.Buffer
			must(t, WriteCheckpoint(&again, dir))
			if !bytes.HasPrefix(data, again.Bytes()) {
				t.Errorf("%q came back as %q", data, again.Bytes())
			}
		}
	})
}
