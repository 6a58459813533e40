package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/bulk"
	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/tabular"
)

// So many warnings and failed rows are named. The rest are counted.
const maxRemarks = 10

var eachOnly = []string{"dry-run", "format", "encoding", "separator", "header-line"}

type eachFlags struct {
	tabular.Options
	separator string
	dryRun    bool
}

func (e *eachFlags) define(flags *pflag.FlagSet) {
	flags.StringVar(&e.Name, "each", "", "submit a task for each row of this `file`; - is standard input")
	flags.BoolVar(&e.dryRun, "dry-run", false, "with --each: check the file and print the payloads, but submit nothing")
	flags.StringVar((*string)(&e.Format), "format", "", "with --each: the file's `format`, csv or jsonl (detected)")
	flags.StringVar(&e.Encoding, "encoding", "", "with --each: the file's `encoding`, such as windows-1251 (detected)")
	flags.StringVar(&e.separator, "separator", "", "with --each: the `character` between cells, or tab, or none (detected)")
	flags.IntVar(&e.HeaderLine, "header-line", 0, "with --each: the `line` that names the columns (detected)")
}

func (e *eachFlags) check() error {
	switch {
	case e.Name == "":
		return invalid("--each is empty: name a file, or - for standard input")
	case e.HeaderLine < 0:
		return invalid("--header-line is %d: lines count from 1", e.HeaderLine)
	case e.separator == "tab" || e.separator == `\t`:
		e.Separator = '\t'
	case e.separator == "none":
		e.Separator = tabular.NoSeparator
	case len(e.separator) == 1:
		e.Separator = e.separator[0]
	case e.separator != "":
		return invalid("--separator is %q: give one ASCII character, tab or none", e.separator)
	}
	return nil
}

func (s *submission) runEach() error {
	switch {
	case len(s.input.field("request_payload").texts) > 0:
		return invalid("with --each the rows are the payloads: leave out the JSON")
	case s.Flags().Changed("dedup-key") || s.write.key != "":
		return invalid("one key for all rows would make them one task: to repeat the command safely, use --request-id")
	}
	if err := s.each.check(); err != nil {
		return err
	}
	_, decoded, err := s.input.encode()
	template, ok := decoded.(*contracts.SubmitTask)
	if !ok {
		return err
	}
	template.RequestID = cmp.Or(template.RequestID, strings.ToLower(rand.Text()[:16]))
	spool, err := s.load(*template)
	if err != nil {
		return err
	}
	defer spool.Close()
	if s.each.dryRun {
		return spool.Batches(1, func(rows []bulk.Row) error {
			s.screen.JSON(rows[0].Payload)
			return s.screen.Failure()
		})
	}
	return s.connected(s.Command, func(ctx context.Context, c *client.Client) error {
		sent, err := s.submitRows(ctx, c, spool, template.RequestID)
		if err == nil && s.wait.on {
			err = s.bounded(ctx, func(ctx context.Context) error { return s.followRows(ctx, c, spool) })
		}
		if code := exitCodeOf(err); err != nil && code != exitTaskFailed && code != exitNeedsAnswer && (sent > 0 || code == exitUnknown || ctx.Err() != nil) {
			s.screen.Remark("%d of %d rows are known to be submitted. To go on with no row twice, repeat the command with --request-id %s",
				sent, spool.Len(), shellWord(template.RequestID))
		}
		return err
	})
}

func (s *submission) load(template contracts.SubmitTask) (spool *bulk.Spool, err error) {
	file, name := os.Stdin, "standard input"
	if s.each.Name != "-" {
		if file, err = os.Open(s.each.Name); err != nil {
			return nil, invalid("--each: %w", err)
		}
		defer file.Close()
		name = s.each.Name
	}
	rows, err := tabular.NewReader(file, s.each.Options)
	if err == nil {
		spool, err = bulk.Load(rows, template)
		for _, note := range rows.Notes() {
			s.screen.Remark("note: %s", note)
		}
	}
	if bad, ok := errors.AsType[*tabular.LineError](err); ok && bad.Option != "" {
		err = fmt.Errorf("%w, or set --%s", err, bad.Option)
	}
	if err != nil {
		return nil, invalid("%s: %w (nothing was submitted)", name, err)
	}
	return spool, nil
}

func (s *submission) submitRows(ctx context.Context, c *client.Client, spool *bulk.Spool, prefix string) (sent int, err error) {
	bar := s.screen.Progress("submitting", spool.Len())
	// On a terminal, thousands of ids would only bury the summary.
	quiet := s.wait.on || !s.json && screen.IsTerminal(s.screen.Out)
	var warnings []string
	repeated := 0
	err = spool.Submit(ctx, c, s.write.fence, func(_ bulk.Row, output json.RawMessage) error {
		var submitted contracts.Submitted
		if err := json.Unmarshal(output, &submitted); err != nil {
			return err
		}
		if sent++; submitted.Duplicate {
			repeated++
		}
		for _, warning := range submitted.Warnings {
			if len(warnings) < maxRemarks && !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
		defer bar.Step()
		if quiet {
			return nil
		}
		bar.MakeRoom()
		return present(s.app, output, func(contracts.Submitted) { s.screen.Line("%s", submitted.Task.Request.RequestID) })
	})
	bar.Clear()
	s.warn(warnings)
	switch {
	case err != nil:
	case sent == 0:
		s.screen.Remark("The file has no rows, so nothing was submitted.")
	case repeated > 0:
		s.screen.Remark("Submitted %d tasks as %s-LINE, of which %d were there already.", sent, prefix, repeated)
	default:
		s.screen.Remark("Submitted %d tasks as %s-LINE.", sent, prefix)
	}
	return sent, err
}

func (s *submission) followRows(ctx context.Context, c *client.Client, spool *bulk.Spool) error {
	bar := s.screen.Progress("done", spool.Len())
	failed, asking := 0, 0
	err := spool.Follow(ctx, c, func(row bulk.Row, task contracts.Task, output json.RawMessage) error {
		defer bar.Step()
		bar.MakeRoom()
		s.showOutcome(task, output)
		if problem := outcomeOf(task); problem != nil {
			if failed+asking < maxRemarks {
				bar.Clear()
				s.screen.Remark("line %d: %v", row.Line, problem)
			}
			if task.State == contracts.TaskWaiting {
				asking++
			} else {
				failed++
			}
		}
		return s.screen.Failure()
	})
	bar.Clear()
	switch {
	case err != nil:
		return err
	case failed > 0:
		return exitError{exitTaskFailed, fmt.Errorf("%d of %d tasks did not end as ok", failed+asking, spool.Len())}
	case asking > 0:
		return exitError{exitNeedsAnswer, fmt.Errorf(`%d of %d tasks need an answer: see "moot choice list"`, asking, spool.Len())}
	case spool.Len() > 0:
		s.screen.Remark("All %d ended as ok.", spool.Len())
	}
	return nil
}
