//go:build unix

package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/test/harness"
)

const checkout = "../.."

var (
	shellBlock = regexp.MustCompile("(?ms)^ *```(?:sh|bash|shell|console)\n(.*?)^ *```")
	// The first group is a line without its comment. A quoted # starts none.
	uncommented = regexp.MustCompile(`^((?:'[^']*'|"[^"]*"|[^#])*)`)
)

func commandsOf(markdown string) (commands []string) {
	for _, block := range shellBlock.FindAllStringSubmatch(strings.ReplaceAll(markdown, "\r\n", "\n"), -1) {
		for line := range strings.Lines(strings.ReplaceAll(block[1], "\\\n", "")) {
			// Whether a command stays in the background is for its entry in readmeCommands to say.
			if command := strings.TrimRight(strings.TrimSpace(uncommented.FindString(line)), " &"); command != "" {
				commands = append(commands, command)
			}
		}
	}
	return commands
}

// newcomer types commands in the root of the checkout, with a new home folder.
type newcomer struct {
	t   *testing.T
	env []string
}

func (n newcomer) start(line string) *harness.Process {
	return harness.Shell(n.t, checkout, n.env, line)
}

func (n newcomer) try(line string, shown ...string) error {
	p := n.start(line)
	if status := p.Wait(); status != 0 {
		return fmt.Errorf("it exits with %d:\n%s", status, p.Output())
	}
	return shows(p.Output(), shown)
}

func (n newcomer) sees(line string, shown ...string) {
	if err := n.try(line, shown...); err != nil {
		n.t.Fatalf("%s: %v", line, err)
	}
}

func (n newcomer) awaits(line string, shown ...string) {
	harness.Eventually(n.t, line, func() error { return n.try(line, shown...) })
}

// readmeCommand is what the test does with the lines that match a pattern.
type readmeCommand struct {
	pattern string
	check   func(n newcomer, line string)
}

var readmeCommands = []readmeCommand{
	// Running these would start this test again, or write outside its folders. What they
	// do is tested by the command's scripts and in test/dist.
	{`make (demo|install|test|build|dist)`, func(n newcomer, line string) {
		if rule := "\n" + strings.TrimPrefix(line, "make ") + ":"; !strings.Contains(string(must(os.ReadFile(checkout+"/Makefile"))(n.t)), rule) {
			n.t.Errorf("the Makefile has no rule for %q", line)
		}
	}},
	{`moot node`, func(n newcomer, line string) {
		n.start(line)
		n.awaits("moot whoami", "account: owner")
	}},
	{`moot work echo .*`, func(n newcomer, line string) {
		n.start(line)
		n.awaits("moot token list owner-agent", "...owner-agent...")
	}},
	{`moot task submit echo .*`, func(n newcomer, line string) {
		n.sees(line, `{..."request_payload":{"a":1}...}`)
		n.sees("moot task list --state done", "...echo...")
	}},
	{`moot table upload .*`, func(n newcomer, line string) {
		n.sees(line)
		n.sees("moot table list", "customers ...", "orders ...")
	}},
	{`moot ask "total amount by city"`, func(n newcomer, line string) {
		n.sees(line, "Lisbon 89.75", "Oslo 27", "Porto 57.5")
	}},
	{`moot ask`, func(n newcomer, line string) {
		typed := filepath.Join(n.t.TempDir(), "typed")
		if err := os.WriteFile(typed, []byte("total amount by city\nonly in 2024\n"), 0o600); err != nil {
			n.t.Fatal(err)
		}
		n.sees(fmt.Sprintf("%s <'%s'", line, typed), "Lisbon 89.75", "Lisbon 36")
	}},
}

func TestTheReadmesCommandsWork(t *testing.T) {
	t.Parallel()
	n := newcomer{t, []string{"HOME=" + t.TempDir(), "MOOT_HTTP=" + harness.FreeAddr(), "MOOT_CLUSTER=" + harness.FreeAddr()}}
	unused := slices.Clone(readmeCommands)
	for _, line := range commandsOf(string(must(os.ReadFile(checkout + "/README.md"))(t))) {
		matches := func(c readmeCommand) bool { return regexp.MustCompile("^(" + c.pattern + ")$").MatchString(line) }
		i := slices.IndexFunc(readmeCommands, matches)
		if i < 0 {
			t.Fatalf("the README has %q: say in readmeCommands what that must do", line)
		}
		readmeCommands[i].check(n, line)
		unused = slices.DeleteFunc(unused, matches)
	}
	for _, c := range unused {
		t.Errorf("the README no longer has %q", c.pattern)
	}
}
