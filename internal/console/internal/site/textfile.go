package site

import (
	"errors"
	"mime/multipart"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/tabular"
)

// textFormBytes has room for a payload of 1 MiB in UTF-16, and for the other fields.
const textFormBytes = 4 << 20

// ParseText reads a multipart form that gives a text in the field "text" or as
// the file "file", in any encoding that people save. The name is the field
// "name", or else the file's without its ending.
func (v *Visit) ParseText() (name, text string, _ error) {
	v.Request.Body = http.MaxBytesReader(v.w, v.Request.Body, textFormBytes)
	err := v.Request.ParseMultipartForm(textFormBytes) // so nothing goes to disk
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return "", "", contracts.ErrTooLarge.Errorf("the text is too large: give it in parts of at most 1 MiB")
	} else if err != nil {
		return "", "", contracts.ErrInvalid.Errorf("the form did not arrive whole (%v): send it again", err)
	}
	_ = http.NewResponseController(v.w).SetReadDeadline(time.Time{}) // the call may wait
	name, text = strings.TrimSpace(v.Field("name")), v.Field("text")
	files := v.Request.MultipartForm.File["file"]
	switch typed := strings.TrimSpace(text) != ""; {
	case typed == (len(files) > 0), len(files) > 1:
		return "", "", contracts.ErrInvalid.Errorf("choose one file, or else type the text")
	case typed:
		return name, text, nil
	case name == "":
		name = strings.TrimSuffix(files[0].Filename, path.Ext(files[0].Filename))
	}
	if text, err = textIn(files[0]); err != nil {
		return "", "", contracts.ErrInvalid.Errorf("%.200s: %v", files[0].Filename, err)
	}
	return name, text, nil
}

func textIn(header *multipart.FileHeader) (string, error) {
	file, err := header.Open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	return tabular.ReadText(file)
}

// List gives a field of a parsed form whose items have commas between them.
func (v *Visit) List(name string) (items []string) {
	for item := range strings.SplitSeq(v.Field(name), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
