// Package definitions takes definitions out of documents, and turns their words
// into columns, conditions and formulas. It reads and changes nothing else.
//
// Every word that carries meaning is accounted for in a [Meaning]. If one is not,
// the error names it.
package definitions

import (
	"slices"

	"github.com/moot/moot/contracts"
)

// Definition is what a document says that a term means.
type Definition struct {
	Term string
	// Names are the term's other names.
	Names []string
	// Words define it.
	Words string
	// Line is where it starts, from 1.
	Line int
	// Explicit says that the document marks it as a definition, as a glossary or
	// "means" does. Any other may be a mere statement, and is worth no question.
	Explicit bool
	// SameWord says that the term and the words are two names, of which either may be the known one.
	SameWord bool
}

// Kind says what a term stands for.
type Kind string

// The kinds of meanings.
const (
	Synonym Kind = "synonym" // a column
	Filter  Kind = "filter"  // a condition on rows
	Formula Kind = "formula"
)

// Meaning is defining words, resolved. A column of the table itself names no
// table, and one of a linked table does.
type Meaning struct {
	Kind  Kind
	Table string
	// Value is ready for a plan: the concepts that it uses are written out.
	Value contracts.Expression
	// Written is Value with [contracts.OpConcept] in the place of each concept, and Uses has their keys.
	Written contracts.Expression
	Uses    []string
	// Notes are sentences that say what was assumed.
	Notes []string
}

// Problem says why words have no one meaning. Every error of the package is one.
type Problem struct {
	// Reason is a sentence for a person.
	Reason string
	// Unknown has the words that could not be used.
	Unknown []string
	// Tables has those in which the words have a meaning, if there are several.
	Tables []string
	// Options has the readings of the words in Ambiguous, if there are several.
	Ambiguous string
	Options   []string
}

func (p *Problem) Error() string { return p.Reason }

// rewrite copies an expression, and lets change alter each part, the operands first.
// It stays out of sub-queries, which have tables of their own.
func rewrite(e contracts.Expression, change func(*contracts.Expression)) contracts.Expression {
	e.Args = slices.Clone(e.Args)
	for i := range e.Args {
		e.Args[i] = rewrite(e.Args[i], change)
	}
	if e.Where != nil {
		e.Where = new(rewrite(*e.Where, change))
	}
	change(&e)
	return e
}
