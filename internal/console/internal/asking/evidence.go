package asking

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/safecsv"
	"github.com/moot/moot/internal/console/internal/site"
)

const evidenceRows = 50

// tracing is the part of an answer's evidence that an address asks for.
type tracing struct {
	Turn   *turn
	Source source
	in     contracts.GetEvidence
}

func tracingOf(v *site.Visit) (tr tracing, err error) {
	if tr.Turn, err = loadTurn(v, v.Query("id")); err != nil {
		return tr, err
	}
	t := tr.Turn
	if !t.Calculated() {
		return tr, contracts.ErrConflict.Errorf("the question has no calculated answer, and so no evidence: its page says why")
	}
	tr.in = contracts.GetEvidence{RequestID: t.ID, Table: cmp.Or(v.Query("table"), t.Plan.Table)}
	if row := v.Query("row"); row != "" {
		if tr.in.ResultRow, err = strconv.Atoi(row); err != nil || tr.in.ResultRow < 1 || tr.in.ResultRow > len(t.Rows) {
			return tr, contracts.ErrNotFound.Errorf("the answer has no row %.20q: open the answer, and follow a row's link", row)
		}
	}
	tr.Source.Table = tr.in.Table
	if i := slices.IndexFunc(t.Sources, func(s source) bool { return s.Table == tr.in.Table }); i >= 0 {
		tr.Source = t.Sources[i]
	}
	return tr, nil
}

type evidenceView struct {
	tracing
	// Of is the row of the result that is traced, if only one is.
	Of      []string
	Columns []string
	Rows    []sourceRow
	Next    string
}

type sourceRow struct {
	contracts.SourceRow
	Texts []string
}

func showEvidence(v *site.Visit) error {
	tr, err := tracingOf(v)
	if err != nil {
		return err
	}
	tr.in.After, tr.in.Limit = v.Query("after"), evidenceRows
	page, err := v.Client.EvidenceGet(v.Context(), tr.in)
	if err != nil {
		return err
	}
	view := evidenceView{tracing: tr, Next: page.Next}
	if row := tr.in.ResultRow; row > 0 {
		if traced := gridOf(tr.Turn, row-1, 1); traced != nil {
			for _, c := range traced.Rows[0].Cells {
				view.Of = append(view.Of, cmp.Or(c.Text, "–"))
			}
		}
	}
	for _, item := range page.Items {
		row := sourceRow{SourceRow: item}
		if view.Columns, row.Texts, err = cellsOf(item); err != nil {
			return err
		}
		view.Rows = append(view.Rows, row)
	}
	return site.Render(v, "ask evidence", view)
}

// cellsOf keeps the table's order, which a map would lose.
func cellsOf(row contracts.SourceRow) (columns, texts []string, err error) {
	tokens := json.NewDecoder(bytes.NewReader(row.Cells))
	for _, err = tokens.Token(); err == nil && tokens.More(); {
		var key json.Token
		var text string
		if key, err = tokens.Token(); err == nil {
			err = tokens.Decode(&text)
		}
		name, _ := key.(string)
		columns, texts = append(columns, name), append(texts, text)
	}
	return columns, texts, err
}

func downloadEvidence(v *site.Visit) error {
	tr, err := tracingOf(v)
	if err != nil {
		return err
	}
	tr.in.Limit = contracts.MaxPageItems
	return v.Download("evidence-"+tr.in.Table+".csv", safecsv.ContentType, func(w io.Writer) error {
		file, headed := safecsv.NewWriter(w), false
		for row, err := range client.All(v.Context(), v.Client, contracts.EvidenceGet, tr.in) {
			if err != nil {
				return err
			}
			columns, texts, err := cellsOf(row)
			if err == nil && !headed {
				headed, err = true, file.Write(append([]string{"source row", "source line"}, columns...))
			}
			if err = cmp.Or(err, file.Write(append([]string{strconv.Itoa(row.Row), strconv.Itoa(row.Line)}, texts...))); err != nil {
				return err
			}
		}
		return file.Flush()
	})
}

// markRows does to rows what the pressed button says. Moving rows makes a new
// answer, and goes on to its evidence.
func markRows(v *site.Visit) error {
	if err := v.ParseForm(); err != nil {
		return err
	}
	rows, err := rowNumbers(v.Request.PostForm["rows"])
	if err != nil {
		return err
	}
	id, table, act := v.Field("id"), v.Field("table"), v.Field("act")
	feedback := contracts.SubmitFeedback{Question: id, Table: table}
	switch act {
	case "confirm", "withdraw":
		in := contracts.ConfirmEvidence{Question: id, Table: table, Rows: rows, Withdraw: act == "withdraw"}
		if err := site.Carried(v.Client.EvidenceConfirm(v.Context(), in, v.Key())); err != nil {
			return err
		}
		return v.Done("")
	case "include":
		feedback.IncludeRows = rows
	case "exclude":
		feedback.ExcludeRows = rows
	case "restore":
		feedback.RestoreRows = rows
	default:
		return contracts.ErrInvalid.Errorf("the form does not say what to do with the rows: press one of its buttons")
	}
	out, err := v.Client.FeedbackSubmit(v.Context(), feedback, v.Key())
	if err := site.Carried(out, err); err != nil {
		return err
	}
	if out.Result.ResultStatus != contracts.ResultOK {
		return v.Done(v.Link("answer", "id", out.Result.RequestID))
	}
	return v.Done(v.Link("evidence", "id", out.Result.RequestID, "table", table))
}

// rowNumbers reads ticked boxes, or a list that was typed.
func rowNumbers(fields []string) (rows []int, _ error) {
	for _, text := range strings.Fields(strings.ReplaceAll(strings.Join(fields, " "), ",", " ")) {
		row, err := strconv.Atoi(text)
		if err != nil {
			return nil, contracts.ErrInvalid.Errorf("%.40q is no row's number: give numbers such as 4, 17", text)
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return nil, contracts.ErrInvalid.Errorf("no row is chosen: tick or name at least one")
	}
	return rows, nil
}
