// Accuracy measures how well the built-in agents answer questions about tables.
// It starts a node, uploads the tables of a folder, and asks through question.ask.
//
//	go run ./test/accuracy [-show wrong,declined] FOLDER
//
// docs/evaluations.md says what the folder holds. It needs the command sqlite3.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/moot/moot/test/accuracy/score"
)

func main() {
	show := flag.String("show", "", "list the questions with these verdicts: right, wrong, declined")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "give one folder, which has the folders tables and wtq")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, flag.Arg(0), *show)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, folder, show string) (err error) {
	tables := filepath.Join(folder, "tables")
	analyst, err := score.Analyst(ctx, tables, score.AnalystTables, score.AnalystQuestions)
	if err != nil {
		return err
	}
	wtq, err := score.WTQ(filepath.Join(folder, "wtq"))
	if err != nil {
		return err
	}
	files, err := filepath.Glob(filepath.Join(tables, "*.csv"))
	if err != nil {
		return err
	}
	s, err := startSwarm(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if err := measure(ctx, s, "analyst", func(score.Question) []string { return files }, analyst, show); err != nil {
		return err
	}
	return measure(ctx, s, "wtq", func(q score.Question) []string { return []string{q.Table} }, wtq, show)
}

// measure asks each question in a domain that has just its files, and prints the counts.
func measure(ctx context.Context, s *swarm, set string, files func(score.Question) []string, questions []score.Question, show string) error {
	counts := map[score.Verdict]int{}
	var given, givenRight int
	for _, q := range questions {
		got, err := s.ask(ctx, files(q), q.Text)
		if err != nil {
			return fmt.Errorf("ask %q: %w", q.Text, err)
		}
		verdict := q.Judge(got.answered, got.rows)
		if counts[verdict]++; got.answered {
			if given++; verdict == score.Right {
				givenRight++
			}
		}
		if strings.Contains(show, string(verdict)) {
			fmt.Printf("%s\t%q\t%s\twant %.120s\tgot %.200q\n", verdict, q.Text, q.Table, fmt.Sprintf("%q", q.Want), got.sentence)
		}
	}
	share := func(part, whole int) string {
		return fmt.Sprintf("%d (%.1f%%)", part, 100*float64(part)/float64(max(whole, 1)))
	}
	all := len(questions)
	fmt.Printf("%s: %d questions, right %s, wrong %s, declined or asked back %s; of %d answers given, right %s\n", set, all,
		share(counts[score.Right], all), share(counts[score.Wrong], all), share(counts[score.Declined], all), given, share(givenRight, given))
	return nil
}
