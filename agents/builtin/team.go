package builtin

import (
	"net/http"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/dialogue"
	"github.com/moot/moot/agents/internal/evaluator"
	"github.com/moot/moot/agents/internal/explorer"
	"github.com/moot/moot/agents/internal/investigator"
	"github.com/moot/moot/agents/internal/meaning"
	"github.com/moot/moot/agents/internal/model"
	"github.com/moot/moot/agents/internal/outbound"
	"github.com/moot/moot/agents/internal/structure"
	"github.com/moot/moot/agents/internal/webhooks"
	"github.com/moot/moot/contracts"
)

// shared is what the agents of one node have in common. Making it starts no work.
type shared struct {
	Config

	web    *http.Client
	tables *catalog.Catalog
	asked  *dialogue.Agent
}

func share(cfg Config) *shared {
	s := &shared{Config: cfg, web: outbound.NewClient(cfg.AllowPrivateTargets), tables: cfg.Tables.catalog}
	s.asked = &dialogue.Agent{
		Tables: s.tables, Interpreter: dialogue.Interpret, Model: model.New(s.web, cfg.UnsealAPIKey), StartSpan: cfg.StartSpan, Logger: cfg.Logger,
	}
	return s
}

func (s *shared) close() {
	s.asked.Wait()
	s.web.CloseIdleConnections()
}

// team has a line for each agent that its profile in contracts switches on.
func (s *shared) team() []agent {
	return []agent{
		{contracts.AgentWebhooks, webhooks.Slots, s.sender().Deliver},
		{contracts.AgentDialogue, dialogue.Slots, s.asked.Handle},
		{contracts.AgentInvestigator, investigator.Slots, investigator.Agent{Catalog: s.tables}.Handle},
		{contracts.AgentEvaluator, evaluator.Slots, evaluator.Handle},
		{contracts.AgentExplorer, explorer.Slots, explorer.Agent{Catalog: s.tables}.Handle},
		{contracts.AgentStructure, structure.Slots, structure.Agent{Catalog: s.tables}.Handle},
		{contracts.AgentMeaning, meaning.Slots, meaning.Agent{Catalog: s.tables}.Handle},
	}
}

func (s *shared) sender() *webhooks.Sender {
	return &webhooks.Sender{HTTP: s.web, Secret: s.WebhookSecret, PublicURL: s.PublicURL, UserAgent: "moot/" + s.Release}
}
