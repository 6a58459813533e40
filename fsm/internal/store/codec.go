package store

import (
	"encoding/binary"
	"errors"
	"slices"
)

// Record is a struct that can be stored. Fields names each field once, with its
// tag, in rising order of tags; that one list both writes and reads it.
//
// A zero field takes no room, and a tag that the list lacks is skipped. So a
// record can gain a field under a new tag, and no tag is ever used again.
type Record interface{ Fields(*Codec) }

// Ptr is a pointer to R that is a Record.
type Ptr[R any] interface {
	*R
	Record
}

// Codec writes or reads one record. A field is a varint head (the tag, times
// two, plus one if bytes follow), then a varint: the number, or the bytes' length.
type Codec struct {
	reading bool
	out     []byte
	remark  int // the bytes at the end of out that are not hashed
	in      string
	broken  bool
}

var errMalformed = errors.New("malformed record")

// Encode returns the stored form of a record.
func Encode(r Record) string { return new(Codec).encode(r) }

// Encode is the function of that name, with fewer allocations.
func (tx *Tx) Encode(r Record) string { return tx.codec.encode(r) }

// Decode fills in a zero record. Its strings share memory with data.
func Decode(data string, r Record) error { return new(Codec).decode(data, r) }

func (c *Codec) encode(r Record) string {
	c.reading, c.out, c.remark = false, c.out[:0], 0
	r.Fields(c)
	return string(c.out)
}

func (c *Codec) decode(data string, r Record) error {
	c.reading, c.in, c.broken = true, data, false
	r.Fields(c)
	if c.broken {
		return errMalformed
	}
	return nil
}

func (c *Codec) uvarint() (n uint64) {
	if c.in != "" && c.in[0] < 0x80 {
		n, c.in = uint64(c.in[0]), c.in[1:]
		return n
	}
	for i := 0; i < len(c.in) && i < binary.MaxVarintLen64; i++ {
		b := c.in[i]
		n |= uint64(b&0x7f) << (7 * i)
		if b < 0x80 {
			c.in = c.in[i+1:]
			return n
		}
	}
	c.in, c.broken = "", true
	return 0
}

// read returns the next field if it has the wanted head.
func (c *Codec) read(want uint64) (n uint64, data string, ok bool) {
	// Most fields are absent: the record has ended, or a later one comes next.
	if c.in == "" || c.in[0] < 0x80 && uint64(c.in[0]) > want|1 {
		return 0, "", false
	}
	return c.seek(want)
}

func (c *Codec) seek(want uint64) (n uint64, data string, ok bool) {
	for c.in != "" {
		start := c.in
		head := c.uvarint()
		if head>>1 > want>>1 {
			c.in = start
			break
		}
		n = c.uvarint()
		if head&1 == 1 {
			if n > uint64(len(c.in)) {
				c.in, c.broken = "", true
				break
			}
			data, c.in = c.in[:n], c.in[n:]
		}
		if head == want {
			return n, data, true
		}
	}
	return 0, "", false
}

func (c *Codec) write(head, n uint64, data string) {
	c.out = append(binary.AppendUvarint(binary.AppendUvarint(c.out, head), n), data...)
}

// Uint is a field that holds a number without a sign.
func Uint[T ~uint8 | ~uint16 | ~uint32 | ~uint64](c *Codec, tag uint64, v *T) {
	if c.reading {
		n, _, _ := c.read(tag << 1)
		*v = T(n)
	} else if *v != 0 {
		c.write(tag<<1, uint64(*v), "")
	}
}

// Int is a field that holds a number with a sign, a time or a duration.
func Int[T ~int | ~int32 | ~int64](c *Codec, tag uint64, v *T) {
	if c.reading {
		n, _, _ := c.read(tag << 1)
		*v = T(int64(n>>1) ^ -int64(n&1))
	} else if n := int64(*v); n != 0 {
		c.write(tag<<1, uint64(n<<1^n>>63), "")
	}
}

// Bool is a field that holds a flag.
func Bool(c *Codec, tag uint64, v *bool) {
	if c.reading {
		_, _, *v = c.read(tag << 1)
	} else if *v {
		c.write(tag<<1, 1, "")
	}
}

// String is a field that holds text or any bytes.
func String[T ~string](c *Codec, tag uint64, v *T) {
	if c.reading {
		_, data, _ := c.read(tag<<1 | 1)
		*v = T(data)
	} else if *v != "" {
		c.write(tag<<1|1, uint64(len(*v)), string(*v))
	}
}

// Remark is a field of text for people that no rule reads. It must come last.
// The state hash leaves it out, so that a release may word it differently.
func Remark(c *Codec, tag uint64, v *string) {
	before := len(c.out)
	String(c, tag, v)
	c.remark = len(c.out) - before
}

// Strings is a field that holds a list of strings.
func Strings(c *Codec, tag uint64, v *[]string) {
	if !c.reading {
		for _, s := range *v {
			c.write(tag<<1|1, uint64(len(s)), s)
		}
		return
	}
	for {
		_, data, ok := c.read(tag<<1 | 1)
		if !ok {
			return
		}
		*v = append(*v, data)
	}
}

// Uints is a field that holds a list of numbers without a sign.
func Uints(c *Codec, tag uint64, v *[]uint64) {
	if !c.reading {
		for _, n := range *v {
			c.write(tag<<1, n, "")
		}
		return
	}
	for {
		n, _, ok := c.read(tag << 1)
		if !ok {
			return
		}
		*v = append(*v, n)
	}
}

// List is a field that holds a list of records.
func List[R any, P Ptr[R]](c *Codec, tag uint64, v *[]R) {
	if !c.reading {
		for i := range *v {
			c.out = binary.AppendUvarint(c.out, tag<<1|1)
			start := len(c.out)
			P(&(*v)[i]).Fields(c)
			var size [binary.MaxVarintLen64]byte
			c.out = slices.Insert(c.out, start, size[:binary.PutUvarint(size[:], uint64(len(c.out)-start))]...)
		}
		return
	}
	for {
		_, data, ok := c.read(tag<<1 | 1)
		if !ok {
			return
		}
		var item R
		*v = append(*v, item)
		rest := c.in
		c.in = data
		P(&(*v)[len(*v)-1]).Fields(c)
		c.in = rest
	}
}

// Empty is the record of a table whose keys say everything.
type Empty struct{}

// Fields implements Record.
func (*Empty) Fields(*Codec) {}

// Ref is a record that points at another by its id or name.
type Ref struct{ ID string }

// Fields implements Record.
func (r *Ref) Fields(c *Codec) { String(c, 1, &r.ID) }

// Count is a record that is one number.
type Count struct{ N int64 }

// Fields implements Record.
func (r *Count) Fields(c *Codec) { Int(c, 1, &r.N) }
