package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
)

const (
	byteOrderMark = "\ufeff"

	// The sample, from which the reader learns how a file is written.
	sampleLines = 500
	sampleBytes = 1 << 20
)

type line struct {
	number    int
	text, end string // end is "\n", "\r\n", "\r", or nothing at the end of the file
}

func (l line) blank() bool { return strings.TrimSpace(l.text) == "" }

// lineReader gives a file's lines as UTF-8. It starts with the sample in ahead.
type lineReader struct {
	scanner *bufio.Scanner
	charset *charset
	number  int
	ahead   []line
	err     error // what follows the lines in ahead
}

func openLines(file io.Reader, encoding string, notes *notes) (*lineReader, error) {
	text, charset, err := openText(file, encoding, notes)
	if err != nil {
		return nil, err
	}
	r := &lineReader{scanner: bufio.NewScanner(text), charset: charset}
	r.scanner.Buffer(make([]byte, 64<<10), MaxRowBytes)
	r.scanner.Split(splitLines)
	if r.skipTo(func(l line) bool { return !l.blank() }); len(r.ahead) > 0 {
		return r, nil
	}
	if errors.Is(r.err, io.EOF) {
		return nil, errEmpty
	}
	return nil, r.err
}

// skipTo drops the lines before the first that is wanted, and takes the sample from there.
func (r *lineReader) skipTo(wanted func(line) bool) {
	l, err := r.next()
	for err == nil && !wanted(l) {
		l, err = r.next()
	}
	var sample []line
	for size := 0; err == nil; l, err = r.next() {
		sample = append(sample, l)
		if size += len(l.text); len(sample) == sampleLines || size > sampleBytes {
			break
		}
	}
	r.ahead = append(sample, r.ahead...)
}

// sample gives a reader of the lines ahead, which leaves r as it is.
func (r *lineReader) sample() *lineReader { return &lineReader{ahead: r.ahead, err: io.EOF} }

func (r *lineReader) next() (l line, err error) {
	if len(r.ahead) > 0 {
		l, r.ahead = r.ahead[0], r.ahead[1:]
		return l, nil
	}
	if r.err == nil {
		l, r.err = r.scan()
	}
	return l, r.err
}

func (r *lineReader) scan() (line, error) {
	r.number++
	// After a read error the scanner still gives the part of a line that it has.
	more := r.scanner.Scan()
	switch err := r.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return line{}, lineErrorf(r.number, "", "it is longer than %d MiB: shorten it", MaxRowBytes>>20)
	case err != nil:
		return line{}, err
	case !more:
		return line{}, io.EOF
	}
	whole, err := r.charset.decode(r.scanner.Bytes(), r.number)
	if r.number == 1 {
		whole = strings.TrimLeft(whole, byteOrderMark)
	}
	text := strings.TrimRight(whole, "\r\n")
	return line{number: r.number, text: text, end: whole[len(text):]}, err
}

func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexAny(data, "\r\n") + 1
	switch {
	case end == 0 && atEOF && len(data) > 0:
		end = len(data)
	case end == 0, data[end-1] == '\r' && end == len(data) && !atEOF:
		return 0, nil, nil
	case data[end-1] == '\r' && end < len(data) && data[end] == '\n':
		end++
	}
	return end, data[:end], nil
}
