package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/moot/moot/cmd/moot/internal/settings"
	"github.com/moot/moot/cmd/moot/internal/wrap"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/api"
	"github.com/moot/moot/internal/api/mcp"
)

const wireList = "../../test/rules/testdata/wire.txt"

// nameSet has a line for each name that users' programs may rely on.
type nameSet map[string]bool

func (s nameSet) add(words ...string) {
	s[strings.Join(strings.Fields(strings.Join(words, " ")), " ")] = true
}

// -update adds lines to the list, and never drops one.
func TestTheNamesOfTheWireAndTheCommandLineStay(t *testing.T) {
	names := nameSet{}
	if err := errors.Join(names.addRoutes(), names.addTools(), names.addValues(), names.addMetrics()); err != nil {
		t.Fatal(err)
	}
	names.addCommands()
	for _, kind := range contracts.LedgerKinds() {
		names.add("ledger", string(kind))
	}
	for _, event := range contracts.EventTypes() {
		names.add("event", event.Name())
		for _, field := range event.Fields() {
			names.add("event", event.Name(), field)
		}
	}

	listed, err := os.ReadFile(wireList)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listed)) {
		if line = strings.TrimSpace(line); !names[line] {
			t.Errorf("%q is gone or has changed, which breaks users' programs: see docs/compatibility.md", line)
		}
	}
	switch all := strings.Join(slices.Sorted(maps.Keys(names)), "\n") + "\n"; {
	case t.Failed() || all == string(listed):
	case !*update:
		t.Error("there are new names: run go test ./cmd/moot -run TestTheNamesOfTheWire -update")
	default:
		if err := os.WriteFile(wireList, []byte(all), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// shape is the part of a JSON Schema that programs depend on.
type shape struct {
	Ref          string `json:"$ref"`
	Type, Format string
	AnyOf        []shape
	Items        *shape
	Properties   map[string]shape
	Required     []string
	Values       json.RawMessage `json:"additionalProperties"`
}

func (s shape) String() string {
	var values shape
	switch {
	case s.Ref != "":
		return s.Ref[strings.LastIndex(s.Ref, "/")+1:]
	case s.AnyOf != nil:
		return fmt.Sprint("any of ", s.AnyOf)
	case s.Items != nil:
		return "list of " + s.Items.String()
	case json.Unmarshal(s.Values, &values) == nil:
		return "object of " + values.String()
	case s.Type == "":
		return "JSON"
	}
	return s.Type + " " + s.Format
}

func (s nameSet) addFields(owner string, of shape) {
	s.add(owner, of.String())
	for name, field := range of.Properties {
		if !slices.Contains(of.Required, name) {
			name += "?"
		}
		s.add(owner+"."+name, field.String())
	}
}

func (s nameSet) addRoutes() error {
	type body struct {
		Content map[string]struct{ Schema shape }
	}
	type parameter struct{ In, Name string }
	var doc struct {
		Paths map[string]map[string]struct {
			OperationID string
			RequestBody body
			Responses   map[string]body
		}
		Components struct {
			Schemas    map[string]shape
			Parameters map[string]parameter
		}
	}
	text, err := api.OpenAPI("")
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &doc); err != nil {
		return err
	}
	for path, methods := range doc.Paths {
		for method, endpoint := range methods {
			route := "route " + path + " " + strings.ToUpper(method)
			s.add(route, endpoint.OperationID)
			for way, b := range map[string]body{"takes": endpoint.RequestBody, "gives": endpoint.Responses["200"]} {
				for mediaType, content := range b.Content {
					s.add(route, way, mediaType, content.Schema.String())
				}
			}
		}
	}
	for _, p := range doc.Components.Parameters {
		s.add(p.In, p.Name)
	}
	for name, schema := range doc.Components.Schemas {
		if strings.ContainsAny(name, "[]./") {
			err = errors.Join(err, fmt.Errorf("the schema %q has the name of a Go type", name))
		}
		s.addFields("schema "+name, schema)
	}
	return err
}

func (s nameSet) addTools() error {
	inputs, err := mcp.Inputs()
	for name, text := range inputs {
		var input shape
		err = errors.Join(err, json.Unmarshal(text, &input))
		s.addFields("tool "+name, input)
	}
	return err
}

// addValues adds the words that fields take: error codes, states, tiers and the like.
func (s nameSet) addValues() error {
	paths, err := filepath.Glob("../../contracts/*.go")
	if err != nil {
		return err
	}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.ValueSpec)
			if !ok || len(spec.Values) != 1 || !spec.Names[0].IsExported() {
				continue
			}
			switch value, ok := spec.Values[0].(*ast.BasicLit); {
			case !ok || value.Kind != token.STRING:
			case spec.Type == nil:
				s.add("value", spec.Names[0].Name, value.Value)
			case fmt.Sprint(spec.Type) == "Code":
				s.add("error", value.Value, fmt.Sprint(contracts.Code(strings.Trim(value.Value, `"`)).Status()))
			default:
				s.add("value", fmt.Sprint(spec.Type), value.Value)
			}
		}
	}
	return nil
}

// addMetrics reads the reference, which another test holds to what a node serves.
func (s nameSet) addMetrics() error {
	page, err := os.ReadFile("../../docs/metrics.md")
	for _, row := range regexp.MustCompile(`(?m)^\| .(moot_\w+). \| (\w+) \|([^|:]*)`).FindAllStringSubmatch(string(page), -1) {
		s.add("metric", row[1], row[2])
		for _, label := range regexp.MustCompile(`\w+`).FindAllString(row[3], -1) {
			s.add("metric", row[1], "by", label)
		}
	}
	return err
}

func TestNoFieldTakesTheNameOfAClientsFlag(t *testing.T) {
	shared := pflag.NewFlagSet("", pflag.ContinueOnError)
	new(app).defineFlags(shared)
	visit(newRoot(), func(cmd *cobra.Command) {
		shared.VisitAll(func(want *pflag.Flag) {
			if f := cmd.Flags().Lookup(want.Name); f != nil && cmd.Annotations[operationKey] != "" && !settings.Marked(f) {
				t.Errorf("%s has a --%s of its own", cmd.CommandPath(), f.Name)
			}
		})
	})
}

func (s nameSet) addCommands() {
	for _, name := range []string{apiKeyVariable, wrap.AgentVariable, wrap.FenceVariable, wrap.RequestVariable, wrap.TraceVariable, wrap.UnitsPrefix, wrap.AmountPrefix} {
		s.add("variable", name)
	}
	visit(newRoot(), func(cmd *cobra.Command) {
		if cmd.Name() == guardName {
			return
		}
		s.add("command", cmd.CommandPath())
		for _, alias := range cmd.Aliases {
			s.add("command", cmd.Parent().CommandPath(), alias)
		}
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			s.add("command", cmd.CommandPath(), "--"+f.Name)
			if f.Shorthand != "" {
				s.add("command", cmd.CommandPath(), "-"+f.Shorthand)
			}
			if settings.Marked(f) {
				s.add("setting", settings.Variable(f.Name))
			}
		})
	})
}
