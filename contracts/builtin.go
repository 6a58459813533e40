package contracts

import "slices"

// BuiltinAgent is the principal of an agent that runs inside every node. It has
// no token, and no account can have its name.
type BuiltinAgent string

// The built-in agents.
const (
	AgentWebhooks BuiltinAgent = "moot:webhooks"
)

// AllDomains is the domain in which a built-in agent claims. Its calls under the
// fence of a task, in that task's domain, act with the task's [Authorization].
const AllDomains = "*"

// RequestDeliverWebhook is the request type of a webhook's deliveries.
const RequestDeliverWebhook = "deliver_webhook"

// BuiltinRequest says who may send and who claims the tasks of a type that is
// moot's own. A type with no sender is submitted by the swarm alone.
type BuiltinRequest struct {
	Type string
	// Users is what an account needs to send it. If it is empty, none may.
	Users Permission
	// Senders are the built-in agents that may send it.
	Senders []BuiltinAgent
	// Receiver is the only principal that may claim it.
	Receiver BuiltinAgent
	// AtOnce is how many tasks of one subscription or requester are held at a
	// time, so that slow ones leave room for the others.
	AtOnce int
	// Silent tasks make no events and count towards no limit of delegation.
	Silent bool
}

var builtinRequests = []BuiltinRequest{
	{Type: RequestDeliverWebhook, Receiver: AgentWebhooks, AtOnce: 4, Silent: true},
}

// BuiltinRequests lists the request types that are moot's own.
func BuiltinRequests() []BuiltinRequest {
	all := slices.Clone(builtinRequests)
	for i := range all {
		all[i].Senders = slices.Clone(all[i].Senders)
	}
	return all
}

// LookupBuiltinRequest finds a request type among moot's own.
func LookupBuiltinRequest(requestType string) (BuiltinRequest, bool) {
	for i := range builtinRequests {
		if builtinRequests[i].Type == requestType {
			found := builtinRequests[i]
			found.Senders = slices.Clone(found.Senders)
			return found, true
		}
	}
	return BuiltinRequest{}, false
}
