//go:build browser

package browser

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

const (
	cellMarkup = "<img src=x id=planted>"
	salesFile  = "sale_id,day,shop_id,product,net amount,gross amount\n" +
		"1,2024-01-15,S1," + cellMarkup + ",10,12\n" +
		"2,2024-02-15,S2,=1+1,-20,-24\n" +
		"3,2024-03-15,S1,Tea,30,36\n" +
		"4,2024-04-15,S2,Tea,40,48\n"
	shopsFile = "shop_id,city,opened\nS1,Lisbon,01/02/2020\nS2,Oslo,03/04/2021\n"
)

// choose picks files, given as names and contents, in a file field.
func (b *tab) choose(selector string, files ...string) {
	b.t.Helper()
	var paths []string
	for file := range slices.Chunk(files, 2) {
		paths = append(paths, filepath.Join(b.t.TempDir(), file[0]))
		if err := os.WriteFile(paths[len(paths)-1], []byte(file[1]), 0o600); err != nil {
			b.t.Fatal(err)
		}
	}
	b.await(selector)
	b.do(chromedp.SetUploadFiles(selector, paths))
}

// ask gives the id of the new question.
func (b *tab) ask(text string) string {
	b.t.Helper()
	b.fill("#ask [name=text]", text)
	b.click("#ask button", "Ask")
	b.awaitText("#turns > :last-child .asked", text)
	return strings.TrimPrefix(eval[string](b, `document.querySelector("#turns > :last-child").id`), "turn-")
}

// download gives the rows of the file behind the page's last link to one.
func (b *tab) download() [][]string {
	b.t.Helper()
	b.await("a[download]")
	file := eval[string](b, `fetch([...document.querySelectorAll("a[download]")].at(-1).href).then(r => r.headers.get("Content-Disposition").startsWith("attachment") && r.text())`)
	return must(csv.NewReader(strings.NewReader(file)).ReadAll())(b.t)
}

func hasRow(t *testing.T, rows [][]string, want ...string) {
	t.Helper()
	if !slices.ContainsFunc(rows, func(row []string) bool { return slices.Equal(row, want) }) {
		t.Errorf("the file lacks the row %q: %q", want, rows)
	}
}

