package node

import (
	"context"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node/internal/calls"
)

// EvidenceSource finds the source rows of an answer, with what caller may read.
type EvidenceSource func(ctx context.Context, caller contracts.Caller, domain string, in contracts.GetEvidence) (*contracts.Page[contracts.SourceRow], error)

func (n *Node) evidence(ctx context.Context, in *contracts.GetEvidence) (*contracts.Page[contracts.SourceRow], error) {
	caller, domain := calls.Behalf(ctx)
	return n.cfg.Evidence(ctx, caller, domain, *in)
}
