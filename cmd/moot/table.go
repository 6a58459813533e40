package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

func (a *app) tables() *cobra.Command {
	cmd := group("table", "Upload the tables that questions are about", "moot table upload sales.csv\nmoot table list",
		a.tableUpload(),
		operation(a, contracts.TableList, verb{"list", "", "moot table list"},
			table(a, "NAME VERSION DATA_TYPE ROWS UPLOADED COLUMNS", func(t contracts.TableSummary) []string {
				names := make([]string, len(t.Columns))
				for i, column := range t.Columns {
					names[i] = column.Name
				}
				return []string{t.Name, count(t.Version), t.DataType, fmt.Sprint(t.Rows), moment(t.UploadedAt), screen.Shorten(strings.Join(names, ", "))}
			})),
		operation(a, contracts.TableGet, verb{"get NAME", "name", "moot table get sales\nmoot table get sales --version 1"}, a.showTable),
		a.tableDownload(),
		operation(a, contracts.TableDelete, verb{"delete NAME", "name", "moot table delete sales"},
			func(out contracts.DeletedTable) { a.screen.Line("Deleted %s, with all its versions.", out.Name) }),
	)
	for _, step := range a.tableSteps() {
		step.Hidden = true
		cmd.AddCommand(step)
	}
	return cmd
}

// tableSteps are what upload and download are made of.
func (a *app) tableSteps() []*cobra.Command {
	nothing := func(contracts.Empty) {}
	upload := func(u contracts.Upload) {
		if a.screen.Fields("id", u.ID, "status", string(u.Status)); u.Problem != nil {
			a.screen.Remark("%s", u.Problem.Detail)
		}
	}
	return []*cobra.Command{
		operation(a, contracts.TableBeginUpload, verb{"begin-upload NAME", "name", "moot table begin-upload sales"}, upload),
		operation(a, contracts.TablePutChunk, verb{"put-chunk NAME UPLOAD JSON", "name upload data", `moot table put-chunk sales "$ID" '"YSxiCjEsMgo="'`}, nothing),
		operation(a, contracts.TableFinishUpload, verb{"finish-upload JSON UPLOAD DIGEST", "table upload digest", `moot table finish-upload '{"name":"sales"}' "$ID" "$DIGEST"`}, upload),
		operation(a, contracts.TableGetUpload, verb{"get-upload NAME UPLOAD", "name upload", `moot table get-upload sales "$ID" --wait 1m`}, upload),
		operation(a, contracts.TableCancelUpload, verb{"cancel-upload NAME UPLOAD", "name upload", `moot table cancel-upload sales "$ID"`}, nothing),
		operation(a, contracts.TableGetChunk, verb{"get-chunk NAME UPLOAD", "name upload", `moot table get-chunk sales "$ID" --index 1`},
			func(chunk contracts.Chunk) { a.screen.Text(string(chunk.Data)) }),
	}
}

func (a *app) showTable(out contracts.OneTable) {
	t := out.Table
	version := count(t.Version)
	if len(t.Versions) > 1 {
		version += " (kept: " + strings.ReplaceAll(strings.Trim(fmt.Sprint(t.Versions), "[]"), " ", ", ") + ")"
	}
	a.screen.Fields("table", t.Name, "version", version, "data type", t.DataType, "rows", fmt.Sprint(t.Rows), "uploaded", moment(t.UploadedAt)+" by "+t.UploadedBy)
	a.screen.Line("")
	table(a, "COLUMN TYPE UNIT", func(c contracts.TableColumn) []string { return []string{c.Name, string(c.Type), c.Unit} })(
		contracts.Page[contracts.TableColumn]{Items: t.Columns})
	a.showRemarks(t.Notes, t.Doubts)
}

func (a *app) showRemarks(notes, doubts []string) {
	if len(notes)+len(doubts) > 0 {
		a.screen.Line("")
	}
	for _, note := range notes {
		a.screen.Line("note: %s", note)
	}
	for _, doubt := range doubts {
		a.screen.Line("doubt: %s", doubt)
	}
}
