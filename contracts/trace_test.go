package contracts

import "testing"

func TestATraceParentIsReadAsW3CSays(t *testing.T) {
	const trace, span = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	const valid = "00-" + trace + "-" + span + "-01"
	for text, want := range map[string]TraceParent{
		valid: valid, " " + valid + "\t": valid, "cc" + valid[2:] + "-more": valid,
		"": "", valid[:54]: "", valid + "-more": "", "cc" + valid[2:] + "x": "", "ff" + valid[2:]: "", valid[:53] + "0g": "",
		"00-00000000000000000000000000000000-" + span + "-01": "", "00-" + trace + "-0000000000000000-01": "",
		"00-4BF92F3577B34DA6A3CE929D0E0E4736-" + span + "-01": "", "00_" + valid[3:]: "",
	} {
		if got := ParseTraceParent(text); got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
	if p := TraceParent(valid); p.TraceID() != trace || p.SpanID() != span || !p.Sampled() || (p[:54] + "2").Sampled() {
		t.Errorf("the parts of %s are wrong", p)
	}
}
