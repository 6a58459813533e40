package ingest

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/moot/moot/agents/internal/choose"
)

// The parts that excelize holds whole in memory.
const maxOutline = 32 << 20

var errDamaged = refuse("the workbook is damaged or cut short: open it in a spreadsheet program, and save it again as .xlsx or CSV")

// workbook leaves sheets, styles and dates to excelize, but streams the cells itself:
// excelize's row iterator gives a raw value without its type or style, and its other
// calls load a whole worksheet and fill in every empty cell of a sparse one.
type workbook struct {
	outline  *excelize.File // the workbook without its worksheets and strings
	parts    map[string]*zip.File
	paths    map[string]string // of the worksheets, by name
	strings  []string
	formats  map[int]cellFormat
	from1904 bool
}

func (r *reading) scanWorkbook(ctx context.Context, file *io.SectionReader) (err error) {
	defer func() {
		// excelize trusts the indexes in a file, and a damaged one must not stop the node.
		if recover() != nil {
			err = errDamaged
		}
	}()
	book, err := openWorkbook(file)
	if err != nil {
		return err
	}
	defer book.outline.Close()
	names, hidden := book.sheets()
	candidates := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return choose.Either(r.how.Sheet == "", hidden[name], !strings.EqualFold(name, r.how.Sheet))
	})
	if len(candidates) == 0 {
		return refuse("the workbook has no such sheet to read: set the option sheet to one of %.40q", names[:min(len(names), 20)])
	}
	// A cover or a page of notes may come before the table.
	var best *worksheet
	for _, name := range candidates[:min(len(candidates), 20)] {
		s := &worksheet{workbook: book, name: name, grid: grid{gaps: map[uint32]bool{}, comma: true}}
		if err := s.scan(ctx, uint32(max(r.how.HeaderLine, 0))); err != nil {
			return err
		}
		if best == nil || len(best.lines) < 2 && len(s.lines) > len(best.lines) || s.isTable() {
			best = s
		}
		if s.isTable() {
			break
		}
	}
	r.grid, r.Options.Sheet = best.grid, best.name
	r.note("", "read as an Excel workbook, from the sheet %q", best.name)
	if others := slices.DeleteFunc(names, func(name string) bool { return name == best.name }); len(others) > 0 {
		for i, name := range others {
			others[i] = fmt.Sprintf("%q%s", name, choose.Either(hidden[name], " (hidden)", ""))
		}
		r.note("", "not read: %s; the option sheet picks another", strings.Join(others[:min(len(others), 20)], ", "))
	}
	if len(best.hiddenRows) > 0 {
		r.note("", "rows that are hidden or filtered out are read too: %s", listLines(best.hiddenRows))
	}
	if best.uncalculated > 0 {
		r.note("", "the workbook has no saved result for %s, read as empty: open it in a spreadsheet program and save it", countOf(best.uncalculated, "formula"))
	}
	return nil
}

func openWorkbook(file *io.SectionReader) (*workbook, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, errDamaged
	}
	book := &workbook{parts: map[string]*zip.File{}, paths: map[string]string{}, formats: map[int]cellFormat{}}
	// archive/zip fails on a part that unpacks to more than it declares.
	var unpacked uint64
	for _, part := range archive.File {
		if unpacked += min(part.UncompressedSize64, MaxUnpacked+1); unpacked > MaxUnpacked {
			return nil, refuse("the file unpacks to more than %d MiB: split it, or save the sheet as CSV", MaxUnpacked>>20)
		}
		book.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	if book.parts["xl/workbook.xml"] == nil {
		return nil, refuse("this is a zip file, or a document such as .ods, .docx or .xlsb, and no .xlsx workbook: unpack it, or save the table as .xlsx or CSV")
	}
	if err := book.openOutline(); err != nil {
		return nil, err
	}
	return book, book.readRelations()
}

func (b *workbook) openOutline() error {
	var slim bytes.Buffer
	out := zip.NewWriter(&slim)
	for _, name := range []string{"[content_types].xml", "_rels/.rels", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml"} {
		if part := b.parts[name]; part != nil {
			if part.UncompressedSize64 > maxOutline || part.CompressedSize64 > maxOutline {
				return refuse("the workbook's styles or names unpack to more than %d MiB: save the sheet as CSV", maxOutline>>20)
			}
			if out.Copy(part) != nil {
				return errDamaged
			}
		}
	}
	err := out.Close()
	if err == nil {
		b.outline, err = excelize.OpenReader(&slim)
	}
	if err != nil {
		return errDamaged
	}
	properties, err := b.outline.GetWorkbookProps()
	if err != nil {
		return errDamaged
	}
	b.from1904 = properties.Date1904 != nil && *properties.Date1904
	return nil
}

// readRelations finds the part of each worksheet, and reads the shared strings.
func (b *workbook) readRelations() error {
	var relations struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		}
	}
	var list struct {
		Sheets []struct {
			Name string `xml:"name,attr"`
			ID   string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	err := errors.Join(
		b.read("xl/_rels/workbook.xml.rels", func(in *xml.Decoder) error { return in.Decode(&relations) }),
		b.read("xl/workbook.xml", func(in *xml.Decoder) error { return in.Decode(&list) }))
	if err != nil {
		return errDamaged
	}
	worksheets, shared := map[string]string{}, ""
	for _, relation := range relations.Relationship {
		target := strings.ToLower(choose.Either(path.IsAbs(relation.Target), strings.TrimPrefix(relation.Target, "/"), path.Join("xl", relation.Target)))
		switch path.Base(relation.Type) {
		case "worksheet":
			worksheets[relation.ID] = target
		case "sharedStrings":
			shared = target
		}
	}
	for _, s := range list.Sheets {
		b.paths[s.Name] = worksheets[s.ID]
	}
	if b.parts[shared] == nil {
		return nil
	}
	return b.read(shared, b.readStrings)
}

func (b *workbook) read(name string, use func(*xml.Decoder) error) error {
	part := b.parts[name]
	if part == nil {
		return errDamaged
	}
	in, err := part.Open()
	if err != nil {
		return errDamaged
	}
	defer in.Close()
	err = use(xml.NewDecoder(&shortTokens{in: in}))
	if _, refused := errors.AsType[*Refusal](err); err != nil && !refused {
		return errDamaged
	}
	return err
}

// shortTokens fails on a text that no cell can hold, before the XML decoder has it all in memory.
type shortTokens struct {
	in  io.Reader
	run int
}

func (s *shortTokens) Read(p []byte) (int, error) {
	n, err := s.in.Read(p)
	if s.run += n; bytes.IndexByte(p[:n], '<') >= 0 {
		s.run = 0
	}
	if s.run > maxCellBytes {
		return 0, errLongCell
	}
	return n, err
}

func (b *workbook) sheets() (names []string, hidden map[string]bool) {
	hidden = map[string]bool{}
	for _, name := range b.outline.GetSheetList() {
		if b.paths[name] != "" {
			visible, err := b.outline.GetSheetVisible(name)
			names, hidden[name] = append(names, name), err == nil && !visible
		}
	}
	return names, hidden
}
