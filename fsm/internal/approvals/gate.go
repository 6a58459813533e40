package approvals

import (
	"fmt"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

var gates = store.DomainTable[gate](store.Gates) // one row, or none

// terms are what a gate asks for. The zero value is no gate.
type terms struct {
	approvals              int
	allowSelf, independent bool
	expires                int64
}

// fields has the eight tags from first to itself.
func (t *terms) fields(c *store.Codec, first uint64) {
	store.Int(c, first, &t.approvals)
	store.Bool(c, first+1, &t.allowSelf)
	store.Bool(c, first+2, &t.independent)
	store.Int(c, first+3, &t.expires)
}

func (t terms) none() bool { return t.approvals == 0 }

func (t terms) weakerThan(old terms) bool {
	return t.approvals < old.approvals || t.allowSelf && !old.allowSelf || old.independent && !t.independent || t.expires > old.expires
}

func duration(micros int64) contracts.Duration {
	return contracts.Duration(time.Duration(micros) * time.Microsecond)
}

func (t terms) show() contracts.Gate {
	return contracts.Gate{Approvals: t.approvals, AllowSelf: t.allowSelf, Independent: t.independent, Expires: duration(t.expires)}
}

func (t terms) json() string {
	if t.none() {
		return "null"
	}
	return ops.Object{}.Number("approvals", int64(t.approvals)).Bool("allow_self", t.allowSelf).
		Bool("independent", t.independent).Text("expires", duration(t.expires).String()).String()
}

// gate is also the receipt of a change, which is refused if it has a request.
type gate struct {
	terms
	// wanted is the weaker gate of the last request for one, which may have ended.
	wanted  terms
	request string
}

func (g *gate) Fields(c *store.Codec) {
	g.fields(c, 1)
	g.wanted.fields(c, 9)
	store.String(c, 17, &g.request)
}

// openRequest gives the approval that would weaken the gate, or nil.
func (g *gate) openRequest(tx *store.Tx) *approval {
	if a := lookUp(tx, g.request); a != nil && a.open() && !a.overdue(tx) {
		return a
	}
	return nil
}

func (g *gate) dropRequest(tx *store.Tx, by string) {
	if a := lookUp(tx, g.request); a != nil && a.open() {
		a.void(tx, by, planChanged)
	}
}

func setGate(tx *store.Tx, c *ops.Call, in *contracts.SetGate) (*gate, error) {
	return change(tx, c, terms{in.Approvals, in.AllowSelf, in.Independent, ops.Micros(in.Expires)})
}

func clearGate(tx *store.Tx, c *ops.Call, _ *contracts.Empty) (*gate, error) {
	return change(tx, c, terms{})
}

func change(tx *store.Tx, c *ops.Call, to terms) (*gate, error) {
	g := gates.GetOrZero(tx, nil)
	switch {
	case to == g.terms:
	case g.approvals < 2 || !to.weakerThan(g.terms):
		g.dropRequest(tx, c.Caller.Account)
		install(tx, c.Caller.Account, to, "")
	case to == g.wanted && g.openRequest(tx) != nil:
		return g, nil
	default:
		return g, g.ask(tx, c, to)
	}
	return &gate{terms: to}, nil
}

// ask opens the request for a weaker gate, in place of any earlier one.
func (g *gate) ask(tx *store.Tx, c *ops.Call, to terms) error {
	g.dropRequest(tx, c.Caller.Account)
	// A gate that needs every admin could never be weakened without the one who
	// asks. It still takes as many people.
	under := g.terms
	under.allowSelf = under.allowSelf || access.CountAdmins(tx, g.approvals+1) <= g.approvals
	// Nor could one that gives people no time.
	under.expires = max(under.expires, contracts.DefaultGateExpiry.Microseconds())
	plan := ops.Object{}.JSON("from", g.json()).JSON("to", to.json()).String()
	a, err := openUnder(tx, c, under, Request{Action: contracts.ActionChangeGate, Plan: ops.JSON(plan)})
	if err != nil {
		return err
	}
	g.wanted, g.request = to, a.id
	gates.Put(tx, nil, g)
	return nil
}

// changeGate carries out a request that has just been approved. It is the
// gate's own, since any change of the gate or of what is wanted voids it.
func (a *approval) changeGate(tx *store.Tx, by string) {
	a.spend(tx, by, a.hash)
	install(tx, by, gates.Get(tx, nil).wanted, a.id)
}

func install(tx *store.Tx, by string, to terms, approvalID string) {
	domain, detail := access.Settings(tx).Name, ops.Object{}.TextIfAny("approval_id", approvalID)
	if to.none() {
		gates.Delete(tx, nil)
		ledger.Append(tx, contracts.LedgerGateCleared, by, domain, detail)
	} else {
		gates.Put(tx, nil, &gate{terms: to})
		ledger.Append(tx, contracts.LedgerGateSet, by, domain, detail.JSON("gate", to.json()))
	}
	tx.Emit(store.Event{Type: contracts.EventGateChanged.Name(), Subject: domain, Principal: by})
}

func showChange[In any](tx *store.Tx, _ *ops.Call, _ *In, g *gate) (*contracts.OneGate, error) {
	if g.request == "" {
		return g.output(tx), nil
	}
	refusal := contracts.ErrApprovalPending.Errorf(
		`the gate is unchanged, since weakening it takes its %d people: it changes when they have each run "moot approval decide %s"`, g.approvals, g.request)
	refusal.ApprovalID = g.request
	return nil, refusal
}

func getGate(tx *store.Tx, _ *ops.Call, _ *contracts.GetGate) (*contracts.OneGate, error) {
	return gates.GetOrZero(tx, nil).output(tx), nil
}

func (g *gate) output(tx *store.Tx) *contracts.OneGate {
	out := &contracts.OneGate{Warnings: []string{}}
	if g.none() {
		return out
	}
	if out.Gate = new(g.show()); g.openRequest(tx) != nil {
		out.PendingChange = g.request
	}
	if admins := access.CountAdmins(tx, g.approvals); admins < g.approvals {
		out.Warnings = append(out.Warnings, fmt.Sprintf(
			`the gate asks for %d admins, and the domain has %d: nothing can be approved, a weaker gate included, until "moot person add NAME --role admin" adds more`,
			g.approvals, admins))
	}
	return out
}
