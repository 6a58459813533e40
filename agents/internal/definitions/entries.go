package definitions

import (
	"encoding/csv"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/lazy"
)

// entry is a paragraph, an item of a list or a row of a table, on one line and without markup.
type entry struct {
	// label is the term that stands in front of the text or above it, if any.
	label string
	// heading says that the label may be a mere title.
	heading bool
	names   []string
	text    string
	// starts has where each line of the document starts in the text, from line on.
	line   int
	starts []int
}

// maxEntryBytes bounds the work for each line that is joined to a paragraph.
const maxEntryBytes = 8 << 10

var (
	lineEnds   = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\f", "\n", "\ufeff", "", "\u00a0", " ", "\u200b", "", "“", `"`, "”", `"`, "’", "'", "‘", "'")
	rule       = lazy.Regexp("^(?:[-=_*|:+ \t]{3,}|```\\w*|~~~\\w*|sep=.)$")
	title      = lazy.Regexp(`^#{1,6}\s+(?:\d+[.)]\s+)?(.*?)[\s#:]*$`)
	bullet     = lazy.Regexp(`^(?:[-*+•◦▪–]|\d{1,3}(?:\.\d{1,3})*[.)]|\(?[a-z]\)|\(\d{1,3}\))\s+`)
	boldLabel  = lazy.Regexp(`^(?:\*\*|__)([^*]+?)[:.]?(?:\*\*|__)\s*(\([^()]*\))?\s*(?:[-–—:=]+\s*)?(.*)$`)
	plainLabel = lazy.Regexp(`^([^:=<>!;]{1,120}?)(?:\s*:=\s*|:\s+|:$|\s*=\s*|\s+(?:-{1,2}|–)\s+|\s*—\s*)(.*)$`)
	emphasis   = lazy.Regexp(`(^|[\s(])[*_]([\pL][^*_]*?[\pL\pN])[*_]($|[\s.,:;)])`)
	link       = lazy.Regexp(`\[([^\]]+)\]\([^()\s]*[/#.][^()\s]*\)`)
	markup     = strings.NewReplacer("**", "", "__", "", "`", "", `\_`, "_", `\*`, "*", `\|`, "|")
	opensOn    = lazy.Regexp(`(?i)(?:[-,:=+*/(]|\b(?:is|are|as|of|the|an?|and|or|by|to|with|where|whose|that|which|when|if|means?|times|plus|minus|less|per|over|than|for|in|between))$`)
	goesOn     = lazy.Regexp(`^(?:[+*/=(]|(?:is|are|means?|and|or|of|by|with|where|whose|that|which|times|plus|minus|less|per|over|divided|multiplied|stands|equals)\b)`)
	csvRow     = lazy.Regexp(`^(?:"[^"]{1,80}"|[^,;.:="]{0,79}[^,;.:="\d])([,;])\S`)
)

func plain(text string) string {
	text = markup.Replace(link().ReplaceAllString(text, "$1"))
	return strings.Join(strings.Fields(emphasis().ReplaceAllString(text, "$1$2$3")), " ")
}

// entriesOf cuts a document into entries.
func entriesOf(text string) (entries []entry) {
	lines := strings.Split(lineEnds.Replace(text), "\n")
	var above entry // a heading that waits for its text
	var grid table
	open := false
	for i := 0; i < len(lines); i++ {
		raw := strings.TrimLeft(lines[i], "> ")
		line := strings.TrimSpace(raw)
		next := ""
		if i+1 < len(lines) {
			next = strings.TrimSpace(lines[i+1])
		}
		marked := bullet().FindString(line)
		switch {
		case line == "" || rule().MatchString(line):
			open = false
			continue
		case title().MatchString(line):
			above, grid, open = entry{label: plain(title().FindStringSubmatch(line)[1]), heading: true, line: i + 1}, table{}, false
			continue
		}
		if cells, more := grid.row(lines[i:], marked != ""); cells != nil {
			entries = append(entries, grid.entries(cells, i+1)...)
			i, above, open = i+more, entry{}, false
			continue
		}
		grid, line = table{}, strings.TrimPrefix(line[len(marked):], ": ")
		e := labelled(line)
		if open && marked == "" && entries[len(entries)-1].continues(e, plain(line)) {
			last := &entries[len(entries)-1]
			last.starts = append(last.starts, len(last.text))
			last.text += " " + plain(line)
			continue
		}
		e.line = i + 1
		if bare := strings.TrimSuffix(plain(line), ":"); e.label != "" && e.text == "" || e.label == "" && standsAlone(bare, next) && (above.label == "" || !hasOperator(bare) && above.heading && next != "") {
			above, open = entry{label: bare, heading: e.label == "" || next == "" || bullet().MatchString(next), line: i + 1}, false
			continue
		}
		if e.label == "" && above.label != "" && (marked == "" || !above.heading) {
			e.label, e.heading, e.line, e.starts = above.label, above.heading, above.line, make([]int, i+1-above.line)
		}
		entries, above, open = append(entries, e), entry{}, true
	}
	return entries
}

// labelled parts "Term: text" and its kin.
func labelled(line string) entry {
	if m := boldLabel().FindStringSubmatch(line); m != nil && !goesOn().MatchString(strings.TrimLeft(m[3], "(")) && !strings.HasPrefix(m[3], ",") {
		return entry{label: plain(m[1] + " " + m[2]), text: plain(m[3])}
	}
	line = plain(line)
	if m := plainLabel().FindStringSubmatch(line); m != nil && !defining().MatchString(brackets().ReplaceAllString(m[1], "")+" x") {
		if term, _ := termOf(m[1]); term != "" {
			return entry{label: m[1], text: m[2]}
		}
	}
	return entry{text: line}
}

