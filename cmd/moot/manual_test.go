package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var (
	codeSpan = regexp.MustCompile("(?ms)^ *```.*?^ *```|^    [^\n]+|`[^`\n]+`")
	// A command line ends where the shell takes over, or the wrapped command begins.
	commandLine = regexp.MustCompile("(?m)(?:^ *|[`(]|[|&;] +)moot ([a-z].*?)(?: -- | [|#>&]|[`;)]|$)")
	quoted      = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	longFlag    = regexp.MustCompile("(?:^`| )--([a-z][a-z-]*)")
)

// lookalikes are the labels of hashes, and flags of curl.
var lookalikes = []string{"moot plan 1", "moot ledger entry 1", "moot ledger seal 1", "--cacert", "--data-binary"}

// strangers gives the commands and flags in a page that moot lacks, and counts the command lines.
func strangers(page string) (unknown []string, lines int) {
	root, anywhere := newRoot(), map[string]bool{"help": true}
	root.InitDefaultCompletionCmd()
	visit(root, func(cmd *cobra.Command) {
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { anywhere[f.Name] = true })
	})
	for _, code := range codeSpan.FindAllString(page, -1) {
		code = quoted.ReplaceAllString(code, "TEXT")
		if alone := longFlag.FindStringSubmatch(code); strings.HasPrefix(code, "`--") && alone != nil && !anywhere[alone[1]] {
			unknown = append(unknown, "--"+alone[1])
		}
		for _, match := range commandLine.FindAllStringSubmatch(code, -1) {
			lines++
			cmd, rest, err := root.Find(strings.Fields(match[1]))
			if err != nil || !cmd.HasParent() || cmd.HasSubCommands() && cmd.Flags().Lookup("addr") == nil && len(rest) > 0 && rest[0] != "--help" {
				unknown = append(unknown, "moot "+match[1])
				continue
			}
			for _, flag := range longFlag.FindAllStringSubmatch(match[1], -1) {
				if flag[1] != "help" && cmd.Flag(flag[1]) == nil {
					unknown = append(unknown, fmt.Sprintf("%s --%s", cmd.CommandPath(), flag[1]))
				}
			}
		}
	}
	return unknown, lines
}

func TestTheManualNamesOnlyCommandsAndFlagsThatExist(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	total := 0
	for _, path := range append(pages, "../../README.md", "../../examples/README.md") {
		page, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(string(page), generated) {
			continue
		}
		unknown, lines := strangers(string(page))
		unknown = slices.DeleteFunc(unknown, func(name string) bool { return slices.Contains(lookalikes, name) })
		if total += lines; len(unknown) > 0 {
			t.Errorf("%s names %q", path, unknown)
		}
	}
	if total < 300 {
		t.Errorf("only %d command lines were found", total)
	}
}

func TestUnknownCommandsAndFlagsAreFound(t *testing.T) {
	unknown, _ := strangers("Run `moot task lisp`, `moot stat` or `moot node` with `--no-agents` or `--agents none`.\n" +
		"```sh\nmoot work echo --leese 1s -- ls --all\nmoot task list --json | jq --raw-output .\nmoot ask 'why --not'\n```\n")
	want := []string{"moot task lisp", "moot stat", "--no-agents", "moot work --leese"}
	if !slices.Equal(unknown, want) {
		t.Errorf("got %q", unknown)
	}
}
