// Package rules holds the house rules, as tests.
package rules

import (
	"bytes"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/moot/moot/contracts"
)

const module = "github.com/moot/moot"

var update = flag.Bool("update", false, "rewrite the list of public names")

// sources gives each file that is no test, by its path from the root.
func sources(t *testing.T) map[string]*ast.File {
	files := map[string]*ast.File{}
	err := fs.WalkDir(os.DirFS("../.."), ".", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			files[path], err = parser.ParseFile(token.NewFileSet(), filepath.Join("../..", path), nil, parser.ParseComments)
		}
		return err
	})
	if err != nil || len(files) < 100 {
		t.Fatalf("%d files: %v", len(files), err)
	}
	return files
}

func imports(file *ast.File) (paths []string) {
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		paths = append(paths, path)
	}
	return paths
}

func within(path, folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") }

func TestImportsFollowTheTable(t *testing.T) {
	allowed := map[string][]string{
		"contracts": {}, "consensus": {}, "gossip": {}, "internal/tabular": {},
		"proof":              {"contracts"},
		"fsm":                {"contracts", "proof"},
		"node":               {"contracts", "proof", "fsm", "consensus", "gossip"},
		"client":             {"contracts", "proof"},
		"internal/api":       {"contracts", "client"},
		"internal/console":   {"contracts", "client", "internal/exact", "internal/questions", "internal/tabular"},
		"internal/questions": {"contracts", "internal/tabular"},
		"internal/exact":     {},
		"internal/listener":  {"contracts"},
		"internal/showcase":  {"contracts", "client", "agents"},
		"agents":             {"contracts", "client", "internal/tabular"},
	}
	for path, file := range sources(t) {
		free := !strings.Contains(path, "/") || slices.ContainsFunc([]string{"cmd", "test", "bench", "examples"}, func(f string) bool { return within(path, f) })
		var may []string
		for folder, others := range allowed {
			if within(path, folder) {
				may = slices.Concat(others, []string{folder})
			}
		}
		for _, imported := range imports(file) {
			ours := strings.TrimPrefix(strings.TrimPrefix(imported, module), "/")
			if within(imported, module) && !free && !slices.ContainsFunc(may, func(f string) bool { return within(ours, f) }) {
				t.Errorf("%s may not import %s", path, imported)
			}
		}
	}
}

func TestTheStateMachineSeesNothingOfTheWorld(t *testing.T) {
	banned := map[string][]string{
		"time": {"Now", "Since", "Until", "After", "AfterFunc", "Sleep", "Tick", "NewTimer", "NewTicker", "Local", "LoadLocation"},
		"os":   {"Getenv", "LookupEnv", "Environ", "Hostname", "Getpid", "Args"},
	}
	for path, file := range sources(t) {
		if !within(path, "fsm") {
			continue
		}
		for _, imported := range imports(file) {
			if slices.ContainsFunc([]string{"math/rand", "crypto/rand", "hash/maphash", "net", "os/exec"}, func(f string) bool { return within(imported, f) }) {
				t.Errorf("%s imports %s", path, imported)
			}
		}
		for node := range ast.Preorder(file) {
			if use, ok := node.(*ast.SelectorExpr); ok && slices.Contains(banned[fmt.Sprint(use.X)], use.Sel.Name) {
				t.Errorf("%s uses %s.%s", path, use.X, use.Sel.Name)
			}
		}
	}
}

// A line of the list may be added with -update, and never changed or dropped.
func TestThePublicNamesAreThoseListed(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, module, module+"/contracts", module+"/proof", module+"/client", module+"/agents")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal(err)
	}
	qualify := func(p *types.Package) string {
		if first, _, _ := strings.Cut(p.Path(), "/"); strings.Contains(first, ".") && !slices.ContainsFunc(loaded, func(l *packages.Package) bool { return l.PkgPath == p.Path() }) {
			t.Errorf("a public name shows a type of %s", p.Path())
		}
		return p.Name()
	}
	var lines []string
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				lines = append(lines, describe(object, qualify)...)
			}
		}
	}
	lines = slices.DeleteFunc(lines, unpromised(t).MatchString)
	slices.Sort(lines)
	got := []byte(strings.Join(lines, "\n") + "\n")
	if *update {
		if err := os.WriteFile("testdata/api.txt", got, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile("testdata/api.txt"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the public names have changed: run go test ./test/rules -update, and check that no line is lost (%v)", err)
	}
}

// unpromised matches the lines of the names whose comment says that they promise nothing.
func unpromised(t *testing.T) *regexp.Regexp {
	patterns := builtinOnly()
	for path, file := range sources(t) {
		if folder := filepath.Dir(path); folder != "contracts" && folder != "proof" {
			continue
		}
		for _, decl := range file.Decls {
			switch d := decl.(type) {
			case *ast.FuncDecl:
				name := fmt.Sprint(file.Name, `\.`, d.Name)
				if d.Recv != nil {
					name = fmt.Sprintf(`\(\*?%s\.%s\)\.%s`, file.Name, strings.TrimPrefix(types.ExprString(d.Recv.List[0].Type), "*"), d.Name)
				}
				if strings.Contains(d.Doc.Text(), "promises nothing") {
					patterns = append(patterns, "func "+name)
				}
			case *ast.GenDecl:
				if d.Tok == token.TYPE && strings.Contains(d.Doc.Text(), "promises nothing") {
					patterns = append(patterns, fmt.Sprintf(`(type |func \(\*?)%s\.%s`, file.Name, d.Specs[0].(*ast.TypeSpec).Name))
				}
			}
		}
	}
	return regexp.MustCompile(`^(` + strings.Join(patterns, "|") + `)\b`)
}

// builtinOnly matches the operations that only built-in agents may call, and the types that no other has.
func builtinOnly() (patterns []string) {
	own, shared := map[reflect.Type]bool{}, map[reflect.Type]bool{}
	for _, op := range contracts.Operations() {
		into := shared
		if op.Permission() == contracts.MayBeBuiltin {
			into = own
			patterns = append(patterns, `var contracts\.(?i:`+strings.NewReplacer(".", "", "_", "").Replace(op.Name())+`)`)
		}
		collect(op.InputType(), into)
		collect(op.OutputType(), into)
	}
	for t := range own {
		if !shared[t] && t.Name() != "" {
			patterns = append(patterns, `(type |func \(\*?)contracts\.`+regexp.QuoteMeta(t.Name()))
		}
	}
	return patterns
}

func collect(t reflect.Type, into map[reflect.Type]bool) {
	if into[t] {
		return
	}
	switch into[t] = true; t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		collect(t.Elem(), into)
	case reflect.Struct:
		for field := range t.Fields() {
			collect(field.Type, into)
		}
	}
}

func describe(object types.Object, qualify types.Qualifier) []string {
	named, isType := object.Type().(*types.Named)
	if _, declared := object.(*types.TypeName); !isType || !declared {
		return []string{types.ObjectString(object, qualify)}
	}
	name := "type " + types.TypeString(named, qualify)
	lines := []string{name + " struct"}
	if fields, ok := named.Underlying().(*types.Struct); ok {
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				tag, _, _ := strings.Cut(fields.Tag(i), " ")
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s, %s %s %s", name, field.Name(), types.TypeString(field.Type(), qualify), tag)))
			}
		}
	} else {
		lines[0] = name + " " + types.TypeString(named.Underlying(), qualify)
	}
	for method := range named.Methods() {
		if method.Exported() {
			lines = append(lines, types.ObjectString(method, qualify))
		}
	}
	return lines
}
