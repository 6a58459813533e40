package samples

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/moot/moot"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
)

var update = flag.Bool("update", false, "write the sample of the current formats; never again once they are released")

// The parts of a sample, which is one zip file.
const (
	folderPart = "folder"
	backupPart = "backup.moot"
	bundlePart = "bundle.moot"
	valuesPart = "values.json"
)

// currentSample names the sample after the versions that this release writes.
func currentSample(t *testing.T) string {
	u := start(t, moot.Config{DataDir: t.TempDir(), OwnerToken: ownerToken, NoAgents: true})
	var folder struct{ Version int }
	check(t, json.NewDecoder(bytes.NewReader(must(os.ReadFile(filepath.Join(u.node.DataDir(), "moot.format")))(t))).Decode(&folder))
	backup := must(moot.CheckBackup(bytes.NewReader(backUp(u))))(t)
	bundle := u.do("domain.begin_export", `{}`).at("moot_bundle")
	return fmt.Sprintf("testdata/entry%d-folder%d-backup%d-bundle%s.zip", fsm.Version, folder.Version, backup.Format, bundle)
}

func backUp(u user) []byte {
	stream := must(u.SwarmBackup(u.t.Context(), contracts.Empty{}))(u.t)
	defer stream.Close()
	return must(io.ReadAll(stream))(u.t)
}

func export(u user) []byte {
	stream := must(u.DomainExport(u.t.Context(), contracts.Empty{}))(u.t)
	defer stream.Close()
	return must(io.ReadAll(stream))(u.t)
}

// writeSample fills a swarm, and restores it, so that this much lies in a snapshot.
// What follows is only in log entries, since the folder is copied as a crash would
// leave it. The backup is of the same moment.
func writeSample(t *testing.T, path string) {
	u := start(t, moot.Config{DataDir: t.TempDir(), Name: "sample", OwnerToken: ownerToken})
	stored := values{Answer: json.RawMessage(teach(u))}
	dir, parts := t.TempDir(), t.TempDir()
	must(moot.Restore(t.Context(), bytes.NewReader(backUp(u)), dir))(t)
	check(t, u.node.Close())

	wall := new(clock)
	u = start(t, moot.Config{DataDir: dir, Name: "sample", Capacity: map[string]int{"gpu": 2}, Clock: wall.now, NoAgents: true, AllowPrivateTargets: true})
	u.until("the member is on the roster", func() bool { return u.do("swarm.status", `{}`).at("members.0.capacity.gpu") == "2" })
	stored.Token = beginWork(u)
	// The sample must not lead a later node to the port that the lost member had here.
	peers := must(os.ReadFile(filepath.Join(dir, "peers")))(t)
	loseAMember(u)
	bundle := export(u)
	stored.Reads = readAll(u)
	interrupt(u, wall)
	check(t, os.CopyFS(filepath.Join(parts, folderPart), os.DirFS(dir)))
	backup := backUp(u)
	stored.Time = wall.now().UTC()

	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // the outputs stay as they came
	check(t, encoder.Encode(stored))
	for name, content := range map[string][]byte{
		folderPart + "/peers": peers, backupPart: backup, bundlePart: bundle, valuesPart: encoded.Bytes(),
	} {
		check(t, os.WriteFile(filepath.Join(parts, name), content, 0o600))
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestCompression) })
	check(t, errors.Join(archive.AddFS(os.DirFS(parts)), archive.Close(), os.MkdirAll(filepath.Dir(path), 0o755)))
	check(t, os.WriteFile(path, packed.Bytes(), 0o644))
}
