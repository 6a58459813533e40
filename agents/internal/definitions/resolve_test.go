package definitions_test

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/calculator/plantest"
	"github.com/moot/moot/agents/internal/definitions"
	"github.com/moot/moot/agents/internal/interpreter"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

func shop(t testing.TB, glossary string) *sheet.Catalog {
	c := &sheet.Catalog{
		Tables: []*sheet.Table{
			plantest.Table("orders", "order_id:number|customer_id:number|product|region|price:number|quantity:number|unitCost:number|freight:number|discount:number:%|placed:date|shipped:date|status|Fee per Day (EUR):number",
				"1|1|tea|North|10|2|6|150|10%|2030-01-01|2030-01-04|paid|1",
				"2|1|jam|South|20|1|5|30|0%|2030-01-02|2030-01-03|cancelled|2",
				"3|2|tea|South|10|5|6|120|20%|2030-02-01|2030-02-11|paid|1",
				"4|3|oil|North|50|3|40|10|0%|2031-03-01||open|3"),
			plantest.Table("customers", "id:number|name|country|credit:number|status", "1|Ada|France|100|gold", "2|Bo|Germany|500|new", "3|Cy|France|50|new"),
		},
		Links: []sheet.Link{{Table: "orders", Column: "customer_id", ToTable: "customers", ToColumn: "id"}},
	}
	for _, d := range definitions.Find(glossary) {
		m, err := definitions.Resolve(c, "", d.Words)
		if err != nil {
			t.Fatalf("%s: %v", d.Term, err)
		}
		c.Concepts = append(c.Concepts, sheet.Concept{Names: append([]string{d.Term}, d.Names...), Table: m.Table, Value: m.Value, Key: "@" + d.Term})
	}
	return c
}

const glossary = `Revenue, also called turnover, is price times quantity. Cost means unit cost times quantity.
Margin = revenue - cost
Margin rate = total margin divided by total revenue
A big order is an order with freight over 100. Void means status is cancelled. Postage is another word for freight.
Lead time is the days between placed and shipped. A French order is an order from a customer in France.`

func spell(e contracts.Expression) string {
	var args []string
	for _, arg := range e.Args {
		args = append(args, spell(arg))
	}
	if e.Where != nil {
		args = append(args, "if "+spell(*e.Where))
	}
	if leaf := cmp.Or(e.Column, e.Value); leaf != "" {
		return strings.TrimPrefix(e.Table+"."+leaf, ".")
	}
	return string(e.Op) + "(" + strings.Join(args, " ") + ")"
}

func TestResolve(t *testing.T) {
	c := shop(t, glossary)
	for line := range strings.Lines(`freight => freight
the Unit-Cost => unitCost
the quantity of an order => quantity
orders.price => price
price times quantity => multiply(price quantity)
the price multiplied by the quantity => multiply(price quantity)
price × quantity => multiply(price quantity)
price x quantity => multiply(price quantity)
price*quantity+freight => add(multiply(price quantity) freight)
price-unitCost => subtract(price unitCost)
price less unit cost less freight => subtract(subtract(price unitCost) freight)
freight plus price times quantity => add(freight multiply(price quantity))
(price - unit cost) * quantity => multiply(subtract(price unitCost) quantity)
price minus unit cost, divided by price => divide(subtract(price unitCost) price)
price / quantity / 2 => divide(divide(price quantity) 2)
freight per quantity => divide(freight quantity)
freight over price => divide(freight price)
fee per day (EUR) times 1,000.5 => multiply(Fee per Day (EUR) 1000.5)
price * -1 => multiply(price -1)
the sum of price, freight and unit cost => add(add(price freight) unitCost)
the product of price and quantity => multiply(price quantity)
the average of price and unit cost => divide(add(price unitCost) 2)
the difference between price and unit cost => subtract(price unitCost)
the ratio of freight to revenue => divide(freight @Revenue)
margin as a percentage of turnover => percent(@Margin @Revenue)
freight divided by price, as a percentage => multiply(divide(freight price) 100)
19% of price => multiply(price divide(19 100))
ten percent of revenue => multiply(@Revenue divide(10 100))
price plus 19% => multiply(price add(1 divide(19 100)))
revenue * (1 - discount) => multiply(@Revenue subtract(1 divide(discount 100)))
price * discount / 100 => divide(multiply(price discount) 100)
half of the price => multiply(price 0.5)
total freight divided by total revenue => divide(sum(freight) sum(@Revenue))
sum(price * quantity) / sum(quantity) => divide(sum(multiply(price quantity)) sum(quantity))
total freight divided by the sum of price times quantity => divide(sum(freight) sum(multiply(price quantity)))
revenue divided by the number of orders => divide(sum(@Revenue) count())
revenue per order => divide(sum(@Revenue) count())
the number of big orders divided by the number of orders => divide(count(if @big order) count())
total revenue of paid orders => sum(@Revenue if eq(status paid))
the number of days from placed to shipped => days_between(placed shipped)
shipped minus placed => days_between(placed shipped)
revenue divided by credit => divide(@Revenue customers.credit)
freight over 100 => gt(freight 100)
freight >= 100 => ge(freight 100)
an order whose freight is less than 50 => lt(freight 50)
any order with freight between 10 and 50 => and(ge(freight 10) le(freight 50))
region is North or South => in(region North South)
a big order in the North => and(@big order eq(region North))
an order that is not void => not(@Void)
an order with revenue over 40 => gt(@Revenue 40)
an order where price * quantity - freight > 0 => gt(subtract(multiply(price quantity) freight) 0)
an order with a lead time of more than 5 days => gt(@Lead time 5)
an order where shipped is empty => empty(shipped)
price is greater than unit cost => gt(price unitCost)
an order from a customer in Germany => eq(customers.country Germany)
a customer with credit of at least 100 => ge(credit 100)
country is France => eq(country France)
price times wibble => ! "wibble"
wobble plus wibble => ! "wobble" and "wibble"
price times quantity excluding refunds => ! refunds
price times quantity in the North => ! could not
an order with wibble over 100 => ! "wibble"
an urgent order with freight over 100 => ! "urgent"
price times => ! "times"
(price times quantity => ! brackets
price times region => ! cannot be calculated
price minus total freight => ! mixes
placed plus 3 => ! date
12 times 4 => ! names no column
status => ! tables "orders" and "customers"
an order => ! could not read
revenue in the North => ! could not
an order with a discount => gt(discount 0)
orders by region => ! could not
? => ! no words
`) {
		words, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		m, err := definitions.Resolve(c, "", words)
		if part, fails := strings.CutPrefix(want, "! "); fails && (err == nil || !strings.Contains(err.Error(), part)) || !fails && (err != nil || spell(m.Written) != want) {
			t.Errorf("%s: got %s, %v; want %s", words, spell(m.Written), err, want)
		}
	}
}

