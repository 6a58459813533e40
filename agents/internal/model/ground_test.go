package model

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/ingest"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

func table(name, text string) *sheet.Table {
	var rows [][]string
	for line := range strings.Lines(text) {
		rows = append(rows, strings.Split(strings.TrimSpace(line), ","))
	}
	return ingest.FromRows(name, rows[0], rows[1:])
}

func shop() *sheet.Catalog {
	status := []contracts.Expression{{Op: contracts.OpColumn, Column: "status"}, {Op: contracts.OpText, Value: "returned"}}
	return &sheet.Catalog{
		Tables: []*sheet.Table{
			table("orders", `customer,day,amount,status,gift,Q1 bonus
				c1,2023-12-31,1250.75,shipped,yes,1
				c2,2024-03-15,4471,returned,no,2
				c1,2024-04-02,3319,shipped,no,3`),
			table("customers", `id,city,country,state
				c1,New York,USA,IN
				c2,Paris,France,OR`),
		},
		Links:    []sheet.Link{{Table: "orders", Column: "customer", ToTable: "customers", ToColumn: "id", Key: "link"}},
		Concepts: []sheet.Concept{{Names: []string{"flop"}, Table: "orders", Value: contracts.Expression{Op: contracts.OpEqual, Args: status}, Key: "concept"}},
	}
}

func op(name string, args ...string) string {
	return fmt.Sprintf(`{"op":%q,"args":[%s]}`, name, strings.Join(args, ","))
}
func col(name string) string     { return fmt.Sprintf(`{"op":"column","column":%q}`, name) }
func lit(op, text string) string { return fmt.Sprintf(`{"op":%q,"value":%q}`, op, text) }
func num(text string) string     { return lit("number", text) }
func is(name, text string) string {
	return op("eq", col(name), lit("text", text))
}

func between(from, to string) string {
	return op("and", op("ge", col("day"), lit("date", from)), op("lt", col("day"), lit("date", to)))
}

func giving(value string, more ...string) string {
	return fmt.Sprintf(`{"table":"orders","select":[{"name":"n","value":%s}]%s}`, value, strings.Join(slices.Insert(more, 0, ""), ","))
}
func counting(where string) string { return giving(op("count"), `"where":`+where) }

func living(column, text string) string {
	return giving(op("count"), `"joins":[{"table":"customers","column":"id","on":`+col("customer")+`}]`,
		`"where":`+op("eq", fmt.Sprintf(`{"op":"column","table":"customers","column":%q}`, column), lit("text", text)))
}

// outcome gives a plan's first value and keys, or why it is refused. Turns are parted by |.
func outcome(t *testing.T, turns, answer string) string {
	catalog := shop()
	plan, err := readPlan(catalog, answer)
	var keys []string
	if err == nil {
		keys, err = ground(catalog, "", strings.Split(turns, "|"), plan)
	}
	if err != nil {
		return "refused: " + err.Error()
	}
	result, err := calculator.Run(t.Context(), catalog, plan)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(append([]string{result.Rows[0][0].Text}, keys...), " ")
}

var largest = `"order_by":[{"value":` + col("amount") + `,"descending":true}]`

func TestAPlanThatAccountsForItsQuestionIsRun(t *testing.T) {
	for _, c := range [][3]string{
		{"how many?", giving(op("count")), "3"},
		{"how many?", "Sure {see below}:\n```json\n" + giving(op("count")) + "\n```\nDone.", "3"},
		{"how many?", `{"plan":` + giving(op("count")) + `}`, "3"},
		{"orders over 2,000", counting(op("gt", col("amount"), `{"op":"number","value":2000}`)), "2"},
		{"orders over 1.5k", counting(op("gt", col("amount"), num("1500"))), "2"},
		{"orders of no more than two thousand", counting(op("le", col("amount"), num("2000"))), "1"},
		{"orders above -5", counting(op("gt", col("amount"), num("-5"))), "3"},
		{"orders in 2024", counting(between("2024-01-01", "2025-01-01")), "2"},
		{"orders in March 2024", counting(between("2024-03-01", "2024-04-01")), "1"},
		{"orders in the second quarter of 2024", counting(between("2024-04-01", "2024-07-01")), "1"},
		{"orders on 15.03.2024", counting(between("2024-03-15", "2024-03-16")), "1"},
		{"orders in Mar 2024", counting(op("eq", op("year_month", col("day")), lit("text", "2024-03"))), "1"},
		{"total Q1 bonus", giving(op("sum", col("Q1 bonus"))), "6"},
		{"orders from new york", living("city", "NEW YORK"), "2 link"},
		{"how many French orders", living("country", "France"), "1 link"},
		{"orders that weren't shipped", counting(op("not", is("status", "shipped"))), "1"},
		{"orders that are not gifts", counting(is("gift", "no")), "2"},
		{"how many flops", counting(is("status", "returned")), "1 concept"},
		{"the second largest amount", giving(col("amount"), largest, `"offset":1,"limit":1`), "3319"},
		{"shipped orders in 2024|and in 2023?", counting(op("and", is("status", "shipped"), between("2023-01-01", "2024-01-01"))), "1"},
		{"shipped orders|and returned?", counting(is("status", "returned")), "1"},
	} {
		if got := outcome(t, c[0], c[1]); got != c[2] {
			t.Errorf("%q gave %s, want %s", c[0], got, c[2])
		}
	}
}

