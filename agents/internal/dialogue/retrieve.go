package dialogue

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/contracts"
)

// The bounds of what a declined question is told of the tables.
const (
	outlinedTables  = 20
	outlinedColumns = 40
	namedWithheld   = 3
)

// retrieve is step 2. It loads the tables that the question may be about, with
// what is known of them at the domain's usable tier.
func (t *turn) retrieve(ctx context.Context) error {
	if err := t.openView(ctx); err != nil {
		return err
	}
	var scope []string
	if t.query.Plan != nil {
		scope = tablesOf(t.query.Plan)
	} else if t.query.Table != "" {
		t.query.Table = t.spelling(t.query.Table)
		scope = []string{t.query.Table}
	}
	for _, name := range scope {
		if t.view.Table(name) == nil {
			t.lack(name)
			return nil
		}
	}
	if len(t.view.Tables) == 0 {
		t.turnDown(`There is no table that I can use for you. An admin or a learner adds one with "moot table upload FILE".`)
		return nil
	}
	if t.picked = scope; t.query.Plan == nil {
		t.pick(scope)
	}
	var err error
	if len(t.query.Tables) > 0 {
		t.loaded, err = help(ctx, t.Agent, unitRetrieval, func(ctx context.Context) (*catalog.Loaded, error) {
			return recall(ctx, t.Tables, t.job.Client(), t.query.Plan, t.query.Tables)
		})
	} else if t.loaded, err = t.load(ctx, nil); err == nil {
		err = t.heedAnswers(ctx)
	}
	if unreadable, ok := errors.AsType[*catalog.Unreadable](err); ok {
		t.decline(contracts.ReasonHelperFailed, "I could not read a table: %v", unreadable)
		t.blame(&failure{unit: unitRetrieval})
		return nil
	}
	// A table that was deleted just now is no longer in the next attempt's view.
	if len(t.query.Tables) > 0 && (errors.Is(err, contracts.ErrNotFound) || errors.Is(err, contracts.ErrInvalid)) {
		t.decline(contracts.ReasonDataGone, "I cannot run the plan on the same data: %s.", contracts.AsError(err).Detail)
		return nil
	}
	return err
}

func (t *turn) openView(ctx context.Context) (err error) {
	t.view, err = help(ctx, t.Agent, unitRetrieval, func(ctx context.Context) (*catalog.View, error) {
		return t.Tables.Open(ctx, t.job.Client())
	})
	return err
}

func (t *turn) pick(scope []string) {
	text := t.query.Text
	if previous, _ := t.thread.before(t.job.Request.RequestID); previous != nil {
		text, scope = text+" "+strings.Join(previous.Turns, " "), append(scope, previous.Table)
	}
	t.said, t.picked = text, t.view.Pick(text, scope...)
}

// load gives the picked tables, as the asker has said that they are to be read,
// and with one more edit if that is not nil.
func (t *turn) load(ctx context.Context, edit *contracts.EditStructure) (*catalog.Loaded, error) {
	view, names, edits := t.view, t.picked, slices.Clone(t.edits)
	if edit != nil {
		edits = append(edits, *edit)
	}
	loaded, err := help(ctx, t.Agent, unitRetrieval, func(ctx context.Context) (*catalog.Loaded, error) { return view.Load(ctx, names, edits...) })
	if err != nil || t.said == "" {
		return loaded, err
	}
	said := t.said
	adopting, err := help(ctx, t.Agent, unitRetrieval, func(ctx context.Context) (*catalog.View, error) { return view.Adopt(ctx, loaded, said) })
	if err != nil {
		return nil, err
	}
	t.view = adopting
	return loaded, nil
}

// spelling forgives the case of a table's name, if that leaves one table.
func (t *turn) spelling(name string) string {
	alike := slices.DeleteFunc(slices.Clone(t.view.Tables), func(table contracts.TableSummary) bool { return !strings.EqualFold(table.Name, name) })
	if len(alike) == 1 {
		return alike[0].Name
	}
	return name
}

// lack ends a turn that names a table which it cannot use.
func (t *turn) lack(name string) {
	for _, withheld := range t.view.Withheld {
		if withheld.Name == name {
			t.decline(contracts.ReasonDeclined, "%s", withheld.Reason)
			return
		}
	}
	if t.outline(); t.query.ReplayOf != "" {
		t.decline(contracts.ReasonDataGone, "I cannot run the plan again: the table %q is gone.", name)
	} else {
		t.decline(contracts.ReasonDeclined, "There is no table %q.", name)
	}
}

// turnDown declines a question, and says what can be asked about.
func (t *turn) turnDown(why string) {
	t.decline(contracts.ReasonDeclined, "%s", why)
	if t.outline(); len(t.answer.KnownWords) > 0 {
		t.note("I understood: %s.", strings.Join(t.answer.KnownWords, ", "))
	}
	for _, why := range t.view.Unused(t.query.Text) {
		t.note("%s", why)
	}
	for _, withheld := range t.view.Withheld[:min(len(t.view.Withheld), namedWithheld)] {
		t.note("%s", withheld.Reason)
	}
}

// outline puts the picked tables first.
func (t *turn) outline() {
	for _, first := range []bool{true, false} {
		for _, table := range t.view.Tables {
			if slices.Contains(t.picked, table.Name) != first || len(t.answer.Available) == outlinedTables {
				continue
			}
			outline := contracts.TableOutline{Table: table.Name, Columns: []string{}}
			for _, column := range table.Columns[:min(len(table.Columns), outlinedColumns)] {
				outline.Columns = append(outline.Columns, column.Name)
			}
			t.answer.Available = append(t.answer.Available, outline)
		}
	}
}
