package tabular

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
)

const headBytes = 4096

// charset turns the lines of one file into UTF-8.
type charset struct {
	name   string // empty until a byte order mark, the user or a line decides
	lossy  bool   // its decoder has put U+FFFD where the file has bad bytes
	notes  *notes
	since  int // the line that decided
	legacy bool

	mend          bool // a bad byte is read as Windows-1252, and is no error
	sound, mended int  // the lines with characters of UTF-8 beyond ASCII, and those with bad bytes
}

// openText undoes the encodings in which a line end is not one byte.
func openText(file io.Reader, label string, notes *notes) (io.Reader, *charset, error) {
	in := bufio.NewReaderSize(file, headBytes)
	head, err := in.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, err
	}
	if kind := foreignKind(head); kind != "" {
		return nil, nil, fmt.Errorf(`this is %s: save the table as "CSV UTF-8", and give that file`, kind)
	}
	name := markedEncoding(head)
	if label != "" {
		given, err := htmlindex.Get(label)
		if err != nil {
			return nil, nil, fmt.Errorf("there is no encoding %q: name one such as utf-8, utf-16le, windows-1251 or shift_jis", label)
		}
		if name == "" {
			if name, _ = htmlindex.Name(given); name != "utf-8" && name != "utf-16le" && name != "utf-16be" {
				return given.NewDecoder().Reader(in), &charset{name: name, lossy: true}, nil
			}
		}
	}
	if name == "" {
		name = unmarkedUTF16(head)
	}
	switch {
	case name == "utf-16le":
		return &utf16Reader{in: in, order: binary.LittleEndian}, &charset{name: name}, nil
	case name == "utf-16be":
		return &utf16Reader{in: in, order: binary.BigEndian}, &charset{name: name}, nil
	case isBinary(head):
		return nil, nil, errors.New(`this is a binary file, not text: save the table as "CSV UTF-8", and give that file`)
	}
	return in, &charset{name: name, notes: notes}, nil
}

func markedEncoding(head []byte) string {
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		return "utf-8"
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return "utf-16le"
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return "utf-16be"
	}
	return ""
}

// unmarkedUTF16 goes by the zero byte that each ASCII character has. Text in
// other scripts has few of those, but it has its line ends.
func unmarkedUTF16(head []byte) string {
	var ascii, ends [2]int
	for i := 0; i+1 < len(head); i += 2 {
		for low := range 2 {
			if c := head[i+low]; c != 0 && head[i+1-low] == 0 {
				ascii[low]++
				if c == '\n' {
					ends[low]++
				}
			}
		}
	}
	for low, name := range []string{"utf-16le", "utf-16be"} {
		mostly := ascii[low]*4 > len(head) || ends[low]*2 > bytes.Count(head, []byte("\n"))
		if mostly && ascii[low] > 1 && ascii[low] > 2*ascii[1-low] {
			return name
		}
	}
	return ""
}

// decode takes a line that is not all ASCII.
func (c *charset) decode(raw string, line int) (string, error) {
	valid := utf8.ValidString(raw)
	if c.mend && (c.name == "" || c.name == "utf-8") {
		return c.mendLine(raw, valid, line)
	}
	if c.name != "" {
		if !valid || c.lossy && strings.ContainsRune(raw, utf8.RuneError) {
			return "", lineErrorf(line, "encoding", "it is not valid %s: mend the line, or save the file as UTF-8", c.name)
		}
		return raw, nil
	}
	if !valid && !fitsWindows1252(raw) {
		return "", lineErrorf(line, "encoding", "it is neither UTF-8 nor Windows-1252: save the file as UTF-8")
	}
	if c.since == 0 {
		if c.since, c.legacy = line, !valid; c.legacy {
			c.notes.add("line %d is not UTF-8, so the file is read as Windows-1252", line)
		}
	}
	switch {
	case valid && c.legacy:
		return "", lineErrorf(line, "encoding", "it is UTF-8, and line %d is not: save the whole file as UTF-8", c.since)
	case !valid && !c.legacy:
		return "", lineErrorf(line, "encoding", "it is not UTF-8, and line %d is: save the whole file as UTF-8", c.since)
	case valid:
		return raw, nil
	}
	return charmap.Windows1252.NewDecoder().String(raw)
}

// fitsWindows1252 tells Western text, whose accents stand among plain letters,
// from other scripts' code pages, whose words are all high bytes.
func fitsWindows1252(raw string) bool {
	run := 0
	for _, b := range []byte(raw) {
		switch {
		case b < utf8.RuneSelf || b == 0xa0:
			run = 0
		case run == 3 || charmap.Windows1252.DecodeByte(b) == utf8.RuneError:
			return false
		default:
			run++
		}
	}
	return true
}

// utf16Reader gives a byte that is not UTF-8 for half a character, so that its
// line is refused. The library's decoder would put U+FFFD there in silence.
type utf16Reader struct {
	in    *bufio.Reader
	order binary.ByteOrder
	out   bytes.Buffer
}

func (u *utf16Reader) Read(p []byte) (int, error) {
	for u.out.Len() < len(p) {
		units, err := u.in.Peek(4)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if len(units) == 0 {
			break
		}
		r, size := u.decode(units)
		if r < 0 {
			u.out.WriteByte(0xff)
		} else {
			u.out.WriteRune(r)
		}
		_, _ = u.in.Discard(size) // they are in the buffer
	}
	return u.out.Read(p)
}

func (u *utf16Reader) decode(units []byte) (r rune, size int) {
	if len(units) < 2 {
		return -1, 1
	}
	if r = rune(u.order.Uint16(units)); !utf16.IsSurrogate(r) {
		return r, 2
	}
	if len(units) == 4 {
		if r = utf16.DecodeRune(r, rune(u.order.Uint16(units[2:]))); r != utf8.RuneError {
			return r, 4
		}
	}
	return -1, 2
}
