package cluster

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moot/moot"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/test/harness"
)

var update = flag.Bool("update", false, "rewrite the samples of the current formats in testdata/formats")

// The samples are of a swarm that exists nowhere else, so their secrets guard nothing.
const (
	samples     = "testdata/formats"
	sampleToken = "the-owners-token-in-the-stored-samples"
)

// makeSamples gives a backup, and a killed node's folder that has some of its
// content in a snapshot and the rest only in log entries.
func makeSamples(t *testing.T) (backup string, folder *harness.Node) {
	s, tokenFile := harness.New(t), filepath.Join(t.TempDir(), "token")
	write(t, tokenFile, []byte(sampleToken))
	s.NewNode().Start("--owner-token-file", tokenFile)
	s.Token = sampleToken
	c := s.Client()
	put(t, c, "early", `{"z":1.50,"a":"é"}`)
	must(c.AgentCreate(t.Context(), contracts.CreateAgent{Name: "bot"}))(t)
	must(c.TaskSubmit(t.Context(), contracts.SubmitTask{RequestType: "job", RequestID: "first", RequestPayload: json.RawMessage("[1]")}))(t)
	acquire(t, c, "old")

	s, folder = restored(t, backUp(t, s, s.Nodes[0]))
	folder.Start()
	c = s.Client()
	put(t, c, "late", "2")
	must(c.TaskSubmit(t.Context(), contracts.SubmitTask{RequestType: "job", RequestID: "second", DependsOn: []string{"first"}}))(t)
	backup = backUp(t, s, folder)
	put(t, c, "logged", "3")
	folder.Kill()
	return backup, folder
}

func holdsTheSample(t *testing.T, s *harness.Swarm) {
	t.Helper()
	ctx, c := t.Context(), s.ClientAs(sampleToken)
	has(t, c, "early", `{"z":1.50,"a":"é"}`)
	has(t, c, "late", "2")
	must(c.TokenList(ctx, contracts.ListTokens{Account: "bot"}))(t)
	for _, id := range []string{"first", "second"} {
		got := must(c.TaskClaim(ctx, contracts.ClaimTasks{Types: []string{"job"}, Max: 2, Lease: anHour, Wait: forever}))(t).Tasks
		if len(got) != 1 || got[0].Request.RequestID != id || id == "first" && string(got[0].Request.RequestPayload) != "[1]" {
			t.Fatalf("claimed %+v, want %s", got, id)
		}
		must(c.TaskComplete(ctx, contracts.CompleteTask{Fence: got[0].Fence}))(t)
	}
}

func folderFormat(t *testing.T, dir string) int {
	var format struct{ Version int }
	if err := json.NewDecoder(bytes.NewReader(must(os.ReadFile(filepath.Join(dir, "moot.format")))(t))).Decode(&format); err != nil {
		t.Fatal(err)
	}
	return format.Version
}

// A sample of a format that was released is never written again.
func TestASampleOfEachFormatStillOpens(t *testing.T) {
	t.Parallel()
	backup, folder := makeSamples(t)
	content := must(os.ReadFile(backup))(t)
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := errors.Join(archive.AddFS(os.DirFS(folder.Dir)), archive.Close()); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string][]byte{
		fmt.Sprintf("backup-%d-entry-%d.moot", must(moot.CheckBackup(bytes.NewReader(content)))(t).Format, fsm.Version): content,
		fmt.Sprintf("folder-%d-entry-%d.zip", folderFormat(t, folder.Dir), fsm.Version):                                 packed.Bytes(),
	} {
		if *update {
			write(t, filepath.Join(samples, name), content)
		}
		if _, err := os.Stat(filepath.Join(samples, name)); err != nil {
			t.Errorf("%v: run go test ./test/cluster -run TestASampleOfEachFormat -update", err)
		}
	}

	for _, sample := range must(os.ReadDir(samples))(t) {
		t.Run(sample.Name(), func(t *testing.T) {
			path := filepath.Join(samples, sample.Name())
			if strings.HasPrefix(sample.Name(), "backup") {
				s, n := restored(t, path)
				n.Start()
				holdsTheSample(t, s)
				return
			}
			s, archive := harness.New(t), must(zip.OpenReader(path))(t)
			defer archive.Close()
			n := s.NewNode()
			if err := os.CopyFS(n.Dir, archive); err != nil {
				t.Fatal(err)
			}
			n.Start()
			has(t, s.ClientAs(sampleToken), "logged", "3")
			holdsTheSample(t, s)
		})
	}
}

func TestANewerFormatIsRefusedWithTheReleaseThatItNeeds(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	n, file := s.NewNode(), filepath.Join(t.TempDir(), "backup.moot")
	for _, versions := range []string{`"version":999,"time":[]`, `"version":1,"entry_version":999`} {
		head := "moot backup\n{" + versions + `,"release":"v9.1.0"}` + "\n"
		write(t, file, fmt.Appendf(nil, "%s%x\n", head, sha256.Sum256([]byte(head))))
		harness.Run(t, nil, "restore", file, "--data", n.Dir).Fails(`run moot "v9.1.0"`)
	}
	n.Dir = t.TempDir()
	format := []byte(`{"version":999,"release":"9.1.0"}`)
	write(t, filepath.Join(n.Dir, "moot.format"), fmt.Appendf(nil, "%s\ncrc32 %08x\n", format, crc32.ChecksumIEEE(format)))
	n.Launch("node").Fails("run moot 9.1.0 or later")
	harness.Run(t, nil, "recover", "--data", n.Dir).Fails("run moot 9.1.0 or later")
	if left := must(os.ReadDir(n.Dir))(t); len(left) != 1 {
		t.Errorf("the folder now has %v", left)
	}
}
