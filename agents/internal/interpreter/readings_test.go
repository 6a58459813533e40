package interpreter_test

import (
	"slices"
	"testing"

	"github.com/moot/moot/agents/internal/interpreter"
	"github.com/moot/moot/agents/internal/sheet"
)

const (
	declined = "declined"
	asked    = "asked"
)

// outcome gives a reading's values, or says that it is declined or asked back.
func outcome(t *testing.T, catalog *sheet.Catalog, reading interpreter.Reading) string {
	t.Helper()
	switch {
	case reading.Choice != nil:
		return asked
	case reading.Plan == nil:
		return declined
	}
	return answer(t, catalog, reading)
}

func check(t *testing.T, catalog *sheet.Catalog, questions map[string]string) {
	t.Helper()
	for question, want := range questions {
		reading := interpreter.Interpret(catalog, interpreter.Request{Text: question})
		if got := outcome(t, catalog, reading); got != want {
			t.Errorf("%s: %s, want %s. %s", question, got, want, reading.Reason)
		}
	}
}

func alone(name, text string) *sheet.Catalog {
	return &sheet.Catalog{Tables: []*sheet.Table{table(name, text)}}
}

func till() *sheet.Catalog {
	return alone("till", `Order ID,Order Date,Customer,Product,Units Sold,Revenue,Discount,Returned
		1,2023-05-01,Ada,Kettle,3,60.5,0.1,no
		2,2024-02-05,Ada,Toaster,1,50,0,yes
		3,2024-02-10,Bo,Kettle,4,80,0.2,no
		4,2024-05-07,Bo,Kettle,1,20,0,no
		5,2024-05-12,Cy,Toaster,1,55,0,no
		6,2023-02-03,Cy,Toaster,1,45,0,yes`)
}

func TestPiecesRowsAndTotals(t *testing.T) {
	check(t, till(), map[string]string{
		"how many kettles were sold":              "8",
		"how many kettle orders":                  "3",
		"which customer bought the most kettles":  "Bo,5",
		"how many sales in 2024":                  "4",
		"how many products were sold":             asked,
		"average order value in 2024":             "51.25",
		"highest revenue of a single sale":        "80",
		"return rate by product":                  "Kettle,0;Toaster,66.66666666666666666666666666666667",
		"which customers spent more than 105":     "Ada",
		"which customers have revenue over 58":    asked,
		"how many orders have a discount over 15": "1",
		"which customers did not buy a toaster":   "Bo",
		"which customers bought only toasters":    "Cy",
		"revenue by 2023":                         "105.5",
		"revenue in the last quarter of 2023":     "",
		"orders in 2024 by weekday":               "Monday,1;Tuesday,1;Saturday,1;Sunday,1",
	})
}

func TestStatesAndDeadlines(t *testing.T) {
	check(t, alone("invoices", `Invoice No,Issue Date,Due Date,Paid Date,Amount,Currency,Status,Notes
		A1,2024-01-01,2024-02-01,2024-02-09,10,USD,Paid,
		A2,2024-01-02,2024-02-02,2024-02-02,20,EUR,Paid,wants a refund
		A3,2024-01-03,2024-02-03,,30,USD,Overdue,
		A4,2024-01-04,2024-02-04,,40,USD,Cancelled,`), map[string]string{
		"how many invoices were paid late":               "1",
		"how many invoices were paid on time":            "1",
		"how many invoices were paid after the due date": "1",
		"how many invoices are unpaid":                   "2",
		"cancellation rate":                              "25",
		"how many invoices mention refund":               "1",
		"how many invoices over 15 euros":                declined,
	})
	check(t, alone("inventory", "Item,Stock,Unit Cost\nBolt,0,2\nNut,7,1\nPipe,9,5"), map[string]string{
		"how many items are out of stock": "1",
		"how many nuts are in stock":      "7",
		"total stock value":               declined,
	})
}

