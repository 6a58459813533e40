package contracts

import (
	"cmp"
	"encoding/json"
	"math/big"
	"regexp"
	"time"
)

// The operations by which workers compete for a task.
var (
	TaskBid = declare[PlaceBid, BidPlaced]("task.bid", write, MayCoordinate,
		"Offer to do a task at a cost. The winner collects it with task.claim.")
	TaskBiddable = declare[ListBiddable, Biddable]("task.biddable", read, MayCoordinate,
		"List the tasks on which the caller can bid, or wait for one.")
)

// What bidding publishes and records.
var (
	EventTaskBidding = declareEvent("task.bidding", MayReadWork, "request_id request_type",
		"A task is open for bids, for the first time or again.")
	EventTaskAwarded = declareEvent("task.awarded", MayReadWork, "request_id request_type",
		"The principal has won a task, and may collect it.")
	LedgerAward = ledgerKind("award", "The task that is the subject went to a bidder. It lists the losing bids.")
)

// Limits of bidding.
const (
	// MaxBids is how many bids a task keeps: the best ones.
	MaxBids = 100
	// CollectWithin is how long a winner has to claim its task.
	CollectWithin = 10 * time.Second

	maxBidding   = 24 * time.Hour
	maxCostBytes = 64
)

// Cost is a decimal number, kept as it is written and compared exactly. In JSON
// it is a number, or a string that holds one.
type Cost string

var costSyntax = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]{1,3})?$`)

// Check reports whether the cost is a number as JSON writes them.
func (c Cost) Check() error {
	if c == "" {
		return ErrInvalid.Errorf("cost is missing: give a number, such as 12 or 0.25")
	}
	if len(c) > maxCostBytes || !costSyntax.MatchString(string(c)) {
		return ErrInvalid.Errorf("cost is %s: give a number of at most %d characters, such as 12, 0.25 or 1e-3", quote(string(c)), maxCostBytes)
	}
	return nil
}

// Compare orders two costs that have passed Check.
func (c Cost) Compare(other Cost) int {
	var a, b big.Rat
	a.SetString(string(c))
	b.SetString(string(other))
	return a.Cmp(&b)
}

// MarshalJSON writes a number, or a string for the swarm to refuse.
func (c Cost) MarshalJSON() ([]byte, error) {
	if c.Check() != nil {
		return json.Marshal(string(c))
	}
	return []byte(c), nil
}

// UnmarshalJSON keeps the text of a number or a string.
func (c *Cost) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*c = Cost(unquote(data))
	}
	return nil
}

// PlaceBid is the input of task.bid. A bidder is an account together with its
// worker and member, and its later bid replaces its earlier one.
type PlaceBid struct {
	RequestID string `json:"request_id" help:"The task."`
	Cost      Cost   `json:"cost" help:"Any decimal number. The lowest wins."`
	Worker    string `json:"worker,omitzero" help:"A label for the process. If given, only a claim with this worker collects the task."`
	Member    string `json:"member,omitzero" help:"The member that the process runs on. If given, only a claim with this member collects the task."`
}

func (in *PlaceBid) prepare() error {
	return cmp.Or(CheckName("request_id", in.RequestID), in.Cost.Check(), optionalName("worker", in.Worker), optionalName("member", in.Member))
}

// BidPlaced is the output of task.bid.
type BidPlaced struct {
	RequestID string    `json:"request_id" help:"The task."`
	ClosesAt  time.Time `json:"closes_at" help:"When the task will be awarded."`
}

// ListBiddable is the input of task.biddable.
type ListBiddable struct {
	Types  []string `json:"types" help:"The request types that the worker does."`
	Member string   `json:"member,omitzero" help:"The member that the process runs on. Tasks whose needs it can never meet are left out."`
	After  string   `json:"after,omitzero" help:"The next or the position of the answer before. Without it, the list starts at the task that has been open longest."`
	Limit  int      `json:"limit,omitzero" help:"The most tasks to look at (100, at most 1000)."`
	Wait   Duration `json:"wait,omitzero" help:"How long to wait if there is nothing new, at most 5m."`
}

func (in *ListBiddable) prepare() error {
	if len(in.Types) == 0 {
		return ErrInvalid.Errorf(`types is missing: list the request types to bid on, such as ["train"]`)
	}
	return cmp.Or(checkNames("types", &in.Types, maxNames), optionalName("member", in.Member), checkPage(in.After, &in.Limit), checkWait("wait", in.Wait))
}

func (in *ListBiddable) waitField() *Duration { return &in.Wait }
func (in *ListBiddable) names() []string      { return in.Types }

// Biddable is the output of task.biddable.
type Biddable struct {
	Items    []Task `json:"items" help:"Tasks in the state bidding, in the order in which they opened. One that opens again comes again."`
	Next     string `json:"next,omitzero" help:"Pass it as after to get the next page. Absent on the last one."`
	Position string `json:"position" help:"How far the list has come. Pass it as after to get what opens later."`
}

// Auction is where the bidding for a task stands. Costs are hidden until the award.
type Auction struct {
	Round    int       `json:"round" help:"How many times bidding has opened."`
	Bids     int       `json:"bids" help:"The bids that are in the running, but for the winner's."`
	ClosesAt time.Time `json:"closes_at,omitzero" help:"While bidding: when it ends. If nobody has bid by then, the first bid starts the time again."`
	Award    *Award    `json:"award,omitzero" help:"The bid that has won."`
}

// Award is a winning bid.
type Award struct {
	Account   string          `json:"account" help:"The bidder's account."`
	Worker    string          `json:"worker,omitzero" help:"Its label for its process."`
	Member    string          `json:"member,omitzero" help:"The member that it said it runs on."`
	Cost      json.RawMessage `json:"cost" help:"The number that it bid."`
	CollectBy time.Time       `json:"collect_by,omitzero" help:"Until it is claimed: when the next bidder takes over."`
}

func checkBidding(window Duration) error {
	if d := time.Duration(window); d != 0 && (d < time.Millisecond || d > maxBidding) {
		return ErrInvalid.Errorf("bidding is %v: give 1ms to 1d", window)
	}
	return nil
}
