package ingest

import (
	"context"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/agents/internal/lazy"
)

const maxCellBytes = 1 << 20

var errLongCell = refuse("a cell of the workbook unpacks to more than %d MiB: shorten it", maxCellBytes>>20)

// worksheet reads one sheet of a workbook into a grid.
type worksheet struct {
	*workbook
	grid
	name         string
	line, column int // of the last cell
	hidden       bool
	hiddenRows   []uint32
	uncalculated int
}

func (s *worksheet) isTable() bool { return len(s.lines) > 1 && s.live > 1 }

// eachElement calls start for each element that opens.
func eachElement(in *xml.Decoder, start func(xml.StartElement) error) error {
	for {
		token, err := in.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if element, ok := token.(xml.StartElement); ok {
			if err := start(element); err != nil {
				return err
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

var escaped = lazy.Regexp(`_x[[:xdigit:]]{4}_`)

// readValue reads to the end of a cell or a shared string. It joins runs of rich text, and leaves out phonetic guides.
func readValue(in *xml.Decoder) (text string, formula bool, err error) {
	var value []byte
	for depth, wanted, phonetic := 1, false, false; depth > 0; {
		token, err := in.RawToken()
		if err != nil {
			return "", false, errDamaged
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			depth, wanted, formula, phonetic = depth+1, name == "v" || name == "t", formula || name == "f", phonetic || name == "rPh"
		case xml.EndElement:
			depth, wanted, phonetic = depth-1, false, phonetic && token.Name.Local != "rPh"
		case xml.CharData:
			if wanted && !phonetic {
				if value = append(value, token...); len(value) > maxCellBytes {
					return "", false, errLongCell
				}
			}
		}
	}
	if text = string(value); strings.Contains(text, "_x") {
		text = escaped().ReplaceAllStringFunc(text, func(code string) string {
			r, _ := strconv.ParseUint(code[2:6], 16, 16) // the pattern has checked it
			return string(rune(r))
		})
	}
	return strings.TrimSpace(text), formula, nil
}

func (b *workbook) readStrings(in *xml.Decoder) error {
	return eachElement(in, func(element xml.StartElement) error {
		if element.Name.Local != "si" {
			return nil
		}
		if len(b.strings) == MaxCells {
			return refuse("the workbook has more than %d million texts: save the sheet as CSV", MaxCells/1_000_000)
		}
		text, _, err := readValue(in)
		b.strings = append(b.strings, text)
		return err
	})
}

func (s *worksheet) scan(ctx context.Context, fromLine uint32) error {
	err := s.read(s.paths[s.name], func(in *xml.Decoder) error {
		return eachElement(in, func(element xml.StartElement) error {
			switch element.Name.Local {
			case "row":
				return s.startRow(element)
			case "c":
				if uint32(s.line) >= fromLine {
					return s.cell(ctx, in, element)
				}
			case "mergeCell":
				s.merge(attribute(element, "ref"))
			}
			return nil
		})
	})
	s.square()
	return err
}

func (s *worksheet) startRow(element xml.StartElement) error {
	line, err := strconv.Atoi(attribute(element, "r"))
	if err != nil {
		line = s.line + 1
	}
	if line <= s.line || line > MaxCells {
		return errDamaged
	}
	hidden := attribute(element, "hidden")
	s.line, s.column, s.hidden = line, 0, hidden == "1" || hidden == "true"
	return nil
}

func (s *worksheet) cell(ctx context.Context, in *xml.Decoder, element xml.StartElement) error {
	s.column++
	if letters := strings.TrimRight(attribute(element, "r"), "0123456789"); letters != "" {
		s.column, _ = excelize.ColumnNameToNumber(letters) // a bad name gives less than 1
	}
	text, formula, err := readValue(in)
	kind, native := attribute(element, "t"), false
	switch {
	case err != nil:
		return err
	case s.column < 1 || s.column > excelize.MaxColumns || s.line == 0:
		return errDamaged
	case text == "":
		if formula && kind != "str" {
			s.uncalculated++
		}
	case kind == "s":
		index, err := strconv.Atoi(text)
		if err != nil || index < 0 || index >= len(s.strings) {
			return errDamaged
		}
		text = s.strings[index]
	case kind == "b":
		text = choose.Either(text == "0", "FALSE", "TRUE")
	case kind == "" || kind == "n":
		style, _ := strconv.Atoi(attribute(element, "s")) // with none, the first style holds
		text, native = s.format(style).show(text, s.from1904)
	}
	if text == "" {
		return nil
	}
	if n := len(s.lines); n == 0 || s.lines[n-1] != uint32(s.line) {
		if n > 0 && s.lines[n-1]+1 < uint32(s.line) {
			s.gaps[uint32(s.line)] = true
		}
		if s.hidden {
			s.hiddenRows = append(s.hiddenRows, uint32(s.line))
		}
		if err := s.addRow(ctx, s.line); err != nil {
			return err
		}
	}
	return s.put(s.column-1, text, native)
}

func (s *worksheet) merge(area string) {
	from, to, _ := strings.Cut(area, ":")
	left, top, err := excelize.CellNameToCoordinates(from)
	right, bottom, err2 := excelize.CellNameToCoordinates(to)
	if err == nil && err2 == nil && len(s.merges) < excelize.TotalRows {
		s.merges = append(s.merges, merge{top: uint32(top), bottom: uint32(bottom), left: left - 1, right: right - 1})
	}
}

// fillMerged repeats a name or date that is merged down over several rows. A number
// stays in its first row, or it would be added up more than once.
func (g *grid) fillMerged(body int, names []string) (cells int) {
	room := len(g.lines) * g.live // merged areas do not overlap, unless the file is damaged
	for _, m := range g.merges {
		row, found := slices.BinarySearch(g.lines, m.top)
		if !found || row < body || m.left >= len(g.columns) || g.columns[m.left] == nil {
			continue
		}
		c := g.columns[m.left]
		code := c.codes[row]
		if text := c.texts[code]; text == "" || kindOf(text) == amount && (m.left >= len(names) || !labelHeader().MatchString(names[m.left])) {
			continue
		}
		for row++; row < len(g.lines) && g.lines[row] <= m.bottom && cells < room; row++ {
			c.codes[row] = code
			cells++
		}
	}
	return cells
}

var labelHeader = lazy.Regexp(`(?i)(^|[ _])(year|quarter|month|week|id|no\.?|code)$`)
