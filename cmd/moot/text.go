package main

import (
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// openText reads a file, or standard input for -, as UTF-8. PowerShell writes
// UTF-16, and other Windows tools a byte order mark.
func openText(path string) (_ io.ReadCloser, err error) {
	file := io.NopCloser(os.Stdin)
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
	}
	return struct {
		io.Reader
		io.Closer
	}{transform.NewReader(file, unicode.BOMOverride(transform.Nop)), file}, nil
}
