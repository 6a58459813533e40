package cases

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/moot/moot/bench/internal/report"
	"github.com/moot/moot/bench/internal/sales"
	"github.com/moot/moot/contracts"
)

// laterAnswers are so many that most come from a node that has read the table.
const laterAnswers = 9

func (r *Run) tables(ctx context.Context, c Case) {
	files := map[string]*sales.File{}
	var subjects []subject
	for _, size := range []struct {
		name string
		rows int
	}{{"250,000 rows", 250_000}, {"500,000 rows", 500_000}, {"1,000,000 rows", 1_000_000}} {
		file, err := sales.Write(filepath.Join(r.Dir, fmt.Sprint("sales", size.rows, ".csv")), size.rows)
		if err != nil {
			r.Report.Failures = append(r.Report.Failures, report.Failure{Case: c.Name, Error: err.Error()})
			return
		}
		files[size.name], subjects = file, append(subjects, r.moot(c, size.name))
	}
	r.interleave(ctx, c, subjects, r.Rounds, func(t *trial, ctx context.Context) error { return t.table(ctx, files[t.name]) })

	t := &trial{run: r, of: c, subject: subject{name: "sqlite3"}}
	if _, err := exec.LookPath("sqlite3"); err != nil {
		t.say("not run: there is no such command")
	} else if err := t.sqlite(ctx, files["1,000,000 rows"]); err != nil && ctx.Err() == nil {
		r.Report.Failures = append(r.Report.Failures, report.Failure{Case: c.Name, Subject: t.name, Error: err.Error()})
	}
}

func (t *trial) table(ctx context.Context, file *sales.File) error {
	leader, err := t.swarm.Leader(ctx)
	if err != nil {
		return err
	}
	door := (leader + 1) % len(t.swarm.Servers())
	stop, err := t.swarm.Renew(ctx, door)
	if err != nil {
		return err
	}
	began := time.Now()
	table, err := t.swarm.Upload(ctx, door, "sales", file.Path)
	upload := time.Since(began)
	renewals, renewErr := stop()
	if err := errors.Join(err, renewErr); err != nil {
		return err
	}
	if table.Rows != int64(file.Rows) {
		return fmt.Errorf("the table has %d rows of %d", table.Rows, file.Rows)
	}
	row := t.row()
	row.Add(report.FileSize, float64(table.Bytes)/(1<<20))
	row.Add(report.Upload, upload.Seconds())
	row.Add(report.Renewal, renewals.Worst.Seconds()*1000)
	row.Add(report.LeasesLost, float64(renewals.Lost))
	t.say("uploaded in %.2f s; the slowest of %d renewals took %v", upload.Seconds(), renewals.Count, renewals.Worst.Round(time.Millisecond))

	var slowest time.Duration
	for i := range 1 + laterAnswers {
		took, err := t.askTotals(ctx, file, i)
		if err != nil {
			return err
		}
		if slowest = max(slowest, took); i == 0 {
			row.Add(report.FirstAnswer, took.Seconds()*1000)
		} else {
			row.Add(report.GroupedSum, took.Seconds()*1000)
		}
	}
	row.Add(report.SlowestAnswer, slowest.Seconds()*1000)
	peaks := make([]float64, len(t.swarm.Servers()))
	if err := t.notePeaks(peaks); err != nil {
		return err
	}
	row.Add(report.Peak, max(peaks[0], peaks[1], peaks[2]))
	return nil
}

// allRows is a condition that every row meets. It differs each turn, so that no
// answer comes from a cache of results.
func allRows(turn int) string { return fmt.Sprint("quantity < ", 1000+turn) }

// askTotals fails unless the answer has the file's own totals.
func (t *trial) askTotals(ctx context.Context, file *sales.File, turn int) (time.Duration, error) {
	began := time.Now()
	result, err := t.swarm.Ask(ctx, "total amount by region where "+allRows(turn))
	took := time.Since(began)
	if err != nil {
		return 0, err
	}
	var answer struct{ Rows [][2]json.RawMessage }
	if err := json.Unmarshal(result.ResultPayload, &answer); err != nil || result.ResultStatus != contracts.ResultOK {
		return 0, fmt.Errorf("the answer is %s (%s): %.300s", result.ResultStatus, result.Reason, result.ResultPayload)
	}
	totals := map[string]string{}
	for _, row := range answer.Rows {
		region, _ := strconv.Unquote(string(row[0]))
		totals[region] = string(row[1])
	}
	return took, file.Check(totals)
}

// sqlite times the command on a database file that is imported already, and warm.
func (t *trial) sqlite(ctx context.Context, file *sales.File) error {
	database := filepath.Join(t.run.Dir, "sales.db")
	defer os.Remove(database)
	run := func(args ...string) ([]byte, time.Duration, error) {
		cmd := exec.CommandContext(ctx, "sqlite3", append([]string{"-init", os.DevNull, "-json", database}, args...)...)
		cmd.Dir = filepath.Dir(file.Path)
		began := time.Now()
		out, err := cmd.Output()
		return out, time.Since(began), err
	}
	_, took, err := run(sales.Schema, ".import --csv --skip 1 "+filepath.Base(file.Path)+" sales")
	if err != nil {
		return fmt.Errorf("import: %w", err)
	}
	t.row().Add(report.Upload, took.Seconds())
	for i := range 1 + laterAnswers {
		out, took, err := run("select region, sum(amount) as total from sales where " + allRows(i) + " group by region")
		var rows []struct {
			Region string
			Total  float64
		}
		if err := errors.Join(err, json.Unmarshal(out, &rows)); err != nil {
			return err
		}
		totals := map[string]string{}
		for _, row := range rows {
			totals[row.Region] = strconv.FormatFloat(row.Total, 'f', 2, 64)
		}
		if err := file.Check(totals); err != nil {
			return err
		}
		if i == 0 {
			t.row().Add(report.FirstAnswer, took.Seconds()*1000)
		} else {
			t.row().Add(report.GroupedSum, took.Seconds()*1000)
		}
	}
	return nil
}
