package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"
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
	block   string // whole lines that are not yet read, which share one allocation
	ahead   []line
	err     error // what follows the lines in ahead
}

func openLines(file io.Reader, encoding string, mend bool, notes *notes) (*lineReader, error) {
	text, charset, err := openText(file, encoding, notes)
	if err != nil {
		return nil, err
	}
	charset.mend = mend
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
	if r.block == "" {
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
		r.block = r.scanner.Text()
	}
	end, bits := 0, byte(0)
	for block := r.block; end < len(block) && block[end] != '\n' && block[end] != '\r'; end++ {
		bits |= block[end]
	}
	next := min(end+1, len(r.block))
	if strings.HasPrefix(r.block[end:], "\r\n") {
		next++
	}
	l := line{number: r.number, text: r.block[:end], end: r.block[end:next]}
	if r.block = r.block[next:]; bits < utf8.RuneSelf {
		return l, nil
	}
	var err error
	if l.text, err = r.charset.decode(l.text, r.number); r.number == 1 {
		l.text = strings.TrimLeft(l.text, byteOrderMark)
	}
	return l, err
}

// splitLines gives all the whole lines that there are.
func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	end := len(data)
	if !atEOF {
		// A last CR may be the first half of a line end.
		end = bytes.LastIndexAny(bytes.TrimSuffix(data, []byte("\r")), "\r\n") + 1
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

// ReadText gives all of a file that is text as UTF-8, in whichever encoding it was saved.
func ReadText(file io.Reader) (string, error) {
	lines, err := openLines(file, "", true, new(notes))
	if errors.Is(err, errEmpty) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	var text strings.Builder
	text.WriteString(strings.Repeat("\n", lines.ahead[0].number-1))
	for {
		l, err := lines.next()
		if errors.Is(err, io.EOF) {
			return text.String(), nil
		} else if err != nil {
			return "", err
		}
		text.WriteString(l.text + l.end)
	}
}