func TestPeople(t *testing.T) {
	check(t, alone("staff", `name,title,manager,age,bonus,smoker,passed,skills
		Ann,Manager,Eve,52,500,yes,yes,Go
		Bob,Manager,Ann,38,0,no,no,Go/SQL
		Cat,Clerk,Ann,24,200,no,yes,SQL
		Dan,Clerk,Bob,30,0,yes,no,Excel
		Eve,Owner,Ann,61,0,no,yes,Excel`), map[string]string{
		"youngest manager":                      "Bob,38",
		"how many managers are there":           asked,
		"how many staff are in their 30s":       "2",
		"how many bonuses":                      "2",
		"how many staff failed":                 "2",
		"average age of smokers vs non-smokers": "no,41;yes,41",
		"how many staff have the skills SQL":    asked,
		"how many staff have the skills Excel":  "2",
	})
}

func TestRowsThatStandForMoney(t *testing.T) {
	check(t, alone("expenses", "Date,Employee,Amount,Approved\n2024-01-02,Ann,10,yes\n2024-01-03,Ann,20,no\n2024-02-01,Bob,90,yes"), map[string]string{
		"total expenses":                            "120",
		"average expense":                           "40",
		"how many expenses over 15":                 "2",
		"how many expenses were rejected":           "1",
		"which employees have more than 1 expenses": "Ann",
		"sum of the last 2 expenses":                "110",
		"top 1 employees":                           asked,
	})
}

func TestWordsThatAreAlsoUnitsOrVerbs(t *testing.T) {
	check(t, alone("weather", "date,temp_max,temp_min,rain_mm\n2024-01-01,9,1,5\n2024-01-02,12,-3,6\n2024-02-01,7,2,8"), map[string]string{
		"highest temperature": "12",
		"lowest temperature":  "-3",
		"average temperature": asked,
		"wettest month":       "1,11",
	})
	check(t, alone("cars", "make,mpg,doors,torque\nAlfa,30,2,5\nAlfa,20,4,6\nBeta,45,4,7"), map[string]string{
		"how many makes":              "2",
		"which make has the best mpg": "Beta,45",
		"torque by make":              asked,
		"how many cars have mpg under 25 or more than 40": "2",
	})
}

func TestLimitsAndNames(t *testing.T) {
	check(t, alone("projects", "Project,Budget,Actual Cost,Start,% Complete\nOak,10,12,2024-01-01,100%\nElm,20,15,2024-02-01,0%\nAsh,5,9,2024-03-01,50%"), map[string]string{
		"which projects are over budget":    "Oak;Ash",
		"how many projects are complete":    declined,
		"how many projects are not started": declined,
	})
	check(t, alone("members", "member_id,first_name,last_name,amount,joined\n1,Ann,Lee,1500,2020-01-01\n2,Ann,Roe,20,2021-01-01\n3,Bob,Lee,30,2022-01-01\n4,Bob,Roe,40,2023-01-01"), map[string]string{
		"who has the highest amount":           "Ann,Lee,1500",
		"how many members gave more than 1000": "1",
	})
}

func TestRatesAndPercentages(t *testing.T) {
	check(t, alone("loans", `branch,start_date,amount,fee,interest_rate,defaulted
		Up,2024-01-01,100,30,5,yes
		Up,2024-01-01,300,10,7,no
		Down,2024-01-02,200,25,9,no`), map[string]string{
		"default rate by branch":                  "Down,0;Up,50",
		"total interest":                          declined,
		"fee percentage by branch":                declined,
		"loans with a fee over 20% of the amount": declined,
		"average amount per day":                  asked,
		"how many loans did not start at Down":    "2",
	})
}

func TestAggregatesInHeaders(t *testing.T) {
	check(t, alone("bookings", "guest,created,total_price\nAnn,2024-01-01,10\nAnn,2024-01-02,30\nBob,2024-01-03,25"), map[string]string{
		"total price of bookings":     "65",
		"top 1 guests by total price": "Ann,40",
		"how many open bookings":      declined,
	})
	check(t, alone("energy_usage", "building,kwh\nHQ,1\nHQ,2\nDepot,9"), map[string]string{
		"which building used the most energy": declined,
		"kwh by building":                     "Depot,9;HQ,3",
	})
}

