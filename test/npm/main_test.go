//go:build npm && unix

// Package npm tests moot with other people's clients, from npm. It needs Node 20
// or later, and "npm ci --prefix test/npm".
package npm

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/moot/moot/test/harness"
)

const tsc = "node_modules/.bin/tsc"

func TestMain(m *testing.M) {
	if out, err := exec.Command(tsc, "--noCheck").CombinedOutput(); err != nil {
		log.Fatalf("compile src (run \"npm ci --prefix test/npm\" first): %v\n%s", err, out)
	}
	harness.Main(m)
}

func TestTheTypeScriptIsWellTyped(t *testing.T) {
	t.Parallel()
	if out, err := exec.Command(tsc, "--noEmit", "--strict").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// script is a run of a program in src. It ends with its test.
type script struct {
	t      *testing.T
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *json.Decoder
	errors bytes.Buffer
}

func start(t *testing.T, name string, env []string, args ...string) *script {
	t.Helper()
	ctx, kill := context.WithTimeout(context.Background(), harness.Patience)
	s := &script{t: t, cmd: exec.CommandContext(ctx, "node", append([]string{"dist/" + name + ".js"}, args...)...)}
	s.cmd.Env, s.cmd.Stderr = append([]string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}, env...), &s.errors
	s.in, s.out = harness.Must(s.cmd.StdinPipe())(t), json.NewDecoder(harness.Must(s.cmd.StdoutPipe())(t))
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		kill()
		_ = s.cmd.Wait() // it has ended before, or the test has failed
		if t.Failed() {
			t.Logf("%s %s:\n%s", name, strings.Join(args, " "), &s.errors)
		}
	})
	return s
}

// news is a line that a script prints.
type news struct {
	Claimed  string `json:"claimed"`
	Server   int    `json:"server"`
	Approval string `json:"approval"`
	PlanHash string `json:"plan_hash"`
}

func (s *script) next() (n news) {
	s.t.Helper()
	if err := s.out.Decode(&n); err != nil {
		s.t.Fatalf("the script says no more: %v", err)
	}
	return n
}

// finish closes the input, requires a good end, and gives the remaining lines.
func (s *script) finish() (rest []news) {
	s.t.Helper()
	s.in.Close()
	for s.out.More() {
		rest = append(rest, s.next())
	}
	if err := s.cmd.Wait(); err != nil {
		s.t.Fatal(err)
	}
	return rest
}
