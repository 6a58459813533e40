// Package policy is how one member decides its votes: rules in the expr
// language, which must all hold for a yes.
//
// Whatever goes wrong while a rule runs is a no, with the reason. The package
// makes no compatibility promise.
package policy

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 256 << 10

// Policy is a compiled file. A nil one votes yes.
type Policy struct{ rules []rule }

type rule struct {
	line    int // the first, from 1
	text    string
	comment string // the line above it, which is the reason of its no
	program *vm.Program
}

// Load reads and compiles a file. No path gives no policy.
func Load(path string) (*Policy, error) {
	if path == "" {
		return nil, nil //nolint:nilnil // a nil policy is one
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("read the vote policy: %w", err)
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read the vote policy: %w", err)
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("the vote policy %s has more than 256 KiB: shorten it", path)
	}
	p, err := Compile(string(text))
	if err != nil {
		return nil, fmt.Errorf("the vote policy %s does not compile: %w", path, err)
	}
	return p, nil
}

// Compile takes a rule from each line. Its errors name the line.
func Compile(text string) (*Policy, error) {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	p := &Policy{split(lines)}
	if len(p.rules) == 0 {
		// An editor that is halfway through saving must not make a member say yes to all.
		return nil, errors.New("it has no rule: write one on each line, or true to vote yes on everything")
	}
	for i := range p.rules {
		if err := p.rules[i].compile(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Len is the number of rules.
func (p *Policy) Len() int { return len(p.rules) }

// split lets a rule go on over lines that are indented further or close a
// bracket, and over as many as it takes for it to be a whole expression.
func split(lines []string) (rules []rule) {
	comment := ""
	for at := 0; at < len(lines); {
		if text, ok := commentOn(lines[at]); ok {
			comment, at = text, at+1
			continue
		}
		end := ruleEnd(lines, at)
		kept := append([]string{}, lines[at:end]...)
		for i, line := range kept {
			if _, ok := commentOn(line); ok {
				kept[i] = ""
			}
		}
		rules = append(rules, rule{line: at + 1, text: strings.Join(kept, "\n"), comment: comment})
		comment, at = "", end
	}
	return rules
}

func ruleEnd(lines []string, start int) int {
	end, text := start+1, lines[start]
	for next := end; next < len(lines); next++ {
		line := lines[next]
		if _, ok := commentOn(line); ok {
			continue
		}
		if indent(line) <= indent(lines[start]) && !strings.ContainsAny(strings.TrimSpace(line)[:1], ")]}&|?:") && !unfinished(text) {
			break
		}
		end, text = next+1, text+"\n"+line
	}
	return end
}

// unfinished reports that a text ends where an expression cannot.
func unfinished(text string) bool {
	_, err := parser.Parse(text)
	problem, ok := errors.AsType[*file.Error](err)
	return ok && strings.Contains(problem.Message, "EOF")
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// commentOn also takes an empty line. An indented # is expr's own, as in "# > 1".
func commentOn(line string) (text string, ok bool) {
	if text, ok = strings.CutPrefix(line, "#"); !ok {
		text, ok = strings.CutPrefix(strings.TrimSpace(line), "//")
	}
	return strings.TrimSpace(text), ok || text == ""
}

func (r *rule) compile() (err error) {
	// expr would read such a letter as another, and the rule would quietly mean something else.
	if !utf8.ValidString(r.text) {
		return fmt.Errorf("line %d: the rule is not UTF-8: save the file as UTF-8 or UTF-16", r.line)
	}
	guard := new(guard)
	// uniq takes quadratic time in one step, where nothing can stop it.
	r.program, err = expr.Compile(r.text, expr.Env(scope{}), expr.DisableBuiltin("uniq"), expr.Patch(guard))
	switch {
	case err != nil:
		return errors.New(r.explain(err))
	case guard.loosePattern:
		return fmt.Errorf("line %d: the pattern after matches must be written out, or a proposer could make it run for ever", r.line)
	}
	if kind := r.program.Node().Type(); kind != nil && kind.Kind() != reflect.Bool && kind.Kind() != reflect.Interface {
		return fmt.Errorf("line %d: the rule gives %s: write one that is true or false", r.line, kind)
	}
	return nil
}

// explain places an error in the file. One at the very end is the rule's as a
// whole, which may have run on into the lines of others.
func (r *rule) explain(err error) string {
	problem, ok := errors.AsType[*file.Error](err)
	if ok && strings.Contains(problem.Message, `Operator("#")`) {
		return fmt.Sprintf("line %d: # starts a comment only in the first column: write // anywhere else", r.line+problem.Line-1)
	}
	switch {
	case !ok:
		return fmt.Sprintf("line %d: %v", r.line, err)
	case strings.Contains(problem.Message, "EOF"):
		return fmt.Sprintf("line %d: the rule is not finished: close its brackets, and end it with a value", r.line)
	case problem.Line > 1:
		return fmt.Sprintf("line %d, in the rule that starts on line %d: %s", r.line+problem.Line-1, r.line, problem.Message)
	}
	return fmt.Sprintf("line %d: %s", r.line, problem.Message)
}
