package ledger

import (
	"crypto/ed25519"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/proof"
)

type book struct {
	testing.TB
	*store.Store
}

func (b book) must(err error) {
	if b.Helper(); err != nil {
		b.Fatal(err)
	}
}

func newBook(t testing.TB, checked bool) book {
	s, err := store.Open(store.Config{Dir: t.TempDir(), CheckInserts: checked})
	b := book{t, s}
	b.must(err)
	t.Cleanup(func() { b.must(s.Close()) })
	return b
}

func (b book) add(n int) {
	b.must(b.Update(b.Progress().Applied+1, func(tx *store.Tx) error {
		tx.Now = 1.9e15
		for range n {
			i := size(tx)
			Append(tx, contracts.LedgerKind([]string{"a", "ab", "b"}[i%3]), "", []string{"", "s", "st", "t"}[i%4], ops.Object{}.Number("i", int64(i)).Text("t", "<\"\x1b"))
		}
		return nil
	}))
}

func call[In, Out any](b book, read func(*store.Tx, *ops.Call, *In) (*Out, error), in In) (out *Out) {
	b.Helper()
	b.must(b.View(func(tx *store.Tx) (err error) {
		out, err = read(tx, &ops.Call{Caller: ops.Principal{Domain: "moot/test/default"}}, &in)
		return err
	}))
	return out
}

func (b book) signed() contracts.Checkpoint {
	c := call(b, checkpoint, contracts.GetCheckpoint{})
	b.must(proof.Sign(c, "moot/test", ed25519.NewKeyFromSeed(make([]byte, 32))))
	return *c
}

func TestEveryProofHoldsForItsOwnLedgerOnly(t *testing.T) {
	b, fork := newBook(t, true), newBook(t, true)
	fork.must(fork.Update(1, func(tx *store.Tx) error { Append(tx, "other", "", "", nil); return nil }))
	heads, forked := []contracts.Checkpoint{b.signed()}, []contracts.Checkpoint{{}}
	for range 18 {
		forked = append(forked, fork.signed())
		b.add(1)
		fork.add(1)
		heads = append(heads, b.signed())
	}
	for _, head := range heads {
		for n := uint64(1); n <= head.Size; n++ {
			p := *call(b, prove, contracts.ProveLedger{Seq: n, From: n, Size: head.Size})
			b.must(proof.VerifyInclusion(p, head))
			b.must(proof.VerifyConsistency(p, heads[n], head))
			if proof.VerifyInclusion(p, forked[head.Size]) == nil || proof.VerifyConsistency(p, forked[n], head) == nil {
				t.Errorf("the proofs of %d in %d hold for another ledger", n, head.Size)
			}
			if p.Entry.Principal = "eve"; proof.VerifyInclusion(p, head) == nil {
				t.Errorf("a changed entry %d is in %d", n, head.Size)
			}
		}
	}
}

func TestFiltersAndPagesGiveWhatAScanWould(t *testing.T) {
	b := newBook(t, true)
	b.add(20)
	b.must(b.Flush())
	b.add(20)
	all := call(b, list, contracts.ListLedger{Limit: 100}).Items
	if len(all) != 40 || all[0].Principal != "system" || string(all[1].Detail) != `{"i":1,"t":"<\"\u001b"}` {
		t.Fatalf("%+v", all)
	}
	for _, kinds := range [][]string{nil, {"a"}, {"b", "a"}, {"c"}} {
		for _, subject := range []string{"", "s", "u"} {
			var got, want []uint64
			for _, e := range all {
				if (kinds == nil || slices.Contains(kinds, string(e.Kind))) && (subject == "" || e.Subject == subject) {
					want = append(want, e.Seq)
				}
			}
			for in := (contracts.ListLedger{Kinds: kinds, Subject: subject, Limit: 3}); ; {
				page := call(b, list, in)
				for _, e := range page.Items {
					got = append(got, e.Seq)
				}
				if in.After = contracts.LedgerCursor(page.Next); in.After == "" {
					break
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%q, %q: %v, want %v", kinds, subject, got, want)
			}
		}
	}
}

// BenchmarkLedger proves entries all over a ledger that is on disk, and then appends to it.
func BenchmarkLedger(outer *testing.B) {
	for _, entries := range []int{1000, 1_000_000} {
		outer.Run(fmt.Sprint(entries), func(sized *testing.B) {
			s := newBook(sized, false)
			for range entries / 1000 {
				s.add(1000)
			}
			s.must(s.Flush())
			sized.Run("prove", func(b *testing.B) {
				for b.Loop() {
					call(book{b, s.Store}, prove, contracts.ProveLedger{Seq: 1 + rand.Uint64N(uint64(entries))})
				}
			})
			sized.Run("append", func(b *testing.B) {
				for b.Loop() {
					book{b, s.Store}.add(1)
				}
			})
		})
	}
}
