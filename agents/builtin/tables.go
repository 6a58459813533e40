package builtin

import (
	"context"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/dialogue"
	"github.com/moot/moot/agents/internal/meaning"
	"github.com/moot/moot/agents/internal/structure"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Tables are the parsed tables of one node. They serve its agents, and its calls
// for evidence and structure, which a node without agents answers too.
type Tables struct {
	catalog  *catalog.Catalog
	evidence *dialogue.Evidence
}

// NewTables starts no work.
func NewTables() *Tables {
	parsed := catalog.New(catalog.DefaultBytes)
	parsed.Meanings = meaning.Meanings
	return &Tables{parsed, dialogue.NewEvidence(parsed)}
}

// Evidence serves evidence.get with what caller may read.
func (t *Tables) Evidence(ctx context.Context, caller contracts.Caller, domain string, in contracts.GetEvidence) (*contracts.Page[contracts.SourceRow], error) {
	return t.evidence.Page(ctx, client.New(caller, domain), in)
}

// Structure serves structure.get with what caller may read.
func (t *Tables) Structure(ctx context.Context, caller contracts.Caller, domain string, in contracts.GetStructure) (*contracts.Structure, error) {
	return structure.Agent{Catalog: t.catalog}.Show(ctx, client.New(caller, domain), in.Table)
}

// Concepts serves concept.list with what caller may read.
func (t *Tables) Concepts(ctx context.Context, caller contracts.Caller, domain string, in contracts.ListConcepts) (*contracts.Page[contracts.KnownConcept], error) {
	return meaning.List(ctx, t.catalog, client.New(caller, domain), in)
}

// Close ends the parsing that is under way, and waits for that.
func (t *Tables) Close() { t.catalog.Close() }
