package contracts

// ContractPairs shows the contracts among users and the built-in agents.
var ContractPairs = declare[ListPairs, Page[Pair]]("contract.pairs", read, MayViewDomain,
	"List moot's own requests and events, with who sends and who receives each.")

// ListPairs is the input of contract.pairs.
type ListPairs struct {
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListPairs) prepare() error { return checkPage(in.After, &in.Limit) }

// Pair is a request type or an event type that is moot's own.
type Pair struct {
	Kind       ContractKind `json:"kind" help:"request or event."`
	Name       string       `json:"name" help:"The request type or event type."`
	Senders    []Party      `json:"senders" help:"Who may send it: built-in agents, user, or a part of moot."`
	Permission Permission   `json:"permission,omitzero" help:"What a user needs to send the request."`
	Receivers  []Party      `json:"receivers" help:"Whom it is for. Of a request's two, target in its payload names one."`
}

// Pairs lists the requests and then the events.
func Pairs() (all []Pair) {
	for _, r := range builtinRequests {
		p := Pair{Kind: ContractRequest, Name: r.Type, Senders: []Party{}, Permission: r.Users}
		if r.Users != "" {
			p.Senders = append(p.Senders, PartyUser)
		}
		if r.Fired {
			p.Senders = append(p.Senders, PartySchedule)
		}
		for _, agent := range r.Senders {
			p.Senders = append(p.Senders, Party(agent))
		}
		for _, agent := range r.Receivers {
			p.Receivers = append(p.Receivers, Party(agent))
		}
		all = append(all, p)
	}
	for _, e := range BuiltinEvents() {
		all = append(all, Pair{Kind: ContractEvent, Name: e.Type, Senders: e.From, Receivers: e.To})
	}
	return all
}
