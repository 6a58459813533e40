package safecsv

import (
	"strings"
	"testing"
)

func TestFormulasBecomeText(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "+A1": "'+A1", "-2+3": "'-2+3", "@SUM(A1)": "'@SUM(A1)", "-A1": "'-A1", "-": "'-", "＝1": "'＝1",
		"  =1": "'  =1", "\u00a0=1": "'\u00a0=1", "\x00=1": "'\x00=1", `"=1`: `'"=1`,
		"\t=1": "\t'=1", "a\r=1": "a\r'=1", "a\n@b": "a\n'@b", "a;=1;+2": "a;'=1;'+2", "-1;=2": "-1;'=2",
	} {
		if got := inert(cell); got != want {
			t.Errorf("%q is written as %q, want %q", cell, got, want)
		}
	}
}

func TestNumbersAndOtherTextStayAsTheyAre(t *testing.T) {
	for _, cell := range []string{"", "-5", "-0.25", "-.5", "-1,234.50", "-1.234,50 €", "-$3", "-7%", "-1e-3", "2024-03-01", "a=b", "ann@example.com", "1;-2"} {
		if got := inert(cell); got != cell {
			t.Errorf("%q is written as %q", cell, got)
		}
	}
}

func TestAFileHasAMarkAndQuotes(t *testing.T) {
	var file strings.Builder
	w := NewWriter(&file)
	if err := w.Write([]string{"=é", `a,"b"`, "-1"}); err != nil || file.Len() > 0 {
		t.Fatalf("before the flush: %v, %q", err, file.String())
	}
	if err := w.Flush(); err != nil || file.String() != "\ufeff'=é,\"a,\"\"b\"\"\",-1\n" {
		t.Errorf("got %v, %q", err, file.String())
	}
}
