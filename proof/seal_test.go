package proof_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/proof"
)

func TestASealedEntryHasTheHashOfTheOpenOneAndNoOther(t *testing.T) {
	hashOf := func(e contracts.LedgerEntry) [32]byte {
		hash, err := proof.EntryHash(e)
		if err != nil {
			t.Fatal(err)
		}
		return hash
	}
	open := contracts.LedgerEntry{Seq: 1, Subject: "structure/pay", Detail: json.RawMessage(`{"reason": "pay"}`), Salt: "00"}
	sealed, err := proof.Seal(open)
	if err != nil || strings.Contains(sealed.Subject+string(sealed.Detail), "pay") || sealed.Salt != "" || hashOf(sealed) != hashOf(open) {
		t.Errorf("sealed, it is %+v (%v)", sealed, err)
	}
	for name, change := range map[string]func(*contracts.LedgerEntry){
		"subject": func(e *contracts.LedgerEntry) { e.Subject += "x" },
		"detail":  func(e *contracts.LedgerEntry) { e.Detail = json.RawMessage("{}") },
		"salt":    func(e *contracts.LedgerEntry) { e.Salt = "" },
	} {
		other := open
		if change(&other); hashOf(other) == hashOf(open) {
			t.Errorf("another %s gives the same hash", name)
		}
	}
}
