package store

import "encoding/binary"

// Key names a row within a table. It is made of parts, and keys sort as their
// parts do. As with append, a key that has been extended once must not be
// extended again.
type Key []byte

// K starts a key. By itself it names the one row of a table that has only one.
func K() Key { return make(Key, 0, 64) }

// Byte adds a small number.
func (k Key) Byte(b byte) Key { return append(k, b) }

// Uint adds a number without a sign.
func (k Key) Uint(n uint64) Key { return binary.BigEndian.AppendUint64(k, n) }

// Int adds a number with a sign, or a time.
func (k Key) Int(n int64) Key { return k.Uint(uint64(n) ^ 1<<63) }

// Str adds a string that further parts may follow.
func (k Key) Str(s string) Key {
	for i := range len(s) {
		if k = append(k, s[i]); s[i] == 0 {
			k = append(k, 0xff)
		}
	}
	return append(k, 0, 1)
}

// Tail adds a string as the last part, so that a scan can match its beginning.
func (k Key) Tail(s string) Key { return append(k, s...) }

// Parts is what is left of a key that a scan has found. Each method takes off
// the part that Key's method of the same name added.
type Parts string

// Byte takes off a small number.
func (p *Parts) Byte() byte {
	b := (*p)[0]
	*p = (*p)[1:]
	return b
}

// Uint takes off a number without a sign.
func (p *Parts) Uint() uint64 {
	n := binary.BigEndian.Uint64([]byte((*p)[:8]))
	*p = (*p)[8:]
	return n
}

// Int takes off a number with a sign.
func (p *Parts) Int() int64 { return int64(p.Uint() ^ 1<<63) }

// Str takes off a string.
func (p *Parts) Str() string {
	var s []byte
	for {
		b := p.Byte()
		if b == 0 && p.Byte() == 1 {
			return string(s)
		}
		s = append(s, b)
	}
}

// Tail returns the last part.
func (p *Parts) Tail() string { return string(*p) }
