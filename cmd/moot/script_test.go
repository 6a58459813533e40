//go:build unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

const patience = 90 * time.Second

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"moot": main}) }

// TestScripts runs testdata/*.txtar against real node processes. The
// environment keeps each off the default ports and the user's own folders.
func TestScripts(t *testing.T) {
	dir, files := "testdata", []string(nil)
	if testing.Short() { // only the commands that do several things at once
		dir = ""
		for _, name := range []string{"approval_run", "each", "events", "lock_run", "mcp", "resources", "service", "work"} {
			files = append(files, filepath.Join("testdata", name+".txtar"))
		}
	}
	testscript.Run(t, testscript.Params{
		Dir: dir, Files: files, RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Vars = append(env.Vars, "HOME="+home, "XDG_STATE_HOME="+home+"/state", "XDG_CONFIG_HOME="+home+"/config",
				"MOOT_HTTP=127.0.0.1:0", "MOOT_CLUSTER=127.0.0.1:0", "GORACE=atexit_sleep_ms=0")
			return os.Mkdir(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "until": until, "keep": keep, "ended": ended},
	})
}

// exits CODE PROGRAM... runs a program and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}

// until PATTERN PROGRAM... runs a program until it succeeds with such output.
func until(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile("(?m)" + args[0])
	await(ts, func() bool { return ts.Exec(args[1], args[2:]...) == nil && pattern.MatchString(ts.ReadFile("stdout")) })
}

// keep NAME PATTERN sets a variable to the pattern's group in the last output.
func keep(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("the output has no %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// ended FILE waits until the process whose id is in the file has ended. One
// whose parent died stays a zombie where nothing reaps orphans.
func ended(ts *testscript.TestScript, _ bool, args []string) {
	id := strings.TrimSpace(ts.ReadFile(args[0]))
	await(ts, func() bool {
		if stat, err := os.ReadFile("/proc/" + id + "/stat"); err == nil {
			return strings.Contains(string(stat), ") Z ")
		}
		return ts.Exec("sh", "-c", "kill -0 "+id) != nil
	})
}

func await(ts *testscript.TestScript, reached func() bool) {
	for limit := time.Now().Add(patience); !reached(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(limit) {
			ts.Fatalf("it did not happen within %v", patience)
		}
	}
}
