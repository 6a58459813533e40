package ingest

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/moot/moot/agents/internal/sheet"
)

// Report says how a file was read. Only Quotes has text from below the header.
type Report struct {
	// Options are those given, with the file's format, encoding, separator and sheet.
	Options Options `json:"options"`
	Found   Found   `json:"-"`
	Notes   []Note  `json:"notes,omitempty"`
	Doubts  []Doubt `json:"doubts,omitempty"`
	// Quotes show cells, so they are only for those who may see evidence.
	Quotes []Note `json:"quotes,omitempty"`
}

// Note is one thing that was decided, of a column or of the whole file.
type Note struct {
	Column string `json:"column,omitempty"`
	Text   string `json:"text"`
}

func (n Note) String() string {
	if n.Column == "" {
		return n.Text
	}
	return fmt.Sprintf("column %q: %s", n.Column, n.Text)
}

// Doubt is a guess that only a person can settle.
type Doubt struct {
	Note
	// Option is the JSON name of the option that settles it, in the column's options if there is a column.
	Option string `json:"option"`
	// Choices are values for that option. The first is the one that was taken.
	Choices []string `json:"choices,omitempty"`
}

func (d Doubt) String() string {
	if len(d.Choices) == 0 {
		return fmt.Sprintf("%s (set %s)", d.Note, d.Option)
	}
	return fmt.Sprintf(`%s (set %s to "%s")`, d.Note, d.Option, strings.Join(d.Choices, `" or "`))
}

const (
	maxNotes  = 200
	maxListed = 5
)

func addNote(notes *[]Note, column, text string) {
	switch {
	case len(*notes) < maxNotes:
		*notes = append(*notes, Note{column, text})
	case len(*notes) == maxNotes:
		*notes = append(*notes, Note{Text: "more notes are left out"})
	}
}

func (r *Report) note(column, format string, args ...any) {
	addNote(&r.Notes, column, fmt.Sprintf(format, args...))
}

func (r *Report) quote(column, format string, args ...any) {
	addNote(&r.Quotes, column, fmt.Sprintf(format, args...))
}

// doubt also marks the column, if there is one, so that answers repeat the doubt.
func (r *Report) doubt(c *sheet.Column, text, option string, choices ...string) {
	d := Doubt{Note: Note{Text: text}, Option: option, Choices: choices}
	if c != nil {
		d.Column = c.Name
		markUnsure(c, text)
	}
	if len(r.Doubts) < maxNotes {
		r.Doubts = append(r.Doubts, d)
	}
}

func markUnsure(c *sheet.Column, why string) {
	if c.Unsure != "" {
		c.Unsure += "; "
	}
	c.Unsure += why
}

// listLines gives such as "line 4" or "lines 4, 9".
func listLines(lines []uint32) string {
	var parts []string
	for _, line := range lines[:min(len(lines), maxListed)] {
		parts = append(parts, strconv.Itoa(int(line)))
	}
	switch list := strings.Join(parts, ", "); {
	case len(lines) == 1:
		return "line " + list
	case len(lines) > maxListed:
		return fmt.Sprintf("lines %s and %d more", list, len(lines)-maxListed)
	default:
		return "lines " + list
	}
}

func countOf(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
