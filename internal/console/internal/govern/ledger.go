package govern

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

// entry is one of the ledger, with the fields of its detail that pages work with.
type entry struct {
	contracts.LedgerEntry
	detail
}

type detail struct {
	Action     string               `json:"action"`
	ApprovalID string               `json:"approval_id"`
	RequestID  string               `json:"request_id"`
	PlanHash   string               `json:"plan_hash"`
	GateStatus contracts.GateStatus `json:"gate_status"`
	OpStatus   contracts.OpStatus   `json:"op_status"`
	Vote       string               `json:"vote"`
	Ending     string               `json:"outcome"`
	Tier       string               `json:"to"`
}

func newestEntries(v *site.Visit, subject, cursor string, size int, kinds ...contracts.LedgerKind) (page contracts.Page[entry], err error) {
	in := contracts.ListLedger{Subject: subject, NewestFirst: true, After: contracts.LedgerCursor(cursor), Limit: size}
	for _, kind := range kinds {
		in.Kinds = append(in.Kinds, string(kind))
	}
	found, err := v.Client.LedgerList(v.Context(), in)
	for _, item := range found.Items {
		e := entry{LedgerEntry: item}
		_ = json.Unmarshal(item.Detail, &e.detail) // which skips a field that another kind has with another type
		page.Items = append(page.Items, e)
	}
	page.Next = found.Next
	return page, err
}

// Sealed reports an entry about tables of a data type that the visitor is not allowed.
func (e entry) Sealed() bool { return !bytes.HasPrefix(e.Detail, []byte("{")) }

// Outcome is the word that sums an entry up, unless its kind says that already.
func (e entry) Outcome() string {
	word := cmp.Or(string(e.OpStatus), string(e.GateStatus), e.Vote, e.Ending, e.Tier)
	if strings.HasSuffix(string(e.Kind), "_"+word) {
		return ""
	}
	return word
}

// Sentence is the first of its kind's help, which the others only add fields to.
func (e entry) Sentence() string {
	first, _, _ := strings.Cut(e.Kind.Help(), ". ")
	return strings.TrimSuffix(first, ".") + "."
}

type fact struct {
	Name  string
	Value json.RawMessage
}

// Facts gives the detail's fields by name.
func (e entry) Facts() (facts []fact) {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(e.Detail, &fields) // a sealed entry has none
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		facts = append(facts, fact{name, fields[name]})
	}
	return facts
}

// telling are the fields that say most at a glance, and that a row has not elsewhere.
var telling = strings.Fields("action role kind name change topic rule slot status revision version yes no reason")

// Gist gives those of an entry.
func (e entry) Gist() string {
	var told []string
	facts := e.Facts()
	for _, name := range telling {
		if at := slices.IndexFunc(facts, func(f fact) bool { return f.Name == name }); at >= 0 {
			told = append(told, name+": "+site.Clip(site.Text(facts[at].Value), 60))
		}
	}
	return strings.Join(told, " · ")
}

type ledgerView struct {
	contracts.Page[entry]
	Kinds      []contracts.LedgerKind
	Checkpoint contracts.Checkpoint
}

func listLedger(v *site.Visit) (err error) {
	view := ledgerView{Kinds: contracts.LedgerKinds()}
	var kinds []contracts.LedgerKind
	if kind := v.Query("kind"); kind != "" {
		kinds = append(kinds, contracts.LedgerKind(kind))
	}
	if view.Page, err = newestEntries(v, strings.TrimSpace(v.Query("subject")), v.Query("after"), pageSize, kinds...); err != nil {
		return err
	}
	if view.Checkpoint, err = v.Client.LedgerCheckpoint(v.Context(), contracts.GetCheckpoint{}); site.UnlessAbsent(err) != nil {
		return err
	}
	return site.Render(v, "ledger", view)
}

func sendCheckpoint(v *site.Visit) error {
	head, err := v.Client.LedgerCheckpoint(v.Context(), contracts.GetCheckpoint{})
	if err != nil {
		return err
	}
	return v.Download(fmt.Sprintf("%s-%d.checkpoint", v.Domain, head.Size), "text/plain; charset=utf-8", func(w io.Writer) error {
		_, err := io.WriteString(w, head.Note)
		return err
	})
}
