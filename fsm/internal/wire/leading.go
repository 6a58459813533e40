package wire

// Leading gives the values of the first two fields of an encoded struct, as far
// as they are strings, and reads no further. They share memory with data.
func Leading(data []byte) (first, second []byte) {
	r := readers.Get().(*reader)
	defer func() {
		r.data = nil
		r.src.Reset(nil)
		readers.Put(r)
	}()
	r.data = data
	r.src.Reset(data)
	var values [2][]byte
	n, err := r.dec.DecodeMapLen()
	for i := 0; i < min(n, len(values)) && err == nil; i++ {
		if _, err = r.bytes(); err == nil {
			values[i], err = r.bytes()
		}
	}
	return values[0], values[1]
}
