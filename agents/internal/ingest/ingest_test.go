package ingest_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/apd/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/moot/moot/agents/internal/ingest"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func try(file string, how ingest.Options) (*sheet.Table, ingest.Report, error) {
	return ingest.Read(context.Background(), "t", strings.NewReader(file), int64(len(file)), how)
}

// read also checks that the report's options, once stored, give the same table and doubts.
func read(t failer, file string, how ingest.Options) (*sheet.Table, ingest.Report) {
	t.Helper()
	table, report, err := try(file, how)
	if err != nil {
		t.Fatalf("%v", err)
	}
	stored, err := json.Marshal(report.Options)
	var reported ingest.Options
	if err = errors.Join(err, json.Unmarshal(stored, &reported)); err != nil {
		t.Fatalf("%v", err)
	}
	again, second, err := try(file, reported)
	if err != nil {
		t.Fatalf("with %s: %v", stored, err)
	}
	if !reflect.DeepEqual(table, again) || !reflect.DeepEqual(report.Doubts, second.Doubts) {
		t.Fatalf("%s reads\n%s %v\nin place of\n%s %v", stored, show(again), second.Doubts, show(table), report.Doubts)
	}
	return table, report
}

// values writes numbers bare, dates after @, text in quotes, odd cells after ! and empty ones as _.
func values(c *sheet.Column) string {
	var cells []string
	for _, code := range c.Codes {
		cell := fmt.Sprintf("'%s'", c.Texts[code])
		switch {
		case c.Cells[code] == sheet.Empty:
			cell = "_"
		case c.Cells[code] == sheet.Odd:
			cell = "!" + c.Texts[code]
		case c.Type == contracts.ColumnNumber:
			short, _ := new(apd.Decimal).Reduce(&c.Numbers[code])
			cell = short.Text('f') + c.Unit
		case c.Type == contracts.ColumnDate:
			cell = "@" + strings.TrimSuffix(time.Unix(c.Times[code], 0).UTC().Format("2006-01-02T15:04:05"), "T00:00:00")
		}
		cells = append(cells, cell)
	}
	return strings.Join(cells, " ")
}

func show(table *sheet.Table) string {
	var columns []string
	for _, c := range table.Columns {
		columns = append(columns, c.Name+": "+values(c))
	}
	return strings.Join(columns, " | ")
}

