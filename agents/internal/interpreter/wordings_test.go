package interpreter_test

import (
	"testing"

	"github.com/moot/moot/agents/internal/sheet"
)

func store() *sheet.Catalog {
	return &sheet.Catalog{
		Tables: []*sheet.Table{
			table("orders", `order_id,client_id,date,category,status,amount,shipping_cost
				1001,1,2023-01-10,Toys,Pending,10,1
				1002,1,2024-01-05,Books,Cancelled,20,2
				1003,2,2024-02-20,Toys,Pending,30,0
				1004,2,2024-04-01,Toys,Delivered,40,4
				1005,3,2023-02-15,Books,Delivered,100,5`),
			table("clients", `client_id,name,city,age,sqft
				1,Ada,York,25,100
				2,Bo,York,45,200
				3,Cy,Bath,28,300
				4,Di,York,60,400`),
		},
		Links: []sheet.Link{{Table: "orders", Column: "client_id", ToTable: "clients", ToColumn: "client_id"}},
	}
}

func TestTheAmountOfRowsIsTheirMoney(t *testing.T) {
	check(t, store(), map[string]string{
		"average amount of orders":                  "40",
		"what is the value of pending orders":       "40",
		"what was the amount of the last order":     "40",
		"amount of orders by city":                  asked,
		"highest value order":                       "1005,100",
		"orders worth more than 50":                 "1005",
		"number and total amount of pending orders": "2,40",
		"how much did we spend on shipping":         "12",
		"what was our best month":                   "2023-02,100",
		"amount per order by category":              "Books,60;Toys,26.66666666666666666666666666666667",
		"amount per sqft":                           declined,
		"average spend per client":                  asked,
		"cumulative amount by month":                declined,
	})
	check(t, alone("deals", "Deal,Value,Probability\nRoof,100,40\nDoor,200,60\nWall,400,90"), map[string]string{
		"value of deals with probability over 50": "600",
	})
}

func TestAllTheRowsOfASubjectAreLookedAt(t *testing.T) {
	check(t, store(), map[string]string{
		"which clients bought both toys and books":           "Ada",
		"which clients bought toys and books":                asked,
		"which clients ordered in 2023 but not in 2024":      "Cy",
		"which clients only ordered toys":                    "Bo",
		"how many clients have at least one cancelled order": "1",
		"what percent of clients have placed an order":       "75",
		"what percent of clients bought toys":                "50",
		"what percent of clients have no orders":             "25",
		"which clients have above average amount":            declined,
	})
}

func TestANumberOrADateFindsItsOwner(t *testing.T) {
	check(t, store(), map[string]string{
		"total amount for clients under 30":         "130",
		"who placed order 1003":                     "Bo",
		"total amount in January and February 2024": "50",
		"total amount in Q1 vs Q2 2024":             "2024-Q1,50;2024-Q2,40",
		"total amount in December and January 2024": declined,
	})
	check(t, alone("members", "name,birth_year\nAda,1960\nBo,1990\nCy,2001"), map[string]string{
		"how many members are older than 40": declined,
	})
}

func TestBeginningsAndEnds(t *testing.T) {
	check(t, alone("claims", `Claim No,Date Filed,Date Settled,Claimant Age,Comment
		A1,2024-01-01,2024-01-11,30,too slow
		A2,2024-02-01,2024-03-02,80,too slow
		A3,2024-03-01,,50,`), map[string]string{
		"the oldest claim":                                 "A1,2024-01-01",
		"average time to settle a claim":                   "20",
		"how many claims took more than 15 days to settle": "1",
		"how many comments mention slow":                   "2",
	})
	check(t, alone("staff", `name,job,start_date,end_date,salary,bonus,sick_days
		Ada,Engineer,2019-01-01,2024-05-01,50,0,1
		Bo,Engineer,2020-01-01,,40,5,9
		Cy,Analyst,2021-01-01,2023-05-01,30,0,2
		Di,Analyst,2022-01-01,,20,0,0`), map[string]string{
		"how many current employees are there":   "2",
		"who left most recently":                 "Ada,2024-05-01",
		"who has been here the longest":          declined,
		"lowest paid engineer":                   "Bo,40",
		"what percent of staff received a bonus": "25",
		"total salary with and without a bonus":  "false,100;true,40",
	})
	check(t, alone("rides", "pickup_zone,fare\nAirport,10\nHarbor,20\nAirport,5"), map[string]string{
		"how many rides from the airport": "2",
		"how many rides to the airport":   declined,
	})
}

func TestStuffAndBudgetsAreAddedUp(t *testing.T) {
	check(t, alone("harvests", "farm,crop,yield_tonnes,price\nAshby,Wheat,10,5\nAshby,Wheat,15,6\nRedhill,Wheat,40,7\nRedhill,Barley,1,8"), map[string]string{
		"how much wheat was harvested":       "65",
		"which farm produced the most wheat": "Redhill,40",
	})
	check(t, alone("ledger", "Department,Account,Budget,Actual\nLegal,Travel,10,15\nLegal,Rent,50,20\nOps,Travel,10,30\nOps,Rent,20,19"), map[string]string{
		"which departments are over budget":    "Ops",
		"which department is most over budget": declined,
		"how much did Legal spend":             "35",
	})
	check(t, alone("fills", "vehicle,fuel_type,litres,total_cost\nVan,Diesel,10,90\nVan,Petrol,5,20\nTruck,Diesel,30,50\nTruck,Diesel,1,2"), map[string]string{
		"how much fuel did the Van use":       "15",
		"which vehicle used the most diesel":  "Truck,31",
		"which vehicles only used the diesel": "Truck",
	})
	check(t, alone("bookings", "guest,price_paid\nAda,10\nAda,30\nBo,25"), map[string]string{"how much did Ada pay": "40"})
	check(t, alone("timesheets", "client,hours,hourly_rate\nHooli,2,100\nHooli,3,10\nGlobex,1,50"), map[string]string{
		"hours times hourly rate by client": "Globex,50;Hooli,230",
	})
}

func TestACountOrARateThatIsAGuessIsNotGiven(t *testing.T) {
	check(t, alone("ads", "day,platform,issue,clicks\n2024-01-01,Search,Typo,0\n2024-01-01,Video,Typo,5\n2024-01-02,Search,Typo,3\n2024-01-02,Video,Link,4\n2024-01-02,Radio,Link,4"), map[string]string{
		"click through rate for Video":     declined,
		"how many days had zero clicks":    declined,
		"how many issues does Search have": asked,
	})
}
