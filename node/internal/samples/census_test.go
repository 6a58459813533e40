package samples

import (
	"bytes"
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"

	"github.com/moot/moot/consensus"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node/internal/backup"
)

// A key is a domain, a table and the row's name. That of a timer is its time, its domain and its kind.
const (
	tableAt     = 4
	timersTable = 1
	kindAt      = tableAt + 1 + 8 + 8
)

// tooLarge is the one kind of timer that no sample can have: it is set only
// when one call deletes some 400 MiB of tables.
const tooLarge = "ChunkRemoval"

// numbered gives the names of a file's first list of constants, which counts from 1.
func numbered(t *testing.T, path string) (names []string) {
	file := must(parser.ParseFile(token.NewFileSet(), filepath.Join("../../../fsm/internal", path), nil, 0))(t)
	for _, decl := range file.Decls {
		if list, ok := decl.(*ast.GenDecl); ok && list.Tok == token.CONST && names == nil {
			for _, spec := range list.Specs {
				names = append(names, spec.(*ast.ValueSpec).Names[0].Name)
			}
		}
	}
	if len(names) < 20 {
		t.Fatalf("%s begins with the constants %v", path, names)
	}
	return names
}

type quiet struct{ pebble.Logger }

func (quiet) Infof(string, ...any) {}

// hasEveryRecord reads the backup as it is, since a restore would change it.
func hasEveryRecord(t *testing.T, sample fs.FS) {
	dir := filepath.Join(t.TempDir(), "state")
	check(t, consensus.ReadCheckpoint(must(backup.Open(bytes.NewReader(must(fs.ReadFile(sample, backupPart))(t))))(t), dir))
	db := must(pebble.Open(dir, &pebble.Options{ReadOnly: true, Logger: quiet{pebble.DefaultLogger}}))(t)
	var tables, kinds [256]bool
	rows := must(db.NewIter(nil))(t)
	for rows.First(); rows.Valid(); rows.Next() {
		if key := rows.Key(); len(key) > tableAt {
			if tables[key[tableAt]] = true; key[tableAt] == timersTable {
				kinds[key[kindAt]] = true
			}
		}
	}
	check(t, errors.Join(rows.Close(), db.Close()))

	const advice = "have content_test.go store one, and see docs/compatibility.md"
	for i, name := range numbered(t, "store/tables.go") {
		if !tables[i+1] && name != "EndOfTables" {
			t.Errorf("the sample has no row of the table %s: %s", name, advice)
		}
	}
	for i, name := range numbered(t, "timers/timers.go") {
		if !kinds[i+1] && name != tooLarge {
			t.Errorf("the sample has no timer of the kind %s: %s", name, advice)
		}
	}

	records := map[string]json.RawMessage{}
	for line := range bytes.Lines(must(fs.ReadFile(sample, bundlePart))(t)) {
		check(t, json.Unmarshal(line, &records))
	}
	for field := range reflect.TypeFor[contracts.BundleRecord]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); records[name] == nil {
			t.Errorf("the bundle has no record of the kind %s: %s", name, advice)
		}
	}
}