// standsAlone reports a line that is a term and no more.
func standsAlone(line, next string) bool {
	term, _ := termOf(line)
	return term != "" && !strings.HasSuffix(line, ".") && !defining().MatchString(line+" x") && !opensOn().MatchString(line) && !goesOn().MatchString(next) && statementsIn(line, "") == nil
}

func hasOperator(line string) bool {
	return len(span(tokensOf(line)).cuts(plus+"|"+minus+"|"+times+"|"+divided+"|with|where")) > 0
}

// continues tells a wrapped line from the next of a list without bullets or full stops.
func (e *entry) continues(next entry, line string) bool {
	switch capital := func(text string) bool { return text != "" && text[:1] != strings.ToLower(text[:1]) }; {
	case len(e.text) > maxEntryBytes || line == "":
		return false
	case opensOn().MatchString(e.text[max(0, len(e.text)-16):]) || goesOn().MatchString(line):
		return true
	case next.label != "":
		return false
	case defining().MatchString(line) || statementsIn(line, "") != nil:
		return !capital(line) && capital(e.label+e.text) && !strings.HasSuffix(e.text, ".")
	default:
		return !standsAlone(line, "") || !capital(line) && !strings.HasSuffix(e.text, ".")
	}
}

// lineAt gives the line of a byte of the text.
func (e *entry) lineAt(offset int) int {
	before, _ := slices.BinarySearch(e.starts, offset+1)
	return e.line + before
}

// table is the one that is being read. Its columns are counted from 1.
type table struct {
	separator                            rune
	term, words, formula, names, unit, n int
}

// row gives the cells of the first line, if it is a row, and how many more lines a quoted cell takes.
func (t *table) row(lines []string, listed bool) (cells []string, more int) {
	line := strings.TrimSpace(lines[0])
	m := csvRow().FindStringSubmatch(line)
	switch {
	case listed && !strings.Contains(line[len(bullet().FindString(line)):], "\t") || len(line) > maxEntryBytes:
		return nil, 0
	case strings.Contains(line, "|"):
		return strings.Split(strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), `\|`, "¦"), "|"), 0
	case strings.Contains(line, "\t") && !strings.Contains(line, ":\t"):
		t.separator = '\t'
	case t.term > 0 && t.separator != 0 && strings.ContainsRune(line, t.separator):
	case m != nil && !defining().MatchString(m[0]):
		t.separator = rune(m[1][0])
	default:
		if first, _, _ := strings.Cut(line, ", "); !among(first, termHeads) || !(&table{}).readHeader(strings.Split(line, ",")) {
			return nil, 0
		}
		t.separator = ','
	}
	for more < min(len(lines)-1, 20) && strings.Count(line, `"`)%2 == 1 && strings.Contains(line, string(t.separator)+`"`) {
		more++
		line += " " + lines[more]
	}
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = t.separator, true, t.separator != '\t'
	cells, _ = reader.Read() // with lazy quotes, one line is always a record
	// A comma in the last cell is often left unquoted.
	if t.n > 1 && len(cells) > t.n && t.separator == ',' {
		cells = append(cells[:t.n-1], strings.Join(cells[t.n-1:], ","))
	}
	return cells, more
}

const termHeads = "term|name|word|concept|metric|measure|kpi|field|column|variable|abbreviation|business term|column name|field name|metric name"

func among(word, list string) bool {
	return slices.ContainsFunc(strings.Split(list, "|"), func(w string) bool { return keyOf(w) == keyOf(word) })
}

func (t *table) readHeader(cells []string) bool {
	place := func(list string) int {
		return 1 + slices.IndexFunc(cells, func(cell string) bool { return among(cell, list) })
	}
	head := table{
		separator: t.separator, n: len(cells), term: place(termHeads), unit: place("unit"),
		words:   place("definition|meaning|means|description|explanation|what it means|stands for|defined as"),
		formula: place("formula|calculation|expression|rule|condition"), names: place("synonym|alias|aliases|also called|also known as|aka|other names"),
	}
	if head.words+head.formula+head.unit == 0 || head.term == 0 && head.words+head.formula < 2 {
		return false
	}
	head.term = max(head.term, 1)
	*t = head
	return true
}

// entries gives what a row says. Without a header, its first two cells are a term and its text.
func (t *table) entries(cells []string, line int) (entries []entry) {
	if t.readHeader(cells) {
		return nil
	}
	cell := func(place int) string {
		if place < 1 || place > len(cells) || strings.Trim(cells[place-1], "-–— ") == "" {
			return ""
		}
		return plain(cells[place-1])
	}
	e := entry{label: cell(t.term), text: cell(t.formula), names: namesIn(cell(t.names)), line: line}
	if t.term == 0 {
		cells = slices.DeleteFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) == "" })
		e.label, e.text, e.heading = cell(1), cell(2), len(cells) > 2
	} else if e.text == "" {
		e.text = cell(t.words)
	}
	if unit := cell(t.unit); unit != "" && e.label != "" {
		entries = append(entries, entry{label: e.label, text: "in " + unit, line: line})
	}
	if e.label != "" && e.text != "" {
		entries = append(entries, e)
	}
	return entries
}
