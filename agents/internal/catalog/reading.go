package catalog

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
)

// Reading is all that knowledge adds to a file. With the version, it fixes the
// table, and so it is what an answer keeps as read_as.
type Reading struct {
	File     contracts.FileReading     `json:"file,omitzero"`
	Columns  []contracts.ColumnReading `json:"columns,omitzero"`
	Warnings []Warning                 `json:"warnings,omitzero"`
}

// Warning is what an answer that uses a column has to say.
type Warning struct {
	Column string `json:"column"`
	Text   string `json:"text"`
}

// Column gives what is decided about a column.
func (r Reading) Column(name string) contracts.ColumnReading {
	for _, c := range r.Columns {
		if c.Name == name {
			return c
		}
	}
	return contracts.ColumnReading{Name: name}
}

// With gives the reading after an edit of its file or of a column.
func (r Reading) With(edit *contracts.EditStructure) Reading {
	if r.File = edit.OfFile().Over(r.File); edit.Column != "" {
		others := slices.DeleteFunc(slices.Clone(r.Columns), func(c contracts.ColumnReading) bool { return c.Name == edit.Column })
		others = append(others, edit.OfColumn().Over(r.Column(edit.Column)))
		r.Columns = others
		r.Warnings = slices.DeleteFunc(slices.Clone(r.Warnings), func(w Warning) bool { return w.Column == edit.Column })
	}
	return r
}

// stored is nil for a file that is read as it is found.
func (r Reading) stored() json.RawMessage {
	data, _ := json.Marshal(r) // it has only strings, numbers and flags
	if string(data) == "{}" {
		return nil
	}
	return data
}

// hash covers what bears on parsing.
func (r Reading) hash() [sha256.Size]byte {
	columns := slices.SortedFunc(slices.Values(r.Columns), func(a, b contracts.ColumnReading) int { return strings.Compare(a.Name, b.Name) })
	for i := range columns {
		columns[i].Key = nil
	}
	return sha256.Sum256(Reading{File: r.File, Columns: columns}.stored())
}
