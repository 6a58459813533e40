package tabular

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// readAll gives "LINE JSON" for each row, and the notes.
func readAll(file io.Reader, options Options) (rows []string, notes string, err error) {
	r, err := NewReader(file, options)
	if err != nil {
		return nil, "", err
	}
	for {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			return rows, strings.Join(r.Notes(), "\n"), nil
		} else if err != nil {
			return rows, "", err
		}
		rows = append(rows, fmt.Sprintf("%d %s", row.Line, row.JSON))
	}
}

func encoded(e encoding.Encoding, text string) string {
	out, err := e.NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return out
}

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

var goodFiles = []struct {
	name, file string
	options    Options
	rows, note string
}{
	{name: "plain", file: "a,b\n1,2\n3,4", rows: `2 {"a":"1","b":"2"} 3 {"a":"3","b":"4"}`},
	{name: "semicolons and decimal commas", file: "a;b\n1,5;2,5\n3,5;4,5\n", rows: `2 {"a":"1,5","b":"2,5"} 3 {"a":"3,5","b":"4,5"}`},
	{name: "tabs with bare quotes", file: "a\tb\n\"Al\" Y\t5\" nail\n", rows: `2 {"a":"\"Al\" Y","b":"5\" nail"}`},
	{name: "pipes", file: "a|b\nx,y|2\n", rows: `2 {"a":"x,y","b":"2"}`},
	{name: "two separators fit", file: "a;b,c\nx;1,5\n", rows: `2 {"a":"x","b,c":"1,5"}`, note: `';' is taken`},
	{name: "sep line", file: "\ufeffsep=;\r\na,x;b\r\n1,y;2\r\n", rows: `3 {"a,x":"1,y","b":"2"}`},
	{name: "mixed line ends", file: "a,b\r1,2\r\n3,4\n5,6\r", rows: `2 {"a":"1","b":"2"} 3 {"a":"3","b":"4"} 4 {"a":"5","b":"6"}`},
	{name: "quoted line ends stay", file: "a,b\r\n\"x\r\n\r\ny\",\"\"\"q\"\"\"\r\n3,4\r\n", rows: `2 {"a":"x\r\n\r\ny","b":"\"q\""} 5 {"a":"3","b":"4"}`},
	{name: "values stay", file: "a,b\n 007 ,<b>\x00\n", rows: `2 {"a":" 007 ","b":"<b>\u0000"}`},
	{name: "empty rows", file: "\n,\na,b\n\n  \n1,2\n,\n\n", rows: `6 {"a":"1","b":"2"}`},
	{name: "empty last columns", file: "a,b,,\n1,2,,\n3,4\n", rows: `2 {"a":"1","b":"2"} 3 {"a":"3","b":"4"}`},
	{name: "empty cells past the header", file: "a,b\n1,2,\n3,4,\n", rows: `2 {"a":"1","b":"2"} 3 {"a":"3","b":"4"}`},
	{name: "title", file: "Orders\na,b\n1,2\n", rows: `3 {"a":"1","b":"2"}`, note: `line 1 is skipped as a title above the header: "Orders"`},
	{name: "padded title", file: "Orders;;\n;;\nland;2019;2020\nx;1;2\n", rows: `4 {"land":"x","2019":"1","2020":"2"}`, note: "line 1 is skipped"},
	{name: "title with a comma", file: "Orders, May\n\na,b,c\n1,2,3\n", rows: `4 {"a":"1","b":"2","c":"3"}`, note: "line 1 is skipped"},
	{name: "title as wide as the table", file: "Orders, May\n\na;b\n1;2\n", rows: `4 {"a":"1","b":"2"}`, note: "line 1 is skipped"},
	{name: "comments", file: "# from x\n# by y, z\na,b,c\n1,2,3\n", rows: `4 {"a":"1","b":"2","c":"3"}`, note: "line 2 is skipped"},
	{name: "header that starts with #", file: "#,b\nx,y\n", rows: `2 {"#":"x","b":"y"}`},
	{name: "index column", file: ",v\nx,y\nz,w\n", rows: `2 {"column_1":"x","v":"y"} 3 {"column_1":"z","v":"w"}`, note: `column 1 has no name`},
	{name: "unnamed last column", file: "a,b,\nx,y,z\n", rows: `2 {"a":"x","b":"y","column_3":"z"}`, note: `"column_3"`},
	{name: "repeated names", file: "a,a,a_2,a\n1,2,3,4\n", rows: `2 {"a":"1","a_3":"2","a_2":"3","a_4":"4"}`, note: `column 2 has no name of its own, so it is called "a_3"`},
	{name: "space after separators", file: "a, b, c\n1, \"x, y\",  z\n", rows: `2 {"a":"1","b":"x, y","c":" z"}`, note: "a space after each separator"},
	{name: "one column", file: "url\nx;y\nz\n\"a,b\"\n", rows: `2 {"url":"x;y"} 3 {"url":"z"} 4 {"url":"a,b"}`},
	{name: "header only", file: "a,b\n"},
	{name: "no header", file: "1,x\n2,y\n", rows: `2 {"1":"2","x":"y"}`, note: "looks like data"},
	{name: "total", file: "a,b\nx,1\nTotal,1\n", rows: `2 {"a":"x","b":"1"} 3 {"a":"Total","b":"1"}`, note: "line 3 looks like a total"},
	{name: "windows-1252", file: "a,b\nZ\xfcrich,\x80 5\n", rows: `2 {"a":"Zürich","b":"€ 5"}`, note: "line 2 is not UTF-8"},
	{name: "utf-16 with a mark", file: encoded(utf16LE, "\ufeffa\tb\r\né\t😀\ufffd\r\n"), rows: "2 {\"a\":\"é\",\"b\":\"😀\ufffd\"}"},
	{name: "utf-16be without", file: encoded(utf16BE, "a,b\n1,é\n"), rows: `2 {"a":"1","b":"é"}`},
	{name: "utf-16le of another script", file: encoded(utf16LE, "名前名前,住所住所\n東京東京,大阪大阪\n"), rows: `2 {"名前名前":"東京東京","住所住所":"大阪大阪"}`},
	{name: "named encoding", file: encoded(charmap.Windows1251, "a,b\nПривет,2\n"), options: Options{Encoding: "cp1251"}, rows: `2 {"a":"Привет","b":"2"}`},
	{name: "named header line", file: "\"x\" y\nk,v\na,b\n1,2\n", options: Options{HeaderLine: 3}, rows: `4 {"a":"1","b":"2"}`},
	{name: "no separator", file: "name\n\"Al\", Y\n", options: Options{Separator: NoSeparator}, rows: `2 {"name":"\"Al\", Y"}`},
	{name: "json lines", file: "\ufeff{\"b\": 1.0, \"a\": 12345678901234567890}\r\n\r\n[1]\n\"x\"", rows: `1 {"b":1.0,"a":12345678901234567890} 3 [1] 4 "x"`},
	{name: "json numbers", file: "1\n2\n", rows: `1 1 2 2`},
	{name: "json strings by extension", file: "\"a\"\n\"b\"\n", options: Options{Name: "x.JSONL"}, rows: `1 "a" 2 "b"`},
	{name: "one quoted column by extension", file: "\"a\"\n\"b\"\n", options: Options{Name: "x.csv"}, rows: `2 {"a":"b"}`},
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, c := range goodFiles {
		t.Run(c.name, func(t *testing.T) {
			rows, notes, err := readAll(iotest.OneByteReader(strings.NewReader(c.file)), c.options)
			if got := strings.Join(rows, " "); err != nil || got != c.rows {
				t.Errorf("got %s, %v\nwant %s", got, err, c.rows)
			}
			if !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
				t.Errorf("notes are %q, want %q", notes, c.note)
			}
		})
	}
}

