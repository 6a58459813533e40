package ingest

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/moot/moot/internal/tabular"
)

const guessAfter = 1 << 15

var separatorNames = map[byte]string{',': "commas", ';': "semicolons", '\t': "tabs", '|': "bars", ' ': "spaces"}

func (r *reading) scanDelimited(ctx context.Context, file *io.SectionReader) error {
	rows, err := tabular.NewScanner(file, r.how.Encoding)
	if err != nil {
		return err
	}
	var separator byte
	switch given := r.how.Separator; {
	case given == NoSeparator:
		separator = tabular.NoSeparator
	case given == "tab" || given == "" && r.how.Format == "tsv":
		separator = '\t'
	case given != "":
		separator = given[0]
	}
	if separator, err = rows.Split(separator, r.how.HeaderLine); err != nil {
		return err
	}
	r.comma, r.semi = separator == ',', separator == ';'
	for next := 0; ; {
		line, cells, err := rows.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if err := r.addCells(ctx, line, cells); err != nil {
			return err
		}
		if line > next && next > 0 && !r.spansLines(len(r.lines)-2) {
			r.gaps[uint32(line)] = true
		}
		if n := len(r.widths); n == 0 || r.widths[n-1].cells != len(cells) {
			r.widths = append(r.widths, width{uint32(line), len(cells)})
		}
		r.tight = r.tight || len(cells) > 1 && cells[1] != "" && cells[1][0] != ' '
		if next = line + 1; len(r.lines) == guessAfter {
			read, _ := file.Seek(0, io.SeekCurrent) // it cannot fail
			r.expected = min(int(file.Size()*guessAfter/read*17/16), MaxCells/max(r.live, 1))
		}
	}
	r.reportDialect(rows, separator)
	return nil
}

func (g *grid) addCells(ctx context.Context, line int, cells []string) error {
	if err := g.addRow(ctx, line); err != nil {
		return err
	}
	for at, cell := range cells {
		if err := g.put(at, strings.TrimSpace(cell), false); err != nil {
			return err
		}
	}
	return nil
}

func (g *grid) spansLines(row int) bool {
	for _, c := range g.columns {
		if c != nil && row < len(c.codes) && strings.ContainsAny(c.texts[c.codes[row]], "\r\n") {
			return true
		}
	}
	return false
}

func (r *reading) reportDialect(rows *tabular.Scanner, separator byte) {
	encoding, mended := rows.Encoding()
	r.Options.Encoding, r.Options.Separator = encoding, string(separator)
	switch name := separatorNames[separator]; {
	case separator == tabular.NoSeparator:
		r.Options.Separator = NoSeparator
		r.note("", "read as %s text with one column", encoding)
	case name == "":
		r.note("", "read as %s text, separated by %q", encoding, separator)
	default:
		r.note("", "read as %s text, separated by %s", encoding, name)
	}
	if mended > 0 {
		r.note("", "bytes that are not UTF-8 are read as Windows-1252, on %s", countOf(mended, "line"))
	}
}
