package cluster

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/proof"
	"github.com/moot/moot/test/harness"
)

// decisions are calls that each make one ledger entry.
func decisions(n int) []contracts.Call {
	return slices.Repeat([]contracts.Call{{Domain: contracts.DefaultDomain, Op: "domain.set", Input: []byte(`{"max_depth":3}`)}}, n)
}

func TestACheckpointFromOneNodeHoldsForAnExportFromAnotherAfterAnElection(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	leader, others := s.Leader()
	must(s.Client().Caller().CallAll(t.Context(), decisions(700)))(t)
	kept := must(s.Client(leader).LedgerCheckpoint(t.Context(), contracts.GetCheckpoint{}))(t)
	leader.Kill()
	c := s.Client(others...)
	must(c.Caller().CallAll(t.Context(), decisions(700)))(t)

	var export bytes.Buffer
	head := must(c.ExportLedger(t.Context(), &export))(t)
	whole := must(proof.VerifyExport(&export, kept))(t)
	if whole.Size != kept.Size+700 || whole.Note != head.Note {
		t.Errorf("%d entries were verified, after a checkpoint of %d", whole.Size, kept.Size)
	}
	p := must(c.LedgerProof(t.Context(), contracts.ProveLedger{From: kept.Size}))(t)
	if err := proof.VerifyConsistency(p, kept, head); err != nil {
		t.Error(err)
	}
}

// BenchmarkLedger has one caller prove entries from all over a ledger, and then
// append to it, on a swarm of one.
func BenchmarkLedger(outer *testing.B) {
	for _, entries := range []uint64{1000, 1_000_000} {
		outer.Run(fmt.Sprint(entries), func(sized *testing.B) {
			c := harness.Start(sized, 1).Client()
			for range entries / 1000 {
				must(c.Caller().CallAll(sized.Context(), decisions(1000)))(sized)
			}
			sized.Run("prove", func(b *testing.B) {
				for b.Loop() {
					must(c.LedgerProof(b.Context(), contracts.ProveLedger{Seq: 1 + rand.Uint64N(entries)}))(b)
				}
			})
			sized.Run("append", func(b *testing.B) {
				for b.Loop() {
					must(c.DomainSet(b.Context(), contracts.SetDomain{MaxDepth: new(3)}))(b)
				}
			})
		})
	}
}