var manyRows = "a,b,\n" + strings.Repeat("1,2,\n", 2*sampleLines)

var badFiles = []struct{ name, file, want string }{
	{"empty", " \n\n", "the file is empty"},
	{"only separators", ",,\n,,\n", "no header"},
	{"long row", "a,b\n\"x\ny\",2\n\n3,4,5\n6,7\n", "line 5: it has 3 cells"},
	{"every row long", "a,b\nx,y,z\nu,v,w\n", "line 2: it has 3 cells"},
	{"short row", "a,b,c\n1,2,3\n4,5", "line 3: it has 2 of the 3 cells"},
	{"commas in one column", "name\nSmith, John\nDoe, Jane\n", "line 2: it has 2 cells"},
	{"decimal commas in one column", "amount\n1,5\n2,5\n", "line 2: it has 2 cells"},
	{"a few commas in one column", "q\nx\nb,c\ny\nz\n", "line 3: it has 2 cells"},
	{"late value without a name", manyRows + "1,2,3\n", "line 1002: it has a value in column 3"},
	{"unclosed quote", "a,b\n1,2\n\"3,4\n5,6\n", "line 3: a quote opens and is never closed"},
	{"quote closed by another row", "a,b\n\"1,2\n\"3\",4\n", "line 2: a quote opens here and closes in the middle of a cell on line 3"},
	{"backslash escapes", "a,b\n\"x \\\"y\\\"\",2\n", "line 2: text follows"},
	{"two encodings", manyRows + "é,1\n\xe9,2\n", "line 1003: it is not UTF-8, and line 1002 is"},
	{"two encodings, the other way", "a,b\n\xe9,1\né,2\n", "line 3: it is UTF-8, and line 2 is not"},
	{"another code page", encoded(charmap.Windows1251, "a,b\nПривет,2\n"), "line 2: it is neither UTF-8 nor Windows-1252"},
	{"bad byte after a mark", "\ufeffa,b\n\xe9,2\n", "line 2: it is not valid utf-8"},
	{"half a character", encoded(utf16LE, "\ufeffa,b\n1,") + "\x3d\xd8", "line 2: it is not valid utf-16le"},
	{"workbook", "PK\x03\x04\x14\x00", "this is a workbook"},
	{"web page", "<!doctype html><table>", "this is a web page"},
	{"binary", "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00", "this is a binary file"},
	{"bad json", "{\"a\":1}\n\n{\"a\":NaN}\n", "line 3: it is not one JSON value"},
	{"json under a fence", "```\n{\"a\":1}\n```\n", "line 1: it is not one JSON value"},
	{"json array", `[{"a":1},{"a":2}]`, "one JSON array"},
	{"indented json", "[\n {\"a\": 1}\n]\n", "several lines"},
	{"strings or a column", "\"a\"\n\"b\"\n", "name the file .jsonl or .csv"},
}

