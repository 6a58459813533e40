package ingest_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/moot/moot/agents/internal/ingest"
)

func saved(t *testing.T, fill func(*excelize.File) error) string {
	t.Helper()
	book := excelize.NewFile()
	defer book.Close()
	var file bytes.Buffer
	if err := errors.Join(fill(book), book.Write(&file)); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// withCells gives a workbook whose one sheet has the given XML, as other programs write it.
func withCells(t *testing.T, rows, after string) string {
	t.Helper()
	empty := saved(t, func(*excelize.File) error { return nil })
	archive, err := zip.NewReader(strings.NewReader(empty), int64(len(empty)))
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	out := zip.NewWriter(&file)
	for _, part := range archive.File {
		if part.Name != "xl/worksheets/sheet1.xml" {
			err = errors.Join(err, out.Copy(part))
		} else if w, failed := out.Create(part.Name); failed == nil {
			_, failed = io.WriteString(w, "<worksheet><sheetData>"+rows+"</sheetData>"+after+"</worksheet>")
			err = errors.Join(err, failed)
		}
	}
	if err = errors.Join(err, out.Close()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// row writes a cell that starts with < as it is, one that starts with a digit as a number, and others as text.
func row(cells ...string) string {
	for i, cell := range cells {
		switch {
		case cell == "":
			cells[i] = "<c/>"
		case cell[0] >= '0' && cell[0] <= '9':
			cells[i] = "<c><v>" + cell + "</v></c>"
		case cell[0] != '<':
			cells[i] = `<c t="inlineStr"><is><t>` + cell + "</t></is></c>"
		}
	}
	return "<row>" + strings.Join(cells, "") + "</row>"
}

func TestACellHasItsStoredValueAndItsFormatsMeaning(t *testing.T) {
	for _, c := range []struct {
		value    float64
		builtIn  int
		custom   string
		from1904 bool
		want     string
	}{
		{value: 1.234, builtIn: 1, want: "1.234"},
		{value: 0.30000000000000004, want: "0.3"},
		{value: 0.07, builtIn: 9, want: "7%"},
		{value: 45356, builtIn: 14, want: "@2024-03-05"},
		{value: 1, builtIn: 14, want: "@1900-01-01"},
		{value: 43894, builtIn: 14, from1904: true, want: "@2024-03-05"},
		{value: 45356.75, custom: `[$-409]d\ mmm\ yy;@`, want: "@2024-03-05T18:00:00"},
		{value: 1.5, custom: "[h]:mm", want: "'36:00:00'"},
		{value: 501, custom: "00000", want: "'00501'"},
		{value: -1234.567, custom: `#,##0.00\ [$€-407];[Red]-#,##0.00`, want: "-1234.567€"},
		{value: 12, custom: `_("$"* #,##0_)`, want: "12$"},
		{value: 3, custom: `0 "days"`, want: "3days"},
		{value: 2500000, custom: `0.0,,"m"`, want: "2500000"},
	} {
		file := saved(t, func(book *excelize.File) error {
			style := &excelize.Style{NumFmt: c.builtIn}
			if c.custom != "" {
				style.CustomNumFmt = &c.custom
			}
			id, err := book.NewStyle(style)
			return errors.Join(err, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &c.from1904}),
				book.SetCellStr("Sheet1", "A1", "v"), book.SetCellFloat("Sheet1", "A2", c.value, -1, 64), book.SetCellStyle("Sheet1", "A2", "A2", id))
		})
		if table, report := read(t, file, ingest.Options{Decimal: ","}); show(table) != "v: "+c.want || len(report.Doubts) > 0 {
			t.Errorf("%+v: got %s %v", c, show(table), report.Doubts)
		}
	}
}

func TestSheetsReadAsTheyLook(t *testing.T) {
	for _, c := range []struct{ name, rows, merges, want, note string }{
		{"formulas", row("k", "n") + row("a", "<c><f>1+1</f><v>2</v></c>") + row("b", `<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`) +
			row(`<c t="b"><v>1</v></c>`, "<c><f>B2</f></c>") + row("d_x000A_e", "4"),
			"", "k: 'a' 'b' 'TRUE' 'd\ne' | n: 2 !#DIV/0! _ 4", "no saved result for 1 formula"},
		{"merged cells", row("Report") + row("area", "Sales", "", "Cost", "") + row("", "Q1", "Q2", "Q1", "Q2") + row("N", "1", "2", "3", "4") + row("", "5", "6", "7"),
			"A1:E1 A2:A3 B2:C2 D2:E2 A4:A5 E4:E5", "area: 'N' 'N' | Sales Q1: 1 5 | Sales Q2: 2 6 | Cost Q1: 3 7 | Cost Q2: 4 _", "joined from lines 2, 3"},
		{"sparse", row("k", "n") + row("a", "1") + `<row r="1048576" hidden="1"><c r="B1048576"><v>2</v></c><c r="XFD1048576"><v>3</v></c></row>`,
			"", "k: 'a' _ | n: 1 2 | column_16384: _ 3", "hidden"},
	} {
		merges := ""
		for area := range strings.FieldsSeq(c.merges) {
			merges += `<mergeCell ref="` + area + `"/>`
		}
		table, report := read(t, withCells(t, c.rows, merges), ingest.Options{})
		if show(table) != c.want || !strings.Contains(fmt.Sprint(report.Notes), c.note) {
			t.Errorf("%s: got %s %v", c.name, show(table), report.Notes)
		}
	}
}

func TestTheFirstVisibleTableIsReadAndTheOtherSheetsAreNamed(t *testing.T) {
	file := saved(t, func(book *excelize.File) error {
		err := book.SetCellStr("Sheet1", "A1", "Cover")
		for _, name := range []string{"Old", "New"} {
			_, failed := book.NewSheet(name)
			err = errors.Join(err, failed, book.SetSheetRow(name, "B2", &[]string{"k", "n"}), book.SetSheetRow(name, "B3", &[]string{name, "1"}))
		}
		return errors.Join(err, book.SetSheetVisible("Old", false))
	})
	if table, report := read(t, file, ingest.Options{}); show(table) != "k: 'New' | n: 1" || !strings.Contains(fmt.Sprint(report.Notes), `"Old" (hidden)`) {
		t.Error(show(table), report.Notes)
	}
	if table, _ := read(t, file, ingest.Options{Sheet: "old"}); show(table) != "k: 'Old' | n: 1" {
		t.Error(show(table))
	}
	if _, _, err := try(file, ingest.Options{Sheet: "Next"}); err == nil || !strings.Contains(err.Error(), `"New"`) {
		t.Error(err)
	}
}

func TestAWorkbookIsRefusedBeforeItFillsMemory(t *testing.T) {
	declaring := func(size uint64) string {
		var file bytes.Buffer
		out := zip.NewWriter(&file)
		if _, err := out.CreateRaw(&zip.FileHeader{Name: "part", Method: zip.Deflate, UncompressedSize64: size}); errors.Join(err, out.Close()) != nil {
			t.Fatal(err)
		}
		return file.String()
	}
	for want, file := range map[string]string{
		"the file unpacks to more": declaring(ingest.MaxUnpacked + 1),
		"this is a zip file":       declaring(0),
		"a cell of the workbook":   withCells(t, row(strings.Repeat("x", 2<<20)), ""),
		"million cells":            withCells(t, row(strings.Fields(strings.Repeat("1 ", 2000))...)+strings.Repeat(row("1"), 26000), ""),
		"damaged":                  withCells(t, row(`<c t="s"><v>7</v></c>`), ""),
	} {
		if _, _, err := try(file, ingest.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