func TestThingsWithARowForEachYear(t *testing.T) {
	check(t, alone("countries", `country,continent,year,population,gdp_per_capita
		Peru,America,2019,30,7
		Peru,America,2020,31,6
		Laos,Asia,2019,7,2
		Laos,Asia,2020,8,3
		Oman,Asia,2019,4,9
		Oman,Asia,2020,5,8`), map[string]string{
		"how many countries are in Asia": "2",
		"total population in 2020":       "44",
		"total population by continent":  declined,
		"population of Laos":             "7,2019;8,2020",
		"gdp of Peru in 2020":            declined,
	})
}

func TestTwoLinksToOneTable(t *testing.T) {
	catalog := &sheet.Catalog{
		Tables: []*sheet.Table{
			table("flights", "origin,destination,dep_delay\nOSL,LIM,130\nOSL,CUZ,5\nLIM,CUZ,61\nLIM,OSL,0"),
			table("airports", "code,country\nOSL,Norway\nLIM,Peru\nCUZ,Peru"),
		},
		Links: []sheet.Link{
			{Table: "flights", Column: "origin", ToTable: "airports", ToColumn: "code"},
			{Table: "flights", Column: "destination", ToTable: "airports", ToColumn: "code"},
		},
	}
	check(t, catalog, map[string]string{
		"how many flights from OSL":                          "2",
		"how many flights to Peru":                           "3",
		"how many flights from Peru to Norway":               "1",
		"how many flights by country":                        asked,
		"how many flights have a delay of more than an hour": "2",
	})
	request := interpreter.Request{Text: "how many flights by country"}
	request.Chosen = map[string]string{interpreter.Interpret(catalog, request).Choice.Slot: "destination"}
	if got := answer(t, catalog, interpreter.Interpret(catalog, request)); got != "Norway,1;Peru,3" {
		t.Errorf("by the country of the destination: %s", got)
	}
}

func TestThreads(t *testing.T) {
	catalog := till()
	for _, thread := range [][][2]string{
		{{"revenue in February 2024", "130"}, {"and in May?", "75"}, {"what about 2023", "60.5"}, {"and units?", "3"}},
		{{"revenue by product in 2024", "Kettle,100;Toaster,105"}, {"average instead", "Kettle,50;Toaster,52.5"}, {"sorted descending", "Toaster,52.5;Kettle,50"}},
		{{"orders per product in 2024 with revenue over 30", "Kettle,1;Toaster,2"}, {"top 1", "Toaster,2"}},
		{{"how many toaster orders", "3"}, {"what is their average revenue", "50"}},
		{{"top 1 customer by revenue", "Ada,110.5"}, {"by units", "Bo,5"}},
		{{"what percentage of orders are kettles", "50"}, {"and toasters?", declined}},
	} {
		var previous *interpreter.Slots
		for _, turn := range thread {
			reading := interpreter.Interpret(catalog, interpreter.Request{Text: turn[0], Previous: previous})
			if got := outcome(t, catalog, reading); got != turn[1] {
				t.Errorf("%s, in the thread of %q: %s, want %s. %s", turn[0], thread[0][0], got, turn[1], reading.Reason)
			}
			previous = reading.Slots
		}
	}
}

func TestAConceptStandsWhereAColumnOrAConditionDoes(t *testing.T) {
	catalog := shop()
	for question, want := range map[string][2]string{
		"orders by bulk":                         {"false,3;true,2", "meaning/bulk"},
		"what percentage of orders are not bulk": {"60", "meaning/bulk"},
		"which product has the highest revenue":  {"Chair,210", "meaning/revenue"},
		"how many orders have revenue over 100":  {"2", "meaning/revenue"},
	} {
		reading := interpreter.Interpret(catalog, interpreter.Request{Text: question})
		if got := outcome(t, catalog, reading); got != want[0] || !slices.Contains(reading.Keys, want[1]) {
			t.Errorf("%s: %s with the keys %q, want %q", question, got, reading.Keys, want)
		}
	}
}
