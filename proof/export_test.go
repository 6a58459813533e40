package proof

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/moot/moot/contracts"
)

var swarmKey, otherKey = ed25519.NewKeyFromSeed(make([]byte, 32)), ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, 32))

func rehash(e *Exported) {
	hash, _ := EntryHash(e.LedgerEntry)
	e.Hash = tlog.Hash(hash).String()
}

func rechain(entries []Exported) []Exported {
	for i := range entries {
		if entries[i].Seq = uint64(i + 1); i > 0 {
			entries[i].Previous = entries[i-1].Hash
		} else {
			entries[i].Previous = ""
		}
		rehash(&entries[i])
	}
	return entries
}

// rootOf is RFC 6962's definition, word for word.
func rootOf(entries []Exported) tlog.Hash {
	if len(entries) == 1 {
		hash, _ := tlog.ParseHash(entries[0].Hash)
		return hash
	}
	k := 1 << (bits.Len(uint(len(entries)-1)) - 1)
	return tlog.NodeHash(rootOf(entries[:k]), rootOf(entries[k:]))
}

func checkpointOf(entries []Exported, key ed25519.PrivateKey) contracts.Checkpoint {
	c := contracts.Checkpoint{Origin: "moot/test/default", Size: uint64(len(entries)), RootHash: rootOf(entries).String()}
	for rest := entries[:len(entries)-1]; len(rest) > 0; {
		k := 1 << (bits.Len(uint(len(rest))) - 1)
		c.Edge, rest = append(c.Edge, rootOf(rest[:k]).String()), rest[k:]
	}
	if err := Sign(&c, "moot/test", key); err != nil {
		panic(err)
	}
	return c
}

func sealed(entries []Exported, key ed25519.PrivateKey) []Exported {
	for i := range entries {
		entries[i].Checkpoint = ""
	}
	entries[len(entries)-1].Checkpoint = checkpointOf(entries, key).Note
	return entries
}

func ledgerOf(size int) []Exported {
	entries := make([]Exported, size)
	for i := range entries {
		entries[i].LedgerEntry = contracts.LedgerEntry{
			Time: time.Unix(1.9e9+int64(i), 0).UTC(), Kind: "fire", Principal: "ann", Subject: fmt.Sprint("s", i), Detail: []byte(`{"n":1}`),
		}
	}
	return sealed(rechain(entries), swarmKey)
}

func text(entries []Exported) string {
	var out strings.Builder
	for _, e := range entries {
		_ = json.NewEncoder(&out).Encode(e)
	}
	return out.String()
}

func TestEveryChangeOfOneEntryIsFoundAndPlaced(t *testing.T) {
	edit := func(change func(*Exported)) func([]Exported, int) []Exported {
		return func(l []Exported, i int) []Exported { change(&l[i]); return l }
	}
	forged := func(l []Exported, i int) Exported {
		e := Exported{LedgerEntry: l[i].LedgerEntry}
		e.Seq, e.Previous, e.Subject = e.Seq+1, e.Hash, "forged"
		rehash(&e)
		return e
	}
	for name, c := range map[string]struct {
		do    func(ledger []Exported, i int) []Exported
		after uint64 // how far behind entry i the fault is
		vague uint64 // how many other entries the answer may include
	}{
		"seq":       {do: edit(func(e *Exported) { e.Seq++ })},
		"time":      {do: edit(func(e *Exported) { e.Time = e.Time.Add(1) })},
		"kind":      {do: edit(func(e *Exported) { e.Kind = "fir" })},
		"principal": {do: edit(func(e *Exported) { e.Principal = "eve" })},
		"border":    {do: edit(func(e *Exported) { e.Principal, e.Subject = "anns", e.Subject[1:] })},
		"detail":    {do: edit(func(e *Exported) { e.Detail = []byte(`{"n":1.0}`) })},
		"previous":  {do: edit(func(e *Exported) { e.Previous = e.Hash })},
		"hash":      {do: edit(func(e *Exported) { e.Hash = "" })},
		"rehashed":  {do: edit(func(e *Exported) { e.Principal = "eve"; rehash(e) }), vague: 1},
		"dropped":   {do: func(l []Exported, i int) []Exported { return slices.Delete(l, i, i+1) }},
		"repeated":  {do: func(l []Exported, i int) []Exported { return slices.Insert(l, i, l[i]) }},
		"added":     {do: func(l []Exported, i int) []Exported { return slices.Insert(l, i+1, forged(l, i)) }, after: 1},
		"swapped": {do: func(l []Exported, i int) []Exported {
			if i == len(l)-1 {
				return l[:i]
			}
			l[i], l[i+1] = l[i+1], l[i]
			return l
		}},
		"all rewritten, with the swarm's key": {do: func(l []Exported, i int) []Exported {
			l[i].Principal = "eve"
			return sealed(rechain(l), swarmKey)
		}, vague: 7},
	} {
		for _, size := range []int{1, 2, 3, 8, 9, 14} {
			whole := ledgerOf(size)
			kept := checkpointOf(whole, swarmKey)
			for i := range size {
				_, err := VerifyExport(strings.NewReader(text(c.do(slices.Clone(whole), i))), kept)
				at := uint64(i+1) + c.after
				if b, ok := errors.AsType[*Break](err); !ok || b.Seq > at || b.Through < at || b.Through-b.Seq > c.vague {
					t.Errorf("%s, entry %d of %d: %v", name, at, size, err)
				}
			}
		}
	}
}

