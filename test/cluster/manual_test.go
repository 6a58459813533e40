//go:build unix

package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/moot/moot/test/harness"
)

// step is a command of a manual page, with the lines that follow it.
type step struct {
	command string
	lines   []string
}

func stepsOf(t *testing.T, page string) (steps []step) {
	for line := range strings.Lines(string(must(os.ReadFile(page))(t))) {
		text, isCode := strings.CutPrefix(strings.TrimRight(line, "\r\n"), "    ")
		if command, starts := strings.CutPrefix(text, "$ "); isCode && starts {
			steps = append(steps, step{command: command})
		} else if isCode {
			last := &steps[len(steps)-1]
			last.lines = append(last.lines, text)
		}
	}
	return steps
}

var (
	hereDocument = regexp.MustCompile(`^cat > (\S+) <<EOF$`)
	argument     = regexp.MustCompile(`"[^"]*"|\S+`)
)

// follow runs a page's commands, each on the next node. What only reads is repeated
// until it shows what the page says, since agents work behind it.
func follow(t *testing.T, s *harness.Swarm, page string) {
	dir := t.TempDir()
	for i, step := range stepsOf(t, page) {
		if file := hereDocument.FindStringSubmatch(step.command); file != nil {
			if err := os.WriteFile(filepath.Join(dir, file[1]), []byte(strings.TrimSuffix(strings.Join(step.lines, "\n"), "EOF")), 0o600); err != nil {
				t.Fatal(err)
			}
			continue
		}
		command, status, _ := strings.Cut(step.command, "# exits with ")
		want, _ := strconv.Atoi(status)
		args := argument.FindAllString(command, -1)[1:]
		for j, arg := range args {
			if args[j] = strings.Trim(arg, `"`); filepath.Ext(arg) == ".csv" {
				args[j] = filepath.Join(dir, arg)
			}
		}
		run := func() error {
			p := harness.Run(t, []string{"MOOT_ADDR=" + s.Nodes[i%len(s.Nodes)].URL(), "MOOT_TOKEN=" + s.Token}, args...)
			if got := p.Wait(); got != want {
				return fmt.Errorf("it exits with %d:\n%s", got, p.Output())
			}
			return shows(p.Output(), step.lines)
		}
		if slices.Contains([]string{"list", "show", "get"}, args[1]) {
			harness.Eventually(t, step.command, run)
		} else if err := run(); err != nil {
			t.Fatalf("%s: %v", step.command, err)
		}
	}
}

// shows requires these whole lines in this order. Spacing is free, and ... stands for any text.
func shows(output string, lines []string) error {
	rest := strings.Split(output, "\n")
	for _, line := range lines {
		pattern := strings.NewReplacer(` \.\.\. `, `\s.*`, `\.\.\.`, `.*`, " ", `\s+`).Replace(regexp.QuoteMeta(strings.Join(strings.Fields(line), " ")))
		at := slices.IndexFunc(rest, regexp.MustCompile(`^\s*`+pattern+`\s*$`).MatchString)
		if at < 0 {
			return fmt.Errorf("it does not show %q:\n%s", line, output)
		}
		rest = rest[at+1:]
	}
	return nil
}
