package interpreter_test

import "testing"

func TestShortNamesAreSpelledOut(t *testing.T) {
	check(t, alone("passengers", "Name,Survived,Pclass,Age\nAda,1,1,60\nBo,0,3,55\nCy,1,3,20\nDi,0,3,30\nEd,0,3,9"), map[string]string{
		"what percentage of third class passengers survived": "25",
		"what percentage of passengers over 50 survived":     "50",
		"average age of survivors":                           "40",
	})
	check(t, alone("meals", "total_bill,day,size,smoker\n50,Sun,2,Yes\n10,Sat,4,No\n20,Sat,5,Yes"), map[string]string{
		"how many bills were paid by smokers":   "2",
		"which day had the most bills":          "Sat,2",
		"average bill on Saturday":              "15",
		"average bill for parties of 4 or more": "15",
	})
	check(t, alone("books", "title,rating,num_ratings\nAsh,4.5,10\nElm,3.5,900"), map[string]string{
		"which book has the most ratings":           "Elm,900",
		"how many books have more than 100 ratings": "1",
	})
}

func TestAnOrderIsAllOfItsLines(t *testing.T) {
	check(t, alone("order_items", "order_id,product,quantity,price\n1,Mug,2,5\n1,Pen,1,2\n2,Mug,4,5"), map[string]string{"total revenue": declined})
	check(t, store(), map[string]string{"how many orders did the top client place": declined})
}
