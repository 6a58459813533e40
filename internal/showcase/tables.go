package showcase

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/moot/moot/contracts"
)

const customers = `customer_id,name,city,segment
C1,Harbour Cafe,Lisbon,cafe
C2,Mill Bakery,Oslo,bakery
C3,Canal Hotel,Amsterdam,hotel
C4,Tram Stop Kiosk,Lisbon,cafe
C5,Old Library Tearoom,Dublin,cafe
C6,Fjord Lodge,Oslo,hotel
C7,Market Hall Bakery,Vienna,bakery
C8,Opera Cafe,Vienna,cafe
C9,Quayside Inn,Dublin,hotel
`

// The last entry fits no column, so A7 asks people about it.
const glossary = `# Glossary

- **Revenue**: price times quantity
- **Bulk order**: an order with quantity over 15
- **Rush order**: an order with priority over 2
`

var products = []struct {
	name        string
	price, cost int // in cents
}{
	{"Assam", 850, 410}, {"Sencha", 1200, 640}, {"Matcha", 2200, 1350}, {"Rooibos", 650, 280}, {"Espresso", 1450, 790},
}

// orders gives the first months of two years of growing trade, the same each time.
func orders(months int) string {
	var csv strings.Builder
	csv.WriteString("order_id,date,customer_id,product,quantity,price,cost,freight\n")
	random, id := rand.New(rand.NewPCG(1, 2)), 1000
	for month := range months {
		count := 5 + month/3 + random.IntN(3)
		for i := range count {
			id++
			date := time.Date(2024, time.Month(1+month), 1+i*28/count, 0, 0, 0, 0, time.UTC)
			product, quantity := products[random.IntN(len(products))], 2+random.IntN(18)
			freight := ""
			if random.IntN(12) > 0 {
				freight = euros(490 + 35*quantity)
			}
			fmt.Fprintf(&csv, "%d,%s,C%d,%s,%d,%s,%s,%s\n",
				id, date.Format(time.DateOnly), 1+random.IntN(8), product.name, quantity, euros(product.price), euros(product.cost), freight)
		}
	}
	return csv.String()
}

func euros(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

// tables ends with a second version of the orders, on which one confirmed answer is no longer right.
func (s *script) tables() {
	s.upload("customers", customers)
	s.upload("orders", orders(23))
	s.succeed(do(s, s.analyst, contracts.StructureConfirm, contracts.ConfirmStructure{Table: "orders"}))
	do(s, s.analyst, contracts.DocumentRegister, contracts.RegisterDocument{Name: "glossary.md", Text: glossary})
	s.await("deliberation_question", nil)
	s.succeed(do(s, s.analyst, contracts.ConceptApply, contracts.ApplyConcepts{Changes: []contracts.ConceptChange{
		{Text: "revenue is price times quantity", Synonyms: []string{"turnover"}, Tier: contracts.TierApproved},
		{Text: "margin is price minus cost", Tier: contracts.TierConfirmed},
	}}))

	do(s, s.analyst, contracts.QuestionSetPut, contracts.PutQuestionSet{Name: "basics", Questions: []contracts.SetQuestion{
		{Text: "How many customers are there?", Expected: raw("9")},
		{Text: "Which customers have no orders?"},
		{Text: "What was the total revenue in 2024?"},
		{Text: "How many orders were there in 2025?"},
		{Text: "What will we sell next year?", Decline: true},
	}})
	do(s, s.analyst, contracts.QuestionSetConfirm, contracts.ConfirmQuestionSet{Name: "basics"})
	s.upload("orders", orders(24))
}

func (s *script) upload(name, csv string) {
	if s.err == nil {
		_, err := s.analyst.TableUpload(s.ctx, contracts.UploadTable{Name: name, FileName: name + ".csv"}, strings.NewReader(csv))
		s.check(contracts.TableUpload.Name(), err)
	}
}
