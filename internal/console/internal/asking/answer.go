package asking

import (
	"cmp"
	"encoding/json"
	"io"
	"strconv"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/chart"
	"github.com/moot/moot/internal/console/internal/safecsv"
	"github.com/moot/moot/internal/console/internal/site"
)

const answerRows = 100

// grid is some rows of a result.
type grid struct {
	Columns []column
	Rows    []gridRow
	Next    string
}

type column struct {
	Name    string
	Numeric bool
}

type gridRow struct {
	// Number counts from 1, as evidence.get does.
	Number int
	Cells  []cell
}

type cell struct {
	// Text is written for reading, and Exact is the value, if that differs.
	Text, Exact string
	Numeric     bool
}

// gridOf gives nil for a single value, which is in the sentence.
func gridOf(t *turn, skip, most int) *grid {
	if len(t.Rows) == 0 || len(t.Rows) == 1 && len(t.Columns) == 1 {
		return nil
	}
	g, figures := &grid{}, make([][]string, len(t.Columns))
	for i, name := range t.Columns {
		g.Columns = append(g.Columns, column{name, numeric(t.Rows, i)})
		figures[i] = chart.Figures(t.QueryAnswer, i)
	}
	for i := max(skip, 0); i < len(t.Rows); i++ {
		if len(g.Rows) == most {
			g.Next = strconv.Itoa(i)
			break
		}
		row := gridRow{Number: i + 1}
		for j, value := range t.Rows[i][:min(len(t.Rows[i]), len(g.Columns))] {
			c := cell{Text: cellText(value), Numeric: g.Columns[j].Numeric}
			if figures[j] != nil && figures[j][i] != c.Text {
				c.Text, c.Exact = figures[j][i], c.Text
			}
			row.Cells = append(row.Cells, c)
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

// numeric leaves a first column of years or ids on the left, where labels are.
func numeric(rows [][]json.RawMessage, column int) bool {
	for _, row := range rows {
		if column >= len(row) || column == 0 || row[column][0] == '"' {
			return false
		}
	}
	return true
}

type answerView struct {
	Turn *turn
	// FollowOn is the conversation in which the visitor asked it.
	FollowOn string
}

func showAnswer(v *site.Visit) error {
	t, err := loadTurn(v, v.Query("id"))
	if err != nil {
		return err
	}
	skip, _ := strconv.Atoi(v.Query("after")) // anything else is the first page
	if err := t.present(v, skip, answerRows); err != nil {
		return err
	}
	view := answerView{Turn: t}
	if t.Own && t.ThreadID != "" && t.Text != "" && t.ReplayOf == "" && v.Can(contracts.QuestionAsk.Operation) {
		c := recall(v).find(t.ThreadID)
		if len(c.Questions) == 0 {
			c.add(t.ID)
		}
		view.FollowOn = c.Link(v)
	}
	v.Title = cmp.Or(t.Text, v.Title)
	follow(v, t)
	return site.Render(v, "ask answer", view)
}

func downloadAnswer(v *site.Visit) error {
	t, err := loadTurn(v, v.Query("id"))
	if err != nil {
		return err
	}
	if !t.Calculated() {
		return contracts.ErrConflict.Errorf("the question has no calculated answer, and so no rows: its page says why")
	}
	name := "answer.csv"
	if t.TotalRows > len(t.Rows) {
		name = "answer-first-" + strconv.Itoa(len(t.Rows)) + "-rows.csv"
	}
	return v.Download(name, safecsv.ContentType, func(w io.Writer) error {
		file := safecsv.NewWriter(w)
		err := file.Write(t.Columns)
		for _, row := range t.Rows {
			texts := make([]string, len(row))
			for i, value := range row {
				texts[i] = cellText(value)
			}
			err = cmp.Or(err, file.Write(texts))
		}
		return cmp.Or(err, file.Flush())
	})
}
