package node

import (
	"context"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node/internal/calls"
)

// Tables serves the reads that need a parsed table, with what caller may read.
type Tables interface {
	Evidence(ctx context.Context, caller contracts.Caller, domain string, in contracts.GetEvidence) (*contracts.Page[contracts.SourceRow], error)
	Structure(ctx context.Context, caller contracts.Caller, domain string, in contracts.GetStructure) (*contracts.Structure, error)
	Concepts(ctx context.Context, caller contracts.Caller, domain string, in contracts.ListConcepts) (*contracts.Page[contracts.KnownConcept], error)
}

func (n *Node) evidence(ctx context.Context, in *contracts.GetEvidence) (*contracts.Page[contracts.SourceRow], error) {
	caller, domain := calls.Behalf(ctx)
	return n.cfg.Tables.Evidence(ctx, caller, domain, *in)
}

func (n *Node) structure(ctx context.Context, in *contracts.GetStructure) (*contracts.Structure, error) {
	caller, domain := calls.Behalf(ctx)
	return n.cfg.Tables.Structure(ctx, caller, domain, *in)
}

func (n *Node) concepts(ctx context.Context, in *contracts.ListConcepts) (*contracts.Page[contracts.KnownConcept], error) {
	caller, domain := calls.Behalf(ctx)
	return n.cfg.Tables.Concepts(ctx, caller, domain, *in)
}
