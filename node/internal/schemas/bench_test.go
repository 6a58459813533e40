package schemas

import (
	"strings"
	"testing"
)

// BenchmarkCheck has an ordinary payload, and two of 1 MiB: one that is all
// faults, and one that uses up its steps.
func BenchmarkCheck(b *testing.B) {
	zeros := "[" + list(524_000, "0") + "]"
	for _, c := range [][3]string{
		{"small", `{"required":["n"],"properties":{"n":{"minimum":1},"text":{"type":"string"}}}`, `{"n":2,"text":"` + strings.Repeat("a", 200) + `"}`},
		{"faults", `{"items":{"type":"string"}}`, zeros},
		{"exhausted", `{"items":{"allOf":[` + list(100, `{"multipleOf":0.1}`) + `]}}`, zeros},
	} {
		s, err := compile([]byte(c[1]))
		if err != nil {
			b.Fatal(err)
		}
		b.Run(c[0], func(b *testing.B) {
			b.ReportAllocs()
			for payload := []byte(c[2]); b.Loop(); {
				s.check(payload)
			}
		})
	}
}