func doubted(report ingest.Report) string {
	var options []string
	for _, d := range report.Doubts {
		options = append(options, d.Option)
	}
	return strings.Join(options, " ")
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

const pair = "name: 'Ann' 'Bob' | n: 1 2"

var files = []struct{ name, file, want, doubts string }{
	{"quotes", "a,b\r\n\"x, \"\"y\"\"\",\"one\r\ntwo\"\r\n\"\",\"{\"\"k\"\": [1]}\"", "a: 'x, \"y\"' _ | b: 'one\r\ntwo' '{\"k\": [1]}'", ""},
	{"stray quotes", "name,n\n\"Big\" Al,1\n5\" nail,2\n", `name: '"Big" Al' '5" nail' | n: 1 2`, ""},
	{"old Mac line ends", "name|n\rAnn|1\rBob|2", pair, ""},
	{"sep line", "sep=:\nname:n\nAnn:1\nBob:2\n", pair, ""},
	{"UTF-16", utf16("name\tn\r\nAnn\t1\r\nBob\t2\r\n"), pair, ""},
	{"Windows-1252", "name;n\nJos\xe9;1 \x80\nZo\xeb;2 \x80\n", "name: 'José' 'Zoë' | n: 1€ 2€", ""},
	{"a stray byte", "name,n\nJosé \xe6,1\nZoë,2\n", "name: 'José æ' 'Zoë' | n: 1 2", ""},
	{"one column", "price\n1,5\n2,25\n3\n", "price: 1.5 2.25 3", ""},
	{"one column of names", "who\nLee, Ann\n\"Ray, Bob\"\n", "who: 'Lee, Ann' 'Ray, Bob'", ""},
	{"titles and footnotes", "Staff list\nExported:,2024-05-01\n\nname,n\nAnn,1\n,\nBob,2\n\nSource: payroll\n* provisional\n", pair, ""},
	{"a padded title", "Staff,,,\n,,,\n,name,,n\n,Ann,,1\n,Bob,,2\n", pair, ""},
	{"the header again", "name,n\nAnn,1\nname,n\nBob,2\n", pair, ""},
	{"names", "a,a,,\"b\nc\",a_2,\n1,2,3,4,5,\n", "a: 1 | a_3: 2 | column_3: 3 | b c: 4 | a_2: 5", ""},
	{"an index without a name", ",n\n0,5\n1,6\n", "column_1: 0 1 | n: 5 6", ""},
	{"years as names", "land,2023,2024\nPeru,5,6\nChad,7,8\n", "land: 'Peru' 'Chad' | 2023: 5 7 | 2024: 6 8", ""},
	{"a row of units", "name,mass\n,kg\nAnn,60\nBob,70\n", "name: 'Ann' 'Bob' | mass: 60kg 70kg", ""},
	{"no header", "Ann,1\nBob,2\n", "column_1: 'Ann' 'Bob' | column_2: 1 2", "header_line"},
	{"a short row", "name,n,m\nAnn,1,2\nBob,3\nCy\n", "name: 'Ann' 'Bob' 'Cy' | n: 1 3 _ | m: 2 _ _", ""},
	{"a long row", "name,n\nAnn,1\nBob,2,500\nCy,3\n", "name: 'Ann' 'Bob' 'Cy' | n: 1 2 3 | column_3: _ 500 _", "long_rows"},
	{"a second table", "name,n\nAnn,1\nBob,2\nCy,3\n\ncity,size\nRome,4\n", "name: 'Ann' 'Bob' 'Cy' 'city' 'Rome' | n: 1 2 3 !size 4", "skip_lines"},
	{"a total", "name,n\nAnn,1\nBob,2\nTOTAL,3\nAverage,1.5\n", pair, ""},
	{"a total on top", "name,n\nAll staff,3\nAnn,1\nBob,2\n", pair, ""},
	{"a total without a label", "name,n\nAnn,1\nBob,2\n,3\n", pair, ""},
	{"a total of one row", "name,n\nAnn,1\nTotal,1\n", "name: 'Ann' | n: 1", ""},
	{"subtotals", "area,n\nN,1\nN,2\nN Total,3\nS,4\nS Total,4\nGrand Total,7\n", "area: 'N' 'N' 'S' | n: 1 2 4", ""},
	{"a subtotal that is off", "k,n\na,1\nb,2\nTotal for east:,3\nc,4\nd,5\nTotal for west:,8\ne,1\n", "k: 'a' 'b' 'c' 'd' 'e' | n: 1 2 4 5 1", ""},
	{"a total in each group", "y,sex,n\n2023,Total,3\n2023,f,1\n2023,m,2\n2024,Total,9\n2024,f,4\n2024,m,5\n", "y: 2023 2023 2024 2024 | sex: 'f' 'm' 'f' 'm' | n: 1 2 4 5", ""},
	{"the company Total", "firm,n\nShell,9\nTotal,7\nBP,5\n", "firm: 'Shell' 'Total' 'BP' | n: 9 7 5", ""},
	{"the company Total, last", "firm,n\nShell,9\nBP,5\nTotal,7\n", "firm: 'Shell' 'BP' 'Total' | n: 9 5 7", "totals"},
	{"a film", "film,n\nUp,9\nJaws,5\nTotal Recall,7\n", "film: 'Up' 'Jaws' 'Total Recall' | n: 9 5 7", ""},
	{"a film that adds up by chance", "film,n\nUp,2\nJaws,5\nTotal Recall,7\nHer,4\n", "film: 'Up' 'Jaws' 'Total Recall' 'Her' | n: 2 5 7 4", "totals"},
	{"another column shows the decimal mark", "a;b\n1.234;0,5\n2.500;1,25\n", "a: 1234 2500 | b: 0.5 1.25", ""},
	{"nothing shows it", "a;b\n1.234;x\n2.500;y\n", "a: 1234 2500 | b: 'x' 'y'", "decimal_mark"},
	{"another column shows the order", "a,b\n01/02/2024,13/02/2024\n", "a: @2024-02-01 | b: @2024-02-13", ""},
	{"phones and dates by their names", "phone,zip,date\n5551234567,90210,20240131\n", "phone: '5551234567' | zip: '90210' | date: @2024-01-31", ""},
	{"JSON Lines", "\ufeff{\"a\":1.250,\"b\":{\"c\":\"x\\u00e9\"}}\r\n\r\n{\"b\":null,\"late\":[1, 2],\"a\":2e3,\"ok\":true}\n",
		"a: 1.25 2000 | b.c: 'xé' _ | late: _ '[1,2]' | ok: _ 'true'", ""},
	{"JSON with a comment and NaN", "// export\n{\"k\":\"N\\\"/\",\"n\":NaN}\n{\"n\":-Infinity}\n{\"n\":1}\n{\"n\":2}\n", `k: 'N"/' _ _ _ | n: _ !-Infinity 1 2`, ""},
	{"a code fence", "```csv\nname,n\nAnn,1\nBob,２\n```\n", pair, ""},
	{"a total that does not add up", "name,city,n\nAnn,Rome,1\nBob,Oslo,2\nTotal,,9\n", "name: 'Ann' 'Bob' | city: 'Rome' 'Oslo' | n: 1 2", "totals"},
	{"a count of days", "order_date\n45356\n", "order_date: 45356", "type"},
	{"nothing but a mark", "a,b\n\u200b,1\n", "a: _ | b: 1", ""},
	{"a JSON array", "[\n {\"name\": \"Ann\",\n  \"n\": 1},\n {\"name\": \"Bob\", \"n\": \"2\"}\n]\n", pair, ""},
	{"JSON in UTF-16", utf16(`[{"name":"Ann","n":1},{"name":"Bob","n":2},{"name":"Total","n":3}]`), pair, ""},
}

func TestFilesReadAsTheyWereMeant(t *testing.T) {
	for _, c := range files {
		t.Run(c.name, func(t *testing.T) {
			if table, report := read(t, c.file, ingest.Options{}); show(table) != c.want || doubted(report) != c.doubts {
				t.Errorf("got  %s %v\nwant %s [%s]", show(table), report.Doubts, c.want, c.doubts)
			}
		})
	}
}

func TestAnOptionSettlesItsDoubt(t *testing.T) {
	for _, c := range []struct{ file, options, want string }{
		{"v\n01/02/2024\n", `{"date_order":"dmy"}`, "v: @2024-02-01"},
		{"v\n13/02/45\n", `{"columns":[{"name":"v","first_year":1930}]}`, "v: @1945-02-13"},
		{"k;v\nx;1.234\n", `{"columns":[{"name":"v","decimal_mark":"."}]}`, "k: 'x' | v: 1.234"},
		{"date\n45356.5\n1709596800\n", `{"columns":[{"name":"date","type":"date"}]}`, "date: @2024-03-05T12:00:00 @2024-03-05"},
		{"v\n$5\n€6\n", `{"columns":[{"name":"v","type":"number","unit":"€"}]}`, "v: !$5 6€"},
		{"v\n007\n-99\n", `{"columns":[{"name":"v","type":"number","empty":["-99"]}]}`, "v: 7 _"},
		{"v\nAnn\nNA\n", `{"columns":[{"name":"v","empty":[]}]}`, "v: 'Ann' 'NA'"},
		{"size,10\nS,20\nM,30\n", `{"header_line":1}`, "size: 'S' 'M' | 10: 20 30"},
		{"k,v\na,9\nb,5\nTotal,7\n", `{"totals":"drop"}`, "k: 'a' 'b' | v: 9 5"},
		{"k,v\na,2\nb,5\nTotal,7\n", `{"totals":"keep","skip_lines":[2]}`, "k: 'b' 'Total' | v: 5 7"},
		{"k,v\na,1\nb,2,500\nc,3\n", `{"long_rows":"drop"}`, "k: 'a' 'c' | v: 1 3"},
	} {
		// Options are laid over those of an earlier report, as well as given alone.
		_, first := read(t, c.file, ingest.Options{})
		for _, how := range []ingest.Options{{}, first.Options} {
			if err := json.Unmarshal([]byte(c.options), &how); err != nil {
				t.Fatal(err)
			}
			if table, report := read(t, c.file, how); show(table) != c.want || len(report.Doubts) > 0 {
				t.Errorf("%s: got %s %v, want %s", c.options, show(table), report.Doubts, c.want)
			}
		}
	}
}

func TestOnlyQuotesShowCells(t *testing.T) {
	table, report := read(t, "secret title\n\nname,n\nAnn,1\nBob,secret\nCy,2\nDi,4\nsecret total,7\n\nNote: secret\n", ingest.Options{})
	if quotes := fmt.Sprint(report.Quotes); strings.Count(quotes, "secret") != 4 || !reflect.DeepEqual(table.Lines, []uint32{4, 5, 6, 7}) {
		t.Errorf("lines %v, quotes %s", table.Lines, quotes)
	}
	report.Quotes = nil
	if rest, _ := json.Marshal(report); bytes.Contains(rest, []byte("secret")) || !bytes.Contains(rest, []byte("leave out 1 cell")) {
		t.Errorf("%s", rest)
	}
}

func TestWhatIsNoTableIsRefusedWithTheCause(t *testing.T) {
	for file, want := range map[string]string{
		"":                                 "empty",
		",,\n,,\n":                         "no cells",
		"\u200b\n\u200b\n\u200b\n\u200b\n": "no cells",
		"name,n\n":                         "no rows",
		"%PDF-1.7\n":                       "PDF",
		"\x89PNG\r\n\x1a\n":                "image",
		"\xd0\xcf\x11\xe0\xa1":             "old or encrypted Excel",
		"PK\x03\x04 and no more":           "damaged",
		"\n<table><tr><td>secret":          "web page",
		"a,b\n\"secret,1\nx,2\n":           "line 2: a quote opens",
		"{\"a\":1}\n{\"a\":secret}\n":      "line 2 is not valid JSON",
		"{\"a\":1}\n{\"a\":":               "line 2 is not valid JSON",
		"{\"a\":1}\n\"secret\"\n":          "line 2 has a JSON value",
		`{"rows":[{"a":1},{"a":2}]}`:       "rows inside",
		"a,b\n\xcf\xf0\xe8\xe2\xe5,1\n":    "option encoding",
		strings.Repeat("a,", 2001) + "a":   "2000 columns",
		"Dear Ann,\n\nThis is a secret letter, and no table at all.\nIt goes on for a while.\n": "prose",
		"# Notes\n\nThe meeting was on a Monday. It went well.\nWe meet again in May.\n":        "prose",
	} {
		_, _, err := try(file, ingest.Options{})
		if refusal, ok := errors.AsType[*ingest.Refusal](err); !ok || !strings.Contains(refusal.Reason, want) || strings.Contains(refusal.Reason, "secret") {
			t.Errorf("%.40q: got %v, want %q", file, err, want)
		}
	}
	if _, _, err := ingest.Read(t.Context(), "t", nil, ingest.MaxBytes+1, ingest.Options{}); err == nil || !strings.Contains(err.Error(), "256 MiB") {
		t.Errorf("too large: %v", err)
	}
	if _, _, err := try("a\n1\n", ingest.Options{DateOrder: "european"}); err == nil || !strings.Contains(err.Error(), "dmy") {
		t.Errorf("a bad option: %v", err)
	}
}

type brokenFile struct{}

func (brokenFile) ReadAt([]byte, int64) (int, error) { return 0, io.ErrClosedPipe }

func TestAFailureToGetTheBytesIsNoRefusal(t *testing.T) {
	if _, _, err := ingest.Read(t.Context(), "t", brokenFile{}, 10, ingest.Options{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Error(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := ingest.Read(ctx, "t", strings.NewReader("a\n1\n"), 4, ingest.Options{}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestFromRowsTakesEveryRowAsData(t *testing.T) {
	table := ingest.FromRows("t", []string{"k", "n"}, [][]string{{"a", "1"}, {"", ""}, {"b", "2"}, {"Total", "3"}})
	if got := show(table); got != "k: 'a' _ 'b' 'Total' | n: 1 _ 2 3" {
		t.Error(got)
	}
}