func TestAnExportHoldsAgainstEachEarlierCheckpoint(t *testing.T) {
	whole := ledgerOf(11)
	saved := "\ufeff" + strings.ReplaceAll(text(whole), "\n", " \r\n\r\n")
	for size := 1; size <= len(whole); size++ {
		kept := checkpointOf(whole[:size], swarmKey)
		if got, err := VerifyExport(strings.NewReader(saved), kept); err != nil || got.Size != 11 {
			t.Errorf("size %d: %+v, %v", size, got, err)
		}
	}
	kept, later := checkpointOf(whole[:5], swarmKey), slices.Clone(whole)
	later[8].Principal = "eve"
	for want, export := range map[string]string{
		"entry 6 is covered by no":    text(whole[:10]),
		"not from that swarm":         text(sealed(rechain(slices.Clone(later)), otherKey)),
		"one of the entries 9 to 10":  text(rechain(later)),
		"entry 1 is missing":          "",
		"entry 1 is not a line":       `{"also":1,` + text(whole)[1:],
		"entry 1 is not a line as \"": `{"principal":"eve",` + text(whole)[1:],
		"entry 11 is not a line":      text(whole)[:len(text(whole))-9],
		"entry 1 is far longer":       strings.Repeat("x", maxLineBytes+1),
	} {
		if _, err := VerifyExport(strings.NewReader(export), kept); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestACheckpointIsASignedNoteAndNoPartOfItCanChange(t *testing.T) {
	c := checkpointOf(ledgerOf(6), swarmKey)
	verifier, err := note.NewVerifier(c.Key)
	if err == nil {
		_, err = note.Open([]byte(c.Note), note.VerifierList(verifier))
	}
	if err != nil {
		t.Fatal(err)
	}
	asJSON, _ := json.MarshalIndent(c, "", " ")
	for _, saved := range []string{c.Note, "\ufeff" + strings.ReplaceAll(c.Note, "\n", "\r\n"), strings.TrimSpace(c.Note), string(asJSON)} {
		if got, err := ParseCheckpoint([]byte(saved)); err != nil || got.RootHash != c.RootHash || got.Size != 6 {
			t.Errorf("%q: %+v, %v", saved, got, err)
		}
	}
	for _, saved := range []string{
		"", "{}", c.Note[:len(c.Note)-9], strings.Replace(c.Note, "\n6\n", "\n7\n", 1), strings.Replace(c.Note, "default", "ops", 1),
		strings.Replace(string(asJSON), `"size": 6`, `"size": 7`, 1), strings.Replace(string(asJSON), c.RootHash, c.Edge[0], 1),
	} {
		if _, err := ParseCheckpoint([]byte(saved)); err == nil {
			t.Errorf("%q was accepted", saved)
		}
	}
}

func FuzzVerifyExport(f *testing.F) {
	whole := ledgerOf(3)
	kept := checkpointOf(whole[:2], swarmKey)
	f.Add(text(whole))
	f.Add(kept.Note)
	f.Fuzz(func(t *testing.T, file string) {
		if got, err := VerifyExport(strings.NewReader(file), kept); err == nil && got.RootHash != rootOf(whole[:got.Size]).String() {
			t.Errorf("another ledger was accepted: %+v", got)
		}
		if got, err := ParseCheckpoint([]byte(file)); err == nil && got.Key == kept.Key && got.RootHash != rootOf(whole[:got.Size]).String() {
			t.Errorf("another checkpoint was accepted: %+v", got)
		}
	})
}
