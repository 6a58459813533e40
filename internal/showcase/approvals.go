package showcase

import (
	"encoding/json"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

func (s *script) approvals() {
	deployed := s.request(s.deployer, "deploy", "Release 2.13 of the web shop",
		raw(`{"service":"web-shop","version":"2.13.0","environment":"production","replicas":3,"migrations":[],"rollback_to":"2.12.4"}`))
	s.decide(deployed, true, "The tests are green.")
	do(s, s.deployer, contracts.ApprovalUse, useOf(deployed))

	s.decide(s.request(s.housekeeper, "delete_records", "Free 3 GB by deleting old orders",
		raw(`{"table":"orders","older_than":"2 years","rows":18240}`)), false, "Orders have to be kept for ten years.")

	s.leaveOpen(s.deployer, s.request(s.deployer, "deploy", "Release 2.14 of the web shop, with gift cards",
		raw(`{"service":"web-shop","version":"2.14.0","environment":"production","replicas":3,"migrations":["add_gift_cards"],"rollback_to":"2.13.0"}`)))
	s.leaveOpen(s.support, s.request(s.support, "refund", "A crate of matcha arrived wet",
		raw(`{"order":1187,"customer":"Harbour Cafe","amount":"264.00","currency":"EUR"}`)))
}

func (s *script) request(agent *client.Client, action, summary string, plan json.RawMessage) contracts.Approval {
	return do(s, agent, contracts.ApprovalRequest, contracts.RequestApproval{Action: action, Summary: summary, Plan: plan}).Approval
}

func (s *script) decide(approval contracts.Approval, approve bool, reason string) {
	do(s, s.manager, contracts.ApprovalDecide, contracts.DecideApproval{ID: approval.ID, PlanHash: approval.PlanHash, Approve: &approve, Reason: reason})
}

func (s *script) leaveOpen(agent *client.Client, approval contracts.Approval) {
	s.asked = append(s.asked, request{agent, useOf(approval)})
}

func useOf(approval contracts.Approval) contracts.UseApproval {
	return contracts.UseApproval{ID: approval.ID, Action: approval.Action, Plan: approval.Plan}
}