func TestBadFilesNameTheCause(t *testing.T) {
	for _, c := range badFiles {
		t.Run(c.name, func(t *testing.T) {
			if rows, _, err := readAll(strings.NewReader(c.file), Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %d rows and %v, want %q", len(rows), err, c.want)
			}
		})
	}
}

// endless repeats a text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), len(p)/len(e)+1)), nil
}

func TestEndlessInputIsNotHeld(t *testing.T) {
	for start, rest := range map[string]endless{"a,b\n": "x", "a,b\n\"": "xxxxxxx\n"} {
		_, _, err := readAll(io.MultiReader(strings.NewReader(start), rest), Options{})
		if bad, ok := errors.AsType[*LineError](err); !ok || bad.Line != 2 {
			t.Errorf("%q and endless %q: got %v, want an error on line 2", start, rest, err)
		}
	}
}

func TestReadErrorIsNotTheEnd(t *testing.T) {
	broken := errors.New("disk fault")
	rows, _, err := readAll(io.MultiReader(strings.NewReader(manyRows+"1,23"), iotest.ErrReader(broken)), Options{})
	if !errors.Is(err, broken) || len(rows) > 2*sampleLines {
		t.Errorf("got %d rows and %v, want the fault and no half row", len(rows), err)
	}
}

func FuzzAnyBytes(f *testing.F) {
	for _, c := range goodFiles {
		f.Add([]byte(c.file))
	}
	for _, c := range badFiles {
		f.Add([]byte(c.file))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		r, err := NewReader(bytes.NewReader(file), Options{})
		for last := 0; err == nil; {
			var row Row
			if row, err = r.Next(); err != nil {
				break
			}
			if row.Line <= last || !json.Valid(row.JSON) || !utf8.Valid(row.JSON) {
				t.Fatalf("after line %d comes line %d: %q", last, row.Line, row.JSON)
			}
			last = row.Line
			var object map[string]string
			if r.Columns() != nil && (json.Unmarshal(row.JSON, &object) != nil || len(object) != len(row.Cells)) {
				t.Fatalf("cells %q became %s", row.Cells, row.JSON)
			}
		}
	})
}

func FuzzCellsComeBackAsWritten(f *testing.F) {
	f.Add("a;b", "\"x\"\r\n", " y", uint8(0))
	f.Add("1,5", "\t", "|", uint8(1))
	f.Fuzz(func(t *testing.T, a, b, c string, pick uint8) {
		want := [][]string{{"first", a, b}, {"second", c, a}}
		var file bytes.Buffer
		w := csv.NewWriter(&file)
		w.Comma = rune(separators[int(pick)%len(separators)])
		if err := w.WriteAll(append([][]string{{"id", "left", "right"}}, want...)); err != nil {
			t.Fatal(err)
		}
		if !utf8.Valid(file.Bytes()) || isBinary(file.Bytes()) || bytes.IndexByte(file.Bytes(), 0) >= 0 {
			return
		}
		r, err := NewReader(&file, Options{Name: "t.csv"})
		if err != nil {
			t.Fatal(err)
		}
		for _, cells := range want {
			if row, err := r.Next(); err != nil || !slices.Equal(row.Cells, cells) {
				t.Fatalf("got %q, %v, want %q", row.Cells, err, cells)
			}
		}
	})
}
