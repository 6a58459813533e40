package proof

import (
	"encoding/base64"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
)

func TestCanonicalJSON(t *testing.T) {
	for given, want := range map[string]string{
		` { "b" : [1, {"z":0,"a":null}], "a": true } `: `{"a":true,"b":[1,{"a":null,"z":0}]}`,
		`[1.0, 1e3, -0, 12345678901234567890.10]`:      `[1.0,1e3,-0,12345678901234567890.10]`,
		`"\u00e9\/\u000A<\u001b"`:                      `"é/\n<\u001b"`,
		`{"a":1,"\u0061":2}`:                           "",
		`"\ud800"`:                                     "",
		"":                                             "",
	} {
		if got, err := Canonical([]byte(given)); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%s gave %s, %v", given, got, err)
		}
	}
}

// The value was computed with Python's hashlib, from the format in docs/ledger.md.
func TestEntryHashVector(t *testing.T) {
	hash, err := EntryHash(contracts.LedgerEntry{
		Seq: 1, Time: time.Date(2030, 1, 1, 1, 0, 0, 1000, time.FixedZone("", 3600)),
		Kind: "fire", Principal: "ann", Subject: "nightly", Detail: []byte(`{"b": "\u00e9\n", "a": 1.50}`),
	})
	if got := base64.StdEncoding.EncodeToString(hash[:]); err != nil || got != "agMKod7XaUvxKJ2z68CuBaBl8abmMn5/5k9WvYn3T8o=" {
		t.Error(got, err)
	}
}

// The value was computed with Python's hashlib, from the format in docs/approvals.md.
func TestPlanHashVector(t *testing.T) {
	const want = "36c57b734b30378fcf9b270272d0e41a42897670472551af3b97ea6f5686d584"
	for given, same := range map[[3]string]bool{
		{"default", "deploy", `{"cost":1.50,"to":"café"}`}:           true,
		{"default", "deploy", `{ "to": "caf\u00e9", "cost": 1.50 }`}: true,
		{"default", "deploy", `{"cost":1.5,"to":"café"}`}:            false,
		{"defaultd", "eploy", `{"cost":1.50,"to":"café"}`}:           false,
		{"default", "Deploy", `{"cost":1.50,"to":"café"}`}:           false,
		{"ops", "deploy", `{"cost":1.50,"to":"café"}`}:               false,
	} {
		if got, err := PlanHash(given[0], given[1], []byte(given[2])); err != nil || (got == want) != same {
			t.Errorf("%q gave %s, %v", given, got, err)
		}
	}
	if got, err := PlanHash("default", "deploy", []byte(`{"to":1,"to":2}`)); err == nil {
		t.Errorf("a plan with two meanings gave %s", got)
	}
}
