package interpreter_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/agents/internal/interpreter"
)

func TestAnswers(t *testing.T) {
	catalog := shop()
	for question, want := range map[string]string{
		"How many orders are there?":                        "5",
		"total quantity of lamps":                           "6",
		"avrage price of chairs":                            "55",
		"min and max price":                                 "10,200",
		"orders per year":                                   "2023,3;2024,2",
		"total revenue in March 2023":                       "240",
		"how many bulk orders":                              "2",
		"how many orders weigh more than 3 kg":              "2",
		"how many orders have a price between 20 and 100":   "2",
		"how many orders are not gifts":                     "3",
		"how many orders are neither lamps nor desks":       "2",
		"how many orders have no weight":                    "1",
		"how many orders have a price above the average":    "1",
		"what percentage of orders are gifts":               "40",
		"change in revenue from 2023 to 2024":               "-50",
		"ratio of chairs to desks":                          "2",
		"which product is the heaviest":                     "Desk,9000",
		"total qty by customer country":                     "Ireland,4;USA,7",
		"which customer has the most orders":                "Zoë Hart,3",
		"which customer has the fewest orders":              "Rex Dunn,0",
		"which customers have no orders":                    "Rex Dunn",
		"how many customers have more than 2 orders":        "1",
		"total credit of customers with orders in 2023":     "400",
		"how many customers are in the United States":       "2",
		"credit of zoe hart":                                "100",
		"which nation has the highest total":                "Chile,7",
		"total gold":                                        "11",
		"which nation has the second highest silver":        "Peru,2",
		"how many more gold did Norway win than Chile":      "2",
		"which nation has more silver, Norway or Peru":      "Peru,2",
		"which nation is listed after Chile":                "Kenya",
		"which nation has the same gold as Chile":           "Kenya",
		"which nations have more gold than Kenya":           "Norway",
		"does Peru have more silver than Norway":            "true",
		"how many nations have a best jump of more than 8":  "2",
		"how many customers have a name that starts with U": "1",
	} {
		if got := answer(t, catalog, interpreter.Interpret(catalog, interpreter.Request{Text: question})); got != want {
			t.Errorf("%s: %s, want %s", question, got, want)
		}
	}
}

func TestNoWordIsDropped(t *testing.T) {
	catalog := shop()
	for question, word := range map[string]string{
		"average discount by product":       "discount",
		"how many orders of sofas":          "sofas",
		"how many customers are in Iceland": "Iceland",
		"how many orders in 2019":           "2019",
		"how many orders were completed":    "completed",
		"total gold in IT":                  "IT",
		"total revenue last year":           "",
		strings.Repeat("price ", 200):       "",
	} {
		reading := interpreter.Interpret(catalog, interpreter.Request{Text: question})
		if reading.Plan != nil || reading.Reason == "" || word != "" && !slices.Contains(reading.Unknown, word) {
			t.Errorf("%.40s: %+v, want it declined for %q", question, reading, word)
		}
	}
}

func TestFollowUps(t *testing.T) {
	catalog := shop()
	var previous *interpreter.Slots
	for _, turn := range [][2]string{
		{"total revenue in 2023", "260"},
		{"and in 2024?", "210"},
		{"by customer", "Una Pike,150;Zoë Hart,60"},
		{"only the top 1", "Una Pike,150"},
		{"how many orders are there", "5"},
	} {
		reading := interpreter.Interpret(catalog, interpreter.Request{Text: turn[0], Previous: previous})
		if got := answer(t, catalog, reading); got != turn[1] {
			t.Fatalf("%s: %s, want %s", turn[0], got, turn[1])
		}
		previous = reading.Slots
	}
}

func TestATieOpensAChoice(t *testing.T) {
	catalog := shop()
	catalog.Tables = append(catalog.Tables, table("birds", "wing_length,tail_length\n10,1\n20,3"))
	request := interpreter.Request{Text: "average length"}
	choice := interpreter.Interpret(catalog, request).Choice
	if choice == nil || !slices.Equal(choice.Options, []string{"wing_length", "tail_length"}) {
		t.Fatalf("the choice is %+v", choice)
	}
	request.Chosen = map[string]string{choice.Slot: "tail_length"}
	if got := answer(t, catalog, interpreter.Interpret(catalog, request)); got != "2" {
		t.Errorf("%s, want 2", got)
	}
}

func TestKnowledgeAndCorrectionsAreNamed(t *testing.T) {
	reading := interpreter.Interpret(shop(), interpreter.Request{Text: "total reveune by country"})
	if !slices.Equal(reading.Keys, []string{"meaning/revenue", "structure/link"}) || !strings.Contains(strings.Join(reading.Notes, " "), `"reveune" as "revenue"`) {
		t.Errorf("keys %q, notes %q", reading.Keys, reading.Notes)
	}
}

func TestAnyWordsGiveOneKindOfReading(t *testing.T) {
	catalog, random := shop(), rand.New(rand.NewPCG(1, 2))
	words := strings.Fields(`how many which top 3 not or and by per average total price qty orders customers Lamp USA 2023 March more than most last between share " ,`)
	for range 500 {
		var question string
		for range 1 + random.IntN(7) {
			question += words[random.IntN(len(words))] + " "
		}
		r := interpreter.Interpret(catalog, interpreter.Request{Text: question})
		if (r.Plan != nil) == (r.Choice != nil || r.Reason != "") {
			t.Errorf("%s: %+v", question, r)
		}
	}
}