func TestAMeaningHasItsKindAndItsConceptsWrittenOut(t *testing.T) {
	c := shop(t, glossary)
	for words, kind := range map[string]definitions.Kind{"postage": definitions.Synonym, "a big order": definitions.Filter, "margin / revenue": definitions.Formula} {
		if m, err := definitions.Resolve(c, "", words); err != nil || m.Kind != kind || m.Table != "orders" || len(m.Uses) == 0 || strings.Contains(spell(m.Value), "@") {
			t.Errorf("%s: %+v, %v", words, m, err)
		}
	}
	if m, err := definitions.Resolve(c, "orders", "status"); err != nil || spell(m.Value) != "status" {
		t.Errorf("in a named table: %+v, %v", m, err)
	}
	c.Tables = append(c.Tables, plantest.Table("parts", "net_weight:number|gross_weight:number|qty:number", "1|2|7", "3|5|9"))
	if m, err := definitions.Resolve(c, "parts", "net weight times quantity"); err != nil || spell(m.Value) != "multiply(net_weight qty)" {
		t.Errorf("a name that is short in the table: %s, %v", spell(m.Value), err)
	}
	_, err := definitions.Resolve(c, "", "weight times 2")
	if p, ok := errors.AsType[*definitions.Problem](err); !ok || !slices.Equal(p.Options, []string{"net_weight", "gross_weight"}) {
		t.Errorf("two readings: %#v", err)
	}
}

func TestQuestionsAreAnsweredWithConcepts(t *testing.T) {
	c := shop(t, glossary)
	for line := range strings.Lines(`total revenue by region => North 170, South 70
what is the total turnover? => 240
revenue by product => tea 70, jam 20, oil 150
how many big orders => 2
how many big orders are there in the North? => 1
how many orders are not void? => 3
how many French orders? => 3
top 2 products by total margin => oil 30, tea 28
which product has the highest total margin? => oil 30
which region has the highest revenue? => North 170
average revenue of big orders => 35
total revenue in 2030 => 90
total revenue by country => France 190, Germany 50
total postage => 310
average lead time in the South => 5.5
how many orders have revenue over 40? => 2
margin rate of jam => 0.75
`) {
		question, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		reading := interpreter.Interpret(c, interpreter.Request{Text: question})
		result, err := calculator.Run(t.Context(), c, reading.Plan)
		if err != nil {
			t.Errorf("%s: %s %v", question, reading.Reason, reading.Choice)
			continue
		}
		var rows []string
		for _, row := range result.Rows {
			var cells []string
			for _, cell := range row {
				cells = append(cells, cell.Text)
			}
			rows = append(rows, strings.Join(cells, " "))
		}
		if wanted := strings.Split(want, ", "); !slices.Equal(slices.Sorted(slices.Values(rows)), slices.Sorted(slices.Values(wanted))) || len(reading.Keys) == 0 {
			t.Errorf("%s: got %q with %q, want %s", question, rows, reading.Keys, want)
		}
	}
}
