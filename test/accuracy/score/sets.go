package score

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// AnalystQuestions has a question on each line, and after a tab its query or a dash.
//
//go:embed questions.tsv
var AnalystQuestions string

// AnalystTables loads the tables that those queries read.
//
//go:embed tables.sql
var AnalystTables string

const endOfAnswer = "-- end --"

// Analyst gives questions about the tables in a folder, with the values that
// the command sqlite3 finds for their queries.
func Analyst(ctx context.Context, folder, load, list string) ([]Question, error) {
	var questions []Question
	var answerable []int
	script := load + ".mode csv\n"
	for line := range strings.Lines(list) {
		text, query, ok := strings.Cut(strings.TrimSpace(line), "\t")
		if text == "" || strings.HasPrefix(text, "#") {
			continue
		} else if !ok {
			return nil, fmt.Errorf("%q has no query: put one, or a dash, after a tab", text)
		}
		if query != "-" {
			answerable = append(answerable, len(questions))
			script += query + ";\n.print " + endOfAnswer + "\n"
		}
		questions = append(questions, Question{Text: text})
	}
	var complaints bytes.Buffer
	sqlite := exec.CommandContext(ctx, "sqlite3", "-bail", "-batch", "-init", os.DevNull)
	sqlite.Dir, sqlite.Stdin, sqlite.Stderr = folder, strings.NewReader(script), &complaints
	out, err := sqlite.Output()
	if err != nil {
		return nil, fmt.Errorf("run sqlite3 in %s: %w: %s", folder, err, &complaints)
	}
	answers := strings.Split(string(out), endOfAnswer+"\n")
	for i, at := range answerable {
		q := &questions[at]
		if q.Want, err = csv.NewReader(strings.NewReader(answers[i])).ReadAll(); err != nil || q.Want == nil {
			return nil, fmt.Errorf("the query of %q gave no rows that can be read: %q", q.Text, answers[i])
		}
	}
	return questions, nil
}

// WTQ gives the questions of a folder of WikiTableQuestions. Its questions.tsv
// has an id, a question, a table's path and an answer, whose items a bar separates.
func WTQ(folder string) ([]Question, error) {
	data, err := os.ReadFile(filepath.Join(folder, "questions.tsv"))
	if err != nil {
		return nil, err
	}
	var questions []Question
	_, body, _ := strings.Cut(string(data), "\n")
	for line := range strings.Lines(body) {
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		if len(fields) != 4 {
			return nil, fmt.Errorf("questions.tsv: %q does not have four fields", line)
		}
		q := Question{Text: fields[1], Table: filepath.Join(folder, fields[2]), Loose: true}
		for item := range strings.SplitSeq(fields[3], "|") {
			q.Want = append(q.Want, []string{item})
		}
		questions = append(questions, q)
	}
	return questions, nil
}