func TestUploadAskChooseAndOpenTheEvidence(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	c := person(t, s, "analyst", contracts.RoleLearner)
	browser := signedIn(t, c)
	step := func(name string, run func(*testing.T, *tab)) {
		if !t.Failed() { // each goes on from the one before
			t.Run(name, func(t *testing.T) { run(t, browser.in(t)) })
		}
	}
	var answer string

	step("upload", func(t *testing.T, b *tab) {
		b.open("ask")
		b.choose("#upload [type=file]", "blank.csv", "", "shops.csv", shopsFile)
		b.click("#upload button", "Upload")
		b.awaitText(".refusal", "blank.csv was not uploaded")
		b.awaitText(".refusal", "need not be sent again: shops")
		b.choose("#upload [type=file]", "sales.csv", salesFile, "shops.csv", shopsFile)
		b.click("#upload button", "Upload")
		b.awaitText(".uploaded .doubt", "opened")
		if got := must(c.TableGet(t.Context(), contracts.GetTable{Name: "sales"}))(t).Table; got.Rows != 4 || got.UploadedBy != "analyst" {
			t.Errorf("the table is %+v", got)
		}
	})

	step("ask and choose", func(t *testing.T, b *tab) {
		b.open("ask")
		answer = b.ask("total amount by product")
		b.click(".choice button", "net amount")
		b.awaitText(".sentence", cellMarkup)
		b.awaitText(".bars", cellMarkup)
		b.awaitText(".basis", "plan by interpreter")
		b.awaitText(".basis .badge", "candidate")
		b.awaitGone("#planted")
		rows := b.download()
		hasRow(t, rows, "'=1+1", "-20")
		hasRow(t, rows, cellMarkup, "10")

		b.ask("total gross amount by month")
		b.until(`document.querySelectorAll(".line circle").length === 4`)
		b.ask("and for Tea?")
		b.until(`document.querySelectorAll("#turns > :last-child .bars rect").length === 2`)

		b.open("ask")
		b.click("#preferences summary", "1 remembered choice")
		b.click("#preferences button", "Forget")
		b.awaitGone("#preferences")
		b.click("#earlier a", "total amount by product")
		b.until(`document.querySelectorAll(".asked").length === 3`)
	})

	step("feedback", func(t *testing.T, b *tab) {
		b.click("#turn-"+answer+" button", "Right")
		b.awaitText("#toast", "Noted as right")
		b.click("#turns > :last-child summary", "Wrong")
		b.fill("#turns > :last-child [name=correction]", "tax is gross amount minus net amount")
		b.click("button", "Send feedback")
		b.awaitText("#turns > :last-child #noted", "tax")
		if got := must(c.QualityGet(t.Context(), contracts.GetQuality{}))(t); got.Confirmations != 1 || got.Rejections != 1 {
			t.Errorf("the figures are %+v", got)
		}
	})

	step("evidence", func(t *testing.T, b *tab) {
		b.click("#turn-"+answer+" a", "Evidence")
		b.awaitText("#row-1", cellMarkup)
		b.awaitGone("#planted")
		hasRow(t, b.download(), "2", "3", "2", "2024-02-15", "S2", "'=1+1", "-20", "-24")
		b.click("#rows button", "Confirm")
		b.awaitText(".refusal", "no row is chosen")
		b.click("#row-3 label", "")
		b.click("#rows button", "Confirm")
		b.awaitText("#row-3", "confirmed by analyst")
		if rows := must(c.EvidenceGet(t.Context(), contracts.GetEvidence{RequestID: answer}))(t).Items; !slices.Equal(rows[2].ConfirmedBy, []string{"analyst"}) {
			t.Errorf("the rows are %+v", rows)
		}
		b.click("#row-3 label", "")
		b.click("#rows button", "Withdraw")
		b.awaitGone("#row-3 .badge")
		b.click("#row-4 label", "")
		b.click("#rows button", "Leave out")
		b.awaitText(".sentence", "Tea (30)")
		b.click("#restore button", "Restore")
		b.awaitText(".sentence", "Tea (70)")

		b.open("answer?id=" + answer)
		b.click(".result tr:last-child a", "Rows")
		b.awaitText("#traced", "Tea")
		b.until(`document.querySelectorAll("#rows tbody tr").length === 2`)

		b.open("ask")
		b.ask("total net amount of Tea")
		b.click("a", "Evidence")
		b.click("summary", "Include rows")
		b.fill("#include [name=rows]", "99")
		b.click("#include button", "Include")
		b.awaitText(".refusal", "there is no row 99")
		b.fill("#include [name=rows]", "1")
		b.click("#include button", "Include")
		b.awaitText("#row-1", "included")
		b.awaitText(".sentence", "80")
	})

	step("next version and replay", func(t *testing.T, b *tab) {
		b.open("table?name=sales")
		b.click("summary", "Upload the next version")
		b.fill("#next-version [name=separator]", ";")
		b.choose("#next-version [type=file]", "export.txt", strings.ReplaceAll(salesFile+"5,2024-05-15,S1,Tea,5,6\n", ",", ";"))
		b.click("#next-version button", "Upload")
		b.click("#versions a", "Version 1")
		b.awaitText("#remarks", "Questions use version 2")
		if got := must(c.TableGet(t.Context(), contracts.GetTable{Name: "sales"}))(t).Table; got.Hints.Separator != ";" {
			t.Errorf("the hints are %+v", got.Hints)
		}
		b.open("answer?id=" + answer)
		b.click("button", "On the same data")
		b.awaitText("main > header", "an earlier answer")
		b.awaitText(".sentence", "Tea (70)")
		b.click("button", "Calculate again")
		b.awaitText(".sentence", "Tea (75)")
	})

	step("structure", func(t *testing.T, b *tab) {
		structure := func() contracts.Structure {
			return must(c.StructureGet(t.Context(), contracts.GetStructure{Table: "sales"}))(t)
		}
		b.open("table?name=sales")
		b.click("#columns tr:last-child a", "Edit")
		b.fill("#column [name=type]", "date")
		b.click("#column button", "Save")
		b.awaitText(".refusal", "gross amount")
		b.fill("#column [name=type]", "number")
		b.fill("#column [name=unit]", "kg")
		b.click("#column button", "Save")
		b.awaitText("#columns", "number in kg")
		b.click("#columns tr:last-child a", "Edit")
		b.await("#column")
		b.agree()
		b.click("#column button", "Revert")
		b.until(`!document.querySelector("#columns").innerText.includes("kg")`)

		b.click("#joins button", "Confirm")
		b.awaitText("#joins .badge", "confirmed")
		b.click("#joins button", "Remove")
		b.awaitText("#joins .badge", "rejected")
		b.click("summary", "Add a join")
		b.fill("#add-join [name=column]", "shop_id")
		b.fill("#add-join [name=to_table]", "shops")
		b.fill("#add-join [name=to_column]", "nothing")
		b.click("button", "Add the join")
		b.awaitText("#add-join .refusal", "nothing")
		b.fill("#add-join [name=to_column]", "shop_id")
		b.click("button", "Add the join")
		b.awaitText("#joins .badge", "confirmed")

		b.click("summary", "Read it another way")
		b.fill(`#edit-file [name="skip_lines[]"]`, "2, 3")
		b.click("#edit-file button", "Save")
		b.awaitText("main > header", "3 rows")
		b.click("button", "Confirm the structure")
		b.awaitGone("#confirm")
		if got := structure(); got.Item.Tier != contracts.TierConfirmed || got.Rows != 3 || got.Columns[5].Unit != "" {
			t.Errorf("the structure is %+v", got)
		}

		b.open("table?name=shops&column=opened")
		b.await(".doubt")
		b.click("button", "Confirm as it is")
		b.awaitGone(".doubt")
		b.agree()
		b.click("button", "Delete the table")
		b.await("#tables")
		if _, err := c.TableGet(t.Context(), contracts.GetTable{Name: "shops"}); !errors.Is(err, contracts.ErrNotFound) {
			t.Errorf("after the delete: %v", err)
		}
	})

	step("a question that waits", func(t *testing.T, b *tab) {
		gate := must(c.TaskSubmit(t.Context(), contracts.SubmitTask{RequestType: "gate"}))(t).Task.Request.RequestID
		for _, id := range []string{"held", "stopped"} {
			must(c.TaskSubmit(t.Context(), contracts.SubmitTask{
				RequestID: id, RequestType: contracts.RequestExecuteQuery, RequestPayload: json.RawMessage(`{"text": "how many sales are there?"}`), DependsOn: []string{gate},
			}))(t)
		}
		b.open("ask?thread=slow&q=held&q=stopped")
		b.awaitText("#turn-held .steps", "Calculate")
		b.click("#turn-stopped button", "Stop")
		b.awaitText("#turn-stopped .badge", "canceled")
		held := must(c.TaskClaim(t.Context(), contracts.ClaimTasks{Types: []string{"gate"}}))(t).Tasks[0]
		must(c.TaskComplete(t.Context(), contracts.CompleteTask{Fence: held.Fence}))(t)
		b.awaitText("#turn-held .sentence", "3")
	})

	step("a reader", func(t *testing.T, b *tab) {
		reader := person(t, s, "visitor", contracts.RoleReader)
		b.click("button", "Sign out")
		b.await("#signin")
		b.open(must(reader.SignInCreate(t.Context(), contracts.CreateSignIn{}))(t).Link)
		b.awaitText("#menu footer", "visitor")
		b.open("ask")
		b.ask("total amount by month")
		b.click(".choice button", "gross amount")
		b.awaitText(".sentence", "48")
		b.awaitGone(`[href*="evidence"], [action*="feedback"], [href*="/table?"], [href*="/item?"]`)
		b.open("ask")
		b.click("#suggestions button", "")
		b.await(".basis")
		b.open("tables")
		b.awaitText("#tables", "sales")
		b.awaitGone("main form, #tables a")
	})
}
