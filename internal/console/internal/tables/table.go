package tables

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

const (
	shownColumns = 100
	shownJoins   = 200
)

type tableView struct {
	contracts.Table
	Newest uint64
	File   contracts.FileReading
	// Item is nil without a structure, which only the newest version has.
	Item *item
	// Trouble says why that has none.
	Trouble string
	Shown   []column
	Next    string
	// Chosen is the column that is being edited.
	Chosen    *column
	Joins     []join
	MoreJoins int
	Others    []contracts.TableSummary
}

// item is a knowledge item, with what the visitor may do to it.
type item struct {
	contracts.KnowledgeTier
	// Open is false where only an admin edits.
	Open bool
}

// Unconfirmed reports an item that a confirmation would raise.
func (i item) Unconfirmed() bool {
	return i.Tier != contracts.TierConfirmed && i.Tier != contracts.TierApproved
}

// Before is the version that a revert brings back, or 0.
func (i item) Before() uint64 { return max(i.Version, 1) - 1 }

type column struct {
	contracts.KnownColumn
	Item item
	// Own is false while the table's item speaks for the column.
	Own bool
}

type join struct {
	contracts.Join
	Item item
}

func show(v *site.Visit) error {
	in := contracts.GetTable{Name: v.Query("name")}
	var err error
	if in.Version, err = strconv.ParseUint(cmp.Or(v.Query("version"), "0"), 10, 64); err != nil || in.Name == "" {
		return contracts.ErrNotFound.Errorf("the address names no version of a table: pick one from the list of tables")
	}
	got, err := v.Client.TableGet(v.Context(), in)
	if err != nil {
		return err
	}
	view := tableView{Table: got.Table, Newest: slices.Max(append([]uint64{got.Table.Version}, got.Table.Versions...))}
	known := view.asUploaded()
	if view.Version == view.Newest && v.Can(contracts.StructureGet.Operation) {
		structure, err := v.Client.StructureGet(v.Context(), contracts.GetStructure{Table: view.Name})
		switch {
		case err == nil:
			known = structure.Columns
			view.add(v, structure)
		case errors.Is(err, contracts.ErrNoQuorum):
			return err
		case !errors.Is(err, contracts.ErrDenied):
			view.Trouble = contracts.AsError(err).Detail // the table can still be replaced or deleted
		}
	}
	skip, _ := strconv.Atoi(v.Query("after")) // anything else is the first page
	for i, c := range known {
		shown := column{c, itemOf(v, c.Item), view.Item != nil && c.Item.Key != view.Item.Key}
		if c.Name == v.Query("column") && view.Item != nil {
			view.Chosen = &shown
		}
		if len(view.Shown) == shownColumns {
			view.Next = cmp.Or(view.Next, strconv.Itoa(i))
		} else if i >= skip {
			view.Shown = append(view.Shown, shown)
		}
	}
	v.Title = view.Name
	return site.Render(v, "tables table", view)
}

// asUploaded gives the columns that the version's own report has.
func (view *tableView) asUploaded() (columns []contracts.KnownColumn) {
	var report contracts.TableProfile
	_ = json.Unmarshal(view.Report, &report) // a version may have none
	view.File = report.File
	for i, c := range view.Columns {
		profile := contracts.ColumnProfile{Name: c.Name, Type: c.Type, Unit: c.Unit}
		if i < len(report.Columns) {
			profile = report.Columns[i]
		}
		columns = append(columns, contracts.KnownColumn{ColumnProfile: profile})
	}
	return columns
}

func (view *tableView) add(v *site.Visit, s contracts.Structure) {
	view.Item, view.File, view.Notes, view.Doubts, view.Rows = new(itemOf(v, s.Item)), s.File, s.Notes, s.Doubts, int64(s.Rows)
	view.MoreJoins = max(0, len(s.Joins)-shownJoins)
	for _, j := range s.Joins[:len(s.Joins)-view.MoreJoins] {
		view.Joins = append(view.Joins, join{j.Join, itemOf(v, j.Item)})
	}
	others, _ := v.Client.TableList(v.Context(), contracts.ListTables{}) // their names only spare typing
	view.Others = slices.DeleteFunc(others.Items, func(t contracts.TableSummary) bool { return t.Name == view.Name })
}

func itemOf(v *site.Visit, tier contracts.KnowledgeTier) item {
	return item{tier, v.Role == contracts.RoleAdmin || tier.Tier != contracts.TierApproved && !tier.Disputed}
}

// editColumn sends only what was changed, as all that an edit says counts as
// decided. A field that was emptied is a change too.
func editColumn(v *site.Visit) error {
	if err := v.ParseForm(); err != nil {
		return err
	}
	changed := func(name string) (string, bool) {
		if text := strings.TrimSpace(v.Field(name)); text != strings.TrimSpace(v.Field("was_"+name)) {
			return text, true
		}
		return "", false
	}
	text := func(name string) string { text, _ := changed(name); return text }
	in := contracts.EditStructure{
		Table: v.Field("table"), Column: v.Field("column"), Reason: v.Field("reason"), Type: contracts.ColumnType(text("type")),
		DecimalMark: text("decimal_mark"), DateOrder: text("date_order"), Zone: text("zone"), IsKey: flag(text("is_key")),
	}
	if unit, ok := changed("unit"); ok {
		in.Unit = &unit
	}
	if empty, ok := changed("empty"); ok {
		in.Empty = strings.Split(empty, "\n")
	}
	var err error
	if in.FirstYear, err = strconv.Atoi(cmp.Or(text("first_year"), "0")); err != nil {
		return contracts.ErrInvalid.Errorf("the first year is %.40q: give one such as 1950", text("first_year"))
	}
	if err := site.Carried(v.Client.StructureEdit(v.Context(), in, v.Key())); err != nil {
		return err
	}
	return v.Done(v.Link("table", "name", in.Table))
}