func TestAPlanThatInventsOrDropsSomethingIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"how many?", "There are 42.", "no JSON"},
		{"how many?", `{"decline":"42"}`, "could not answer"},
		{"how many?", `{"table":"orders","where":{"op":"query","query":` + giving(op("count")), "no JSON"},
		{"how many?", giving(op("count"), `"filter":"shipped"`), "filter"},
		{"how many?", giving(op("sum", col("profit"))), "profit"},
		{"is it 42?", giving(num("42")), "not calculated"},
		{"is it 42?", giving(op("max", num("42"))), "not calculated"},
		{"is it 42?", giving(`{"op":"query","query":` + giving(num("42"), `"limit":1`) + `}`), "not calculated"},
		{"how many?", giving(op("add", op("count"), num("39"))), "number that is not in the question"},
		{"how many?", strings.Replace(giving(op("count")), `"n"`, `"42 orders"`, 1), "number of its own"},
		{"big orders", counting(op("gt", col("amount"), num("3319"))), "number that is not"},
		{"orders above -5", counting(op("gt", col("amount"), num("5"))), "number that is not"},
		{"orders over 2 million", counting(op("gt", col("amount"), num("2"))), "number that is not"},
		{"recent orders", counting(between("2024-01-01", "2025-01-01")), "date that is not"},
		{"orders in 2024", counting(between("2024-02-01", "2025-01-01")), "date that is not"},
		{"orders on 03/04/2024", counting(between("2024-03-04", "2024-03-05")), "date that is not"},
		{"odd orders", counting(op("contains", col("status"), lit("text", "ship"))), "text that is not"},
		{"lost orders", counting(is("status", "lost")), "none of its cells"},
		{"the largest amounts", giving(col("amount"), largest, `"limit":2`), "limit"},
		{"the two largest amounts", giving(col("amount"), largest, `"limit":1`), `leaves out "two"`},
		{"orders over 2000 in 2024", counting(op("gt", col("amount"), num("2000"))), `leaves out "2024"`},
		{"orders in March 2024", counting(between("2024-01-01", "2025-01-01")), `leaves out "March"`},
		{`orders marked "urgent"`, giving(op("count")), `leaves out "urgent"`},
		{"how many were shipped", giving(op("count")), `leaves out "shipped"`},
		{"orders from paris", giving(op("count")), `leaves out "paris"`},
		{"orders from IN", giving(op("count")), `leaves out "IN"`},
		{"orders from Narnia", giving(op("count")), `leaves out "Narnia"`},
		{"how many flops", giving(op("count")), `leaves out "flops"`},
		{"orders that were not shipped", counting(is("status", "shipped")), "leaves out a negation"},
		{"orders that were shipped", counting(op("ne", col("status"), lit("text", "shipped"))), "negation that is not"},
		{"shipped orders in 2024|and in 2023?", counting(between("2023-01-01", "2024-01-01")), `leaves out "shipped"`},
		{"how many?", giving(op("count"), `"joins":[{"table":"customers","column":"id","on":`+col("status")+`}]`), "join"},
	} {
		if got := outcome(t, c[0], c[1]); !strings.HasPrefix(got, "refused") || !strings.Contains(got, c[2]) {
			t.Errorf("%q gave %s, want a refusal with %q", c[0], got, c[2])
		}
	}
}

func TestTheExampleInTheInstructionsPasses(t *testing.T) {
	catalog := &sheet.Catalog{Tables: []*sheet.Table{table("sales", "day,city,amount\n2024-01-02,Rome,5")}}
	plan, err := readPlan(catalog, planInstructions[strings.LastIndexByte(planInstructions, '\n'):])
	if err == nil {
		_, err = ground(catalog, "sales", []string{"total amount by city in 2024"}, plan)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestAPromptIsBoundedAndKeepsWhatTheQuestionNames(t *testing.T) {
	catalog := &sheet.Catalog{}
	var cells strings.Builder
	for i := range 200 {
		fmt.Fprintf(&cells, "\nname %c%c,%s", 'a'+i%26, 'a'+i/26, strings.Repeat("long ", 100))
	}
	for i := range 300 {
		catalog.Tables = append(catalog.Tables, table(fmt.Sprint("t", i), "who,remark"+cells.String()))
	}
	prompt := describe(catalog, "", []string{"is name rh in t299?"})
	if len(prompt) > maxTablesBytes+1000 || !strings.HasPrefix(prompt, `{"tables":[{"name":"t299"`) || !strings.Contains(prompt, `"name rh"`) ||
		strings.Contains(prompt, "name qh") || strings.Contains(prompt, "long") {
		t.Errorf("the prompt has %d bytes: %.500s", len(prompt), prompt)
	}
}
