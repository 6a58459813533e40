package govern

import (
	"cmp"
	"io"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

// poll is a proposal with its roster and ballots put together.
type poll struct {
	contracts.Proposal
	Seats []seat
	// Yes, No and Total are weights.
	Yes, No, Total int64
	MayVote        bool
}

type seat struct {
	Name   string
	Weight int64
	Ballot contracts.Ballot
	Late   bool
}

func pollOf(v *site.Visit, p contracts.Proposal) poll {
	all := poll{Proposal: p}
	counted, late := byVoter(p.Votes), byVoter(p.LateVotes)
	for _, voter := range p.Roster {
		s := seat{Name: voter.Voter, Weight: voter.Weight, Ballot: counted[voter.Voter]}
		switch all.Total += s.Weight; s.Ballot.Vote {
		case contracts.VoteYes:
			all.Yes += s.Weight
		case contracts.VoteNo:
			all.No += s.Weight
		default:
			s.Ballot, s.Late = late[s.Name]
			// A ballot that needs a signature cannot come from a browser.
			if s.Name == contracts.AgentPrefix+v.Me.Account.Name && voter.PublicKey == "" {
				all.MayVote = p.Outcome == contracts.OutcomeOpen && v.Can(contracts.ProposalVote.Operation)
			}
		}
		all.Seats = append(all.Seats, s)
	}
	return all
}

func byVoter(ballots []contracts.Ballot) map[string]contracts.Ballot {
	all := map[string]contracts.Ballot{}
	for _, b := range ballots {
		all[b.Voter] = b
	}
	return all
}

// Heading is what the vote is about.
func (p poll) Heading() string { return cmp.Or(p.Topic, p.Subject, "Proposal "+p.ID) }

// NoFrom is where the bar of the no votes begins, so that it ends at Total.
func (p poll) NoFrom() int64 { return p.Total - p.No }

type proposalsView struct {
	Polls []poll
	Next  string
	Tabs  []tab
}

func listProposals(v *site.Visit) error {
	in := contracts.ListProposals{
		Outcome: contracts.Outcome(v.Query("outcome")), Topic: v.Query("topic"), NewestFirst: true, After: v.Query("after"), Limit: pageSize,
	}
	page, err := v.Client.ProposalList(v.Context(), in)
	if err != nil {
		return err
	}
	view := proposalsView{Next: page.Next, Tabs: tabsOf(v, "outcome", "", "All", "open", "Open", "accepted", "Accepted", "rejected", "Rejected", "timed_out", "Timed out")}
	for _, p := range page.Items {
		view.Polls = append(view.Polls, pollOf(v, p))
	}
	return site.Render(v, "proposals", view)
}

func showProposal(v *site.Visit) error {
	p, err := v.Client.ProposalGet(v.Context(), contracts.GetProposal{ID: v.Query("id")})
	if err != nil {
		return err
	}
	view := pollOf(v, p)
	if v.Title = view.Heading(); p.Outcome == contracts.OutcomeOpen {
		v.Page().Every = untold / 2
	}
	return site.Render(v, "proposal", view)
}

func sendCertificate(v *site.Visit) error {
	p, err := v.Client.ProposalGet(v.Context(), contracts.GetProposal{ID: v.Query("id")})
	if err != nil {
		return err
	}
	if p.Certificate == nil {
		return contracts.ErrConflict.Errorf("proposal %s is open, and has no certificate until it closes: come back then", p.ID)
	}
	text, err := contracts.EncodeOutput(p.Certificate)
	if err != nil {
		return err
	}
	return v.Download("proposal-"+p.ID+".json", "application/json", func(w io.Writer) error {
		_, err := w.Write(append(text, '\n'))
		return err
	})
}

func listReputation(v *site.Visit) error {
	page, err := v.Client.ReputationList(v.Context(), contracts.ListReputations{After: v.Query("after"), Limit: pageSize})
	if err != nil {
		return err
	}
	return site.Render(v, "reputation", page)
}
