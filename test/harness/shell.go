package harness

import (
	"os"
	"path/filepath"
	"testing"
)

// Shell starts one command line in dir, as a user with [Binary] on the PATH
// would type it. The command takes the shell's place, so signals reach it.
func Shell(t testing.TB, dir string, env []string, line string) *Process {
	t.Helper()
	path := "PATH=" + filepath.Dir(Binary) + string(os.PathListSeparator) + os.Getenv("PATH")
	return run(t, "sh", append([]string{path}, env...), "-c", `cd "$0" && exec `+line, dir)
}
