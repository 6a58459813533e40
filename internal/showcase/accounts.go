package showcase

import (
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const day = contracts.Duration(24 * time.Hour)

func (s *script) accounts(dial func(token string) (*client.Client, error)) {
	enter := func(made contracts.NewAccount) *client.Client {
		if s.err != nil {
			return nil
		}
		c, err := dial(made.Token)
		if s.check("dial", err); err != nil {
			return nil
		}
		return c.In(s.owner.Domain())
	}
	person := func(name string, role contracts.Role) contracts.NewAccount {
		made := do(s, s.owner, contracts.AccountCreate, contracts.CreateAccount{Name: name, Kind: contracts.KindPerson})
		do(s, s.owner, contracts.RoleAssign, contracts.AssignRole{Account: name, Role: role})
		return made
	}
	agent := func(name string) *client.Client {
		return enter(do(s, s.owner, contracts.AgentCreate, contracts.CreateAgent{Name: name}))
	}
	s.manager = enter(person("release-manager", contracts.RoleAdmin))
	s.analyst = enter(person("analyst", contracts.RoleLearner))
	person("auditor", contracts.RoleReader)
	s.planner, s.coder, s.reviewer, s.deployer = agent("planner"), agent("coder"), agent("reviewer"), agent("deployer")
	s.support, s.researcher, s.housekeeper = agent("support"), agent("researcher"), agent("housekeeper")

	do(s, s.owner, contracts.TokenCreate, contracts.CreateToken{Only: []string{"schedule.fire:" + backup}, Expires: contracts.When{In: 90 * day}})
	do(s, s.owner, contracts.TokenCreate, contracts.CreateToken{Only: []string{"task.list", "task.count"}, Expires: contracts.When{In: 30 * day}})
}

func (s *script) settings() {
	do(s, s.owner, contracts.ContractPut, contracts.PutContract{
		Kind: contracts.ContractRequest, Name: answerTicket, Receivers: []string{"support"},
		Schema: raw(`{"type":"object","required":["subject"],"properties":{"subject":{"type":"string"},"order":{"type":"integer"}}}`),
	})
	do(s, s.owner, contracts.SubscriptionPut, contracts.PutSubscription{Name: "explain-failures", EventTypes: []string{"task.failed"}, RequestType: explainFailure})
	do(s, s.owner, contracts.SubscriptionPut, contracts.PutSubscription{Name: "tell-on-call", EventTypes: []string{"finding.reported"}, RequestType: notifyOnCall})
}
