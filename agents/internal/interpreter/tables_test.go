package interpreter_test

import (
	"strings"
	"testing"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/ingest"
	"github.com/moot/moot/agents/internal/interpreter"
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
	column := func(name string) contracts.Expression {
		return contracts.Expression{Op: contracts.OpColumn, Column: name}
	}
	return &sheet.Catalog{
		Tables: []*sheet.Table{
			table("orders", `order_id,customer_id,orderDate,product,qty,price,weight_g,gift
				1,C1,2023-01-10,Lamp,2,10,500,yes
				2,C1,2023-03-05,Desk,1,200,9000,no
				3,C2,2023-03-20,lamp,4,10,500,no
				4,C3,2024-02-01,Chair,3,50,4000,no
				5,C1,2024-06-15,Chair,1,60,,yes`),
			table("customers", `customer_id,name,country,credit
				C1,Zoë Hart,USA,100
				C2,Ivo Marsh,Ireland,300
				C3,Una Pike,USA,500
				C4,Rex Dunn,Spain,700`),
			table("medals", `Rank,Nation,Gold,Silver,Total,Best jump
				1,Norway,5,1,6,8.1 m (wind)
				2,Chile,3,4,7,7.9 m (indoor)
				3,Kenya,3,0,3,10.2 m (record)
				4,Peru,0,2,2,6 m (wet)`),
		},
		Links: []sheet.Link{{Table: "orders", Column: "customer_id", ToTable: "customers", ToColumn: "customer_id", Key: "structure/link"}},
		Concepts: []sheet.Concept{
			{Names: []string{"revenue"}, Table: "orders", Key: "meaning/revenue", Value: contracts.Expression{
				Op: contracts.OpMultiply, Args: []contracts.Expression{column("qty"), column("price")},
			}},
			{Names: []string{"bulk"}, Table: "orders", Key: "meaning/bulk", Value: contracts.Expression{
				Op: contracts.OpGreater, Args: []contracts.Expression{column("qty"), {Op: contracts.OpNumber, Value: "2"}},
			}},
		},
	}
}

// answer gives the values of a reading's plan, with commas between cells and semicolons between rows.
func answer(t *testing.T, catalog *sheet.Catalog, reading interpreter.Reading) string {
	t.Helper()
	if reading.Plan == nil {
		return "no plan: " + reading.Reason
	}
	result, err := calculator.Run(t.Context(), catalog, reading.Plan)
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	for _, row := range result.Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, cell.Text)
		}
		rows = append(rows, strings.Join(cells, ","))
	}
	return strings.Join(rows, ";")
}
