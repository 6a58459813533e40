package wrap

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"unicode/utf8"

	"github.com/moot/moot/cmd/moot/internal/procs"
	"github.com/moot/moot/contracts"
)

// shownOutput is the most bytes of a pinned command's output that a plan quotes.
const shownOutput = 200

// plan is what people approve. Its names are part of its hash, and so of every
// standing approval.
type plan struct {
	Argv          []string `json:"argv"`
	Folder        string   `json:"folder"`
	Program       string   `json:"program"`
	ProgramSHA256 string   `json:"program_sha256,omitzero"`
	Pins          []pin    `json:"pins,omitzero"`
}

type pin struct {
	File    string `json:"file,omitzero"`
	Command string `json:"command,omitzero"`
	Output  string `json:"output,omitzero"`
	SHA256  string `json:"sha256"`
}

// survey gives the plan as things are at this moment.
func (g Gated) survey(ctx context.Context) (p plan, err error) {
	var outputs []pin
	for _, line := range g.PinCommands { // first, as one may change a file
		taken, err := g.pinCommand(ctx, line)
		if err != nil {
			return p, err
		}
		outputs = append(outputs, taken)
	}
	for _, path := range g.PinFiles {
		sum, err := hashFile(path)
		if err != nil {
			return p, contracts.ErrInvalid.Errorf("--pin: %v", err)
		}
		p.Pins = append(p.Pins, pin{File: path, SHA256: sum})
	}
	p.Argv, p.Pins = g.Args, append(p.Pins, outputs...)
	if p.Folder, err = os.Getwd(); err == nil {
		p.Folder, err = filepath.EvalSymlinks(p.Folder)
	}
	if err != nil {
		return p, fmt.Errorf("find this folder: %w", err)
	}
	if p.Program, err = locate(p.Folder, g.Args[0]); err != nil {
		return p, err
	}
	// Some programs may be run and not read.
	if p.ProgramSHA256, err = hashFile(p.Program); errors.Is(err, fs.ErrPermission) {
		return p, nil
	}
	return p, err
}

// locate gives the file that would run, behind any links.
func locate(folder, name string) (string, error) {
	path, err := exec.LookPath(name)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	return filepath.Join(folder, path), nil
}

func hashFile(path string) (string, error) {
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is no plain file: pin each file, or with --pin-cmd a command that lists their hashes", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), err
}

func (g Gated) pinCommand(ctx context.Context, line string) (pin, error) {
	shell := []string{"sh", "-c", line}
	if runtime.GOOS == "windows" {
		shell = []string{"cmd", "/C", line}
	}
	sum, start := sha256.New(), new(opening)
	group, err := g.Watch.Start(procs.Command{Args: shell, Env: g.Agent.environment(g.Fence), Stdout: io.MultiWriter(sum, start), Stderr: os.Stderr})
	if err != nil {
		return pin{}, err
	}
	select {
	case <-group.Exited():
	case <-ctx.Done():
		group.Kill()
	}
	if exit := group.Wait(); exit.Code != 0 {
		return pin{}, contracts.ErrInvalid.Errorf("--pin-cmd %q ended with %s: give one that succeeds", line, exit.Text)
	}
	taken := pin{Command: line, SHA256: hex.EncodeToString(sum.Sum(nil))}
	if len(*start) <= shownOutput && utf8.Valid(*start) {
		taken.Output = string(*start)
	}
	return taken, nil
}

// opening keeps enough of an output to tell whether it can be quoted whole.
type opening []byte

func (o *opening) Write(p []byte) (int, error) {
	*o = append(*o, p[:min(len(p), shownOutput+1-len(*o))]...)
	return len(p), nil
}

// change names the first thing in which a later survey differs, or gives "".
func (p plan) change(later plan) string {
	switch {
	case p.Folder != later.Folder:
		return "the folder " + p.Folder
	case p.Program != later.Program || p.ProgramSHA256 != later.ProgramSHA256:
		return "the program " + p.Program
	}
	for i, was := range p.Pins {
		if was == later.Pins[i] {
			continue
		}
		if was.Command != "" {
			return fmt.Sprintf("the output of %q", was.Command)
		}
		return "the file " + was.File
	}
	return ""
}
