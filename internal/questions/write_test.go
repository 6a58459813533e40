package questions

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/moot/moot/contracts"
)

func TestCSVIsReadBackAsItWas(t *testing.T) {
	want := []contracts.SetQuestion{
		{Text: "total of Tea, and of \"Cocoa\"?", Expected: json.RawMessage(`13.50`)},
		{Text: "the top product", Table: "orders", Expected: json.RawMessage(`"Tea"`)},
		{Text: "the top code", Expected: json.RawMessage(`"13"`)},
		{Text: "the empty code", Expected: json.RawMessage(`""`)},
		{Text: "totals; by product", Expected: json.RawMessage(`[["Tea",13],["Cocoa",1]]`)},
		{Text: "what is the weather?", Decline: true},
		{Text: "how many orders are there?"},
	}
	given := append(slices.Clone(want[:6]), contracts.SetQuestion{Text: want[6].Text, Expected: json.RawMessage(`3`), Taken: true, Digest: "ab"})
	got, err := Read([]byte(CSV(given)))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s\nis read as %+v, %v", CSV(given), got, err)
	}
}
