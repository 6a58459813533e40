// Package questions reads a file of questions with their expected answers.
package questions

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/tabular"
)

// header finds the column of the questions in a table's first line.
var header = regexp.MustCompile(`(?im)\A(sep=.\r?\n)?([^\n]*[,;\t|])? *"?(questions?|text)"? *([,;\t|]|\r?$)`)

// Read takes JSON, JSON Lines, a table with a header, or a question on each line.
func Read(text []byte) ([]contracts.SetQuestion, error) {
	switch text = bytes.TrimSpace(tabular.Mend(text)); {
	case len(text) == 0:
		return nil, errors.New("it is empty: write a question on each line")
	case bytes.IndexByte(text, 0) >= 0:
		return nil, errors.New("it is not text: save it as CSV in UTF-8")
	case text[0] == '[' || text[0] == '{':
		return fromJSON(text)
	case header.Match(text):
		return fromTable(text)
	}
	var all []contracts.SetQuestion
	for _, line := range strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); strings.Contains(line, "\t") || strings.Contains(line, "?,") || strings.Contains(line, "?;") {
			return nil, fmt.Errorf("%.60q seems to have columns: name them in a first line, as question and expected", line)
		} else if line != "" && line[0] != '#' {
			all = append(all, contracts.SetQuestion{Text: line})
		}
	}
	return all, nil
}

// fromJSON also takes what question_set.get gives.
func fromJSON(text []byte) (all []contracts.SetQuestion, _ error) {
	for values := json.NewDecoder(bytes.NewReader(text)); values.InputOffset() < int64(len(text)); {
		var value json.RawMessage
		if err := values.Decode(&value); err != nil {
			return nil, fmt.Errorf("it starts as JSON, but is none: %w", err)
		}
		var holder struct {
			Set       struct{ Questions []json.RawMessage } `json:"question_set"`
			Questions []json.RawMessage
		}
		items := []json.RawMessage{value}
		if value[0] == '[' {
			_ = json.Unmarshal(value, &items) // any list fits
		} else if json.Unmarshal(value, &holder) == nil && len(holder.Questions)+len(holder.Set.Questions) > 0 {
			items = slices.Concat(holder.Questions, holder.Set.Questions)
		}
		for _, item := range items {
			var q struct {
				contracts.SetQuestion
				Question string `json:"question"`
			}
			strict := json.NewDecoder(bytes.NewReader(item))
			if strict.DisallowUnknownFields(); json.Unmarshal(item, &q.Text) != nil {
				if err := strict.Decode(&q); err != nil {
					return nil, fmt.Errorf(`question %d: %w: write it as {"text": "how many orders are there?", "expected": 42}`, len(all)+1, err)
				}
			}
			q.Text = cmp.Or(q.Text, q.Question)
			all = append(all, q.SetQuestion)
		}
	}
	return all, nil
}

// fromTable lets a row end early, as it does when people type the file.
func fromTable(text []byte) (all []contracts.SetQuestion, _ error) {
	rows, err := tabular.NewScanner(bytes.NewReader(text), "")
	if err != nil {
		return nil, err
	}
	separator := byte(tabular.NoSeparator)
	if i := bytes.IndexAny(text, ",;\t|\n"); i >= 0 {
		separator = text[i]
	}
	if _, err := rows.Split(separator, 1); err != nil {
		return nil, err
	}
	var columns []string
	for {
		line, cells, err := rows.Next()
		switch {
		case errors.Is(err, io.EOF):
			return all, nil
		case err != nil:
			return nil, err
		case columns == nil:
			columns = slices.Clone(cells)
			continue
		case len(cells) > len(columns):
			return nil, fmt.Errorf("line %d has more cells than the header: put a cell with a separator in quotation marks", line)
		}
		var q contracts.SetQuestion
		for i, cell := range cells {
			if err := fill(&q, strings.ToLower(strings.TrimSpace(columns[i])), strings.TrimSpace(cell)); err != nil {
				return nil, fmt.Errorf("line %d: %w", line, err)
			}
		}
		all = append(all, q)
	}
}

func fill(q *contracts.SetQuestion, column, cell string) error {
	switch column {
	case "question", "questions", "text":
		q.Text = cell
	case "table":
		q.Table = cell
	case "expected", "answer", "expected answer", "expected_answer":
		if json.Valid([]byte(cell)) {
			q.Expected = json.RawMessage(cell)
		} else if cell != "" {
			q.Expected, _ = json.Marshal(cell) // any text fits
		}
	case "decline":
		switch strings.ToLower(cell) {
		case "yes", "true", "x", "1":
			q.Decline = true
		case "no", "false", "", "0":
		default:
			return fmt.Errorf("decline is %.40q: write yes, or leave it empty", cell)
		}
	case "id", "note", "notes", "comment":
	default:
		if cell != "" {
			return fmt.Errorf("the column %.40q is not known: use question, expected, table, decline and note", column)
		}
	}
	return nil
}
