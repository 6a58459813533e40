package tables

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

const (
	maxFiles = 50
	// maxParts leaves room to read past too many files, and to say so.
	maxParts      = 1000
	maxFormBytes  = 4 * contracts.MaxTableBytes
	maxFieldBytes = 1 << 10
)

// batch is the files of one form. They are streamed, so a field holds for the
// files that come after it.
type batch struct {
	visit    *site.Visit
	fields   url.Values
	files    int
	uploaded []string
	// refusals has a sentence for each file that failed, and code the first cause.
	refusals []string
	code     contracts.Code
}

// upload goes on after a file that is refused. A browser that is still sending
// would not hear the answer, and the other files may be good.
func upload(v *site.Visit) error {
	_, params, err := mime.ParseMediaType(v.Request.Header.Get("Content-Type"))
	if err != nil || params["boundary"] == "" {
		return contracts.ErrInvalid.Errorf("the form has no file: choose one on the page of tables")
	}
	b := batch{visit: v, fields: url.Values{}}
	body := &io.LimitedReader{R: v.Body(), N: maxFormBytes}
	parts := multipart.NewReader(body, params["boundary"])
	for n := 0; err == nil && n < maxParts; n++ {
		var part *multipart.Part
		if part, err = parts.NextPart(); err == nil {
			err = b.take(part)
		}
	}
	rest := "The rest"
	if len(b.uploaded)+len(b.refusals) == 0 {
		rest = "The file"
	}
	switch {
	case body.N == 0:
		b.refuse(rest, contracts.ErrTooLarge.Errorf("the files have more than 1 GiB together: upload fewer at a time"))
	case b.files > maxFiles || err == nil:
		b.refuse(rest, contracts.ErrTooLarge.Errorf("there are more than %d files: upload fewer at a time", maxFiles))
	case err != io.EOF: //nolint:errorlint // a wrapped one is a body that breaks off
		b.refuse(rest, contracts.ErrInvalid.Errorf("the form did not arrive whole: send it again"))
	}
	return b.end()
}

func (b *batch) take(part *multipart.Part) error {
	file := strings.ToValidUTF8(part.FileName(), "?")
	if file == "" {
		value, err := io.ReadAll(io.LimitReader(part, maxFieldBytes))
		b.fields.Set(part.FormName(), string(value))
		return err
	}
	if b.files++; b.files > maxFiles {
		return nil
	}
	err := b.store(file, part)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	if err != nil {
		b.refuse(site.Clip(file, 100), err)
	}
	return nil
}

func (b *batch) store(file string, content io.Reader) error {
	in, err := inputOf(file, b.fields)
	if err != nil {
		return err
	}
	if slices.Contains(b.uploaded, in.Name) {
		return contracts.ErrInvalid.Errorf("another of the files is the table %q already: rename this one, or upload it alone as the next version", in.Name)
	}
	key := b.visit.Request.Header.Get("Idempotency-Key")
	if key != "" {
		key += "-" + strconv.Itoa(b.files)
	}
	_, err = b.visit.Client.TableUpload(b.visit.Context(), in, content, client.WithKey(key))
	if err == nil {
		b.uploaded = append(b.uploaded, in.Name)
	}
	return err
}

func inputOf(file string, fields url.Values) (in contracts.UploadTable, err error) {
	field := func(name string) string { return strings.TrimSpace(fields.Get(name)) }
	in = contracts.UploadTable{
		Name: cmp.Or(fields.Get("name"), strings.TrimSuffix(file, path.Ext(file)), file), FileName: file, DataType: field("data_type"),
		Format: field("format"), Encoding: field("encoding"), Separator: fields.Get("separator"), Sheet: fields.Get("sheet"),
		DecimalMark: field("decimal_mark"), DayFirst: flag(field("day_first")), TotalsRow: flag(field("totals_row")),
	}
	if in.HeaderLine, err = strconv.Atoi(cmp.Or(field("header_line"), "0")); err != nil {
		return in, contracts.ErrInvalid.Errorf("the header's line is %.40q: give a number from 1, or -1 if there is no header", field("header_line"))
	}
	return in, nil
}

// flag reads a choice of yes, no, or nothing said.
func flag(text string) *bool {
	if text == "" {
		return nil
	}
	return new(text == "true")
}

func (b *batch) refuse(what string, err error) {
	problem := contracts.AsError(err)
	// An unknown outcome goes first, since it makes the browser keep its key.
	if b.code == "" || problem.Code == contracts.ErrOutcomeUnknown {
		b.code = problem.Code
	}
	b.refusals = append(b.refusals, fmt.Sprintf("%s was not uploaded: %s.", what, strings.TrimSuffix(problem.Detail, ".")))
}

func (b *batch) end() error {
	v := b.visit
	switch {
	case b.code != "" && len(b.uploaded) > 0:
		return b.code.Errorf("%s These were uploaded, and need not be sent again: %s.", strings.Join(b.refusals, " "), strings.Join(b.uploaded, ", "))
	case b.code != "":
		return b.code.Errorf("%s", strings.Join(b.refusals, " "))
	case len(b.uploaded) == 0:
		return contracts.ErrInvalid.Errorf("no file is chosen: choose a CSV, TSV, xlsx or JSON Lines file")
	case len(b.uploaded) == 1:
		return v.Done(v.Link("table", "name", b.uploaded[0]))
	}
	return v.Done(v.Link("tables") + "?" + url.Values{"uploaded": b.uploaded}.Encode())
}
