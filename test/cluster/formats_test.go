package cluster

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"

	"github.com/moot/moot/test/harness"
)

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
