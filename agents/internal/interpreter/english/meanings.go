package english

import (
	"slices"
	"strings"
)

var abbreviations = pairs(`qty:quantity amt:amount no:number num:number nr:number nbr:number #:number pos:position pts:points pt:points avg:average
	pct:percentage %:percentage percent:percentage perc:percentage dept:department emp:employee cust:customer prod:product cat:category desc:description
	addr:address yr:year yrs:years mo:month dt:date temp:temperature precip:precipitation pop:population att:attendance max:maximum min:minimum
	tot:total rev:revenue sal:salary wt:weight ht:height len:length dist:distance vol:volume mgr:manager org:organization acct:account
	txn:transaction inv:invoice cnt:count hrs:hours mins:minutes dob:birth hp:horsepower gp:games pld:played apps:appearances opp:opponent
	nat:nationality rk:rank ep:episode id:identifier tel:telephone lat:latitude lon:longitude lng:longitude grads:graduates
	w:wins l:losses intl:international exp:experience disc:discount curr:currency dep:departure arr:arrival dest:destination loc:location comp:compensation`)

// Expand gives the stem of the word that an abbreviation stands for, or else the word's own stem.
func Expand(t Token) string {
	if long, ok := abbreviations[t.Word]; ok {
		return Stem(long)
	}
	return t.Stem
}

// Listed reports whether a word, or what it abbreviates, is in a list.
func Listed(t Token, list string) bool { return StemAmong(t.Stem, list) || StemAmong(Expand(t), list) }

// Each line has words that can stand for each other in a header. Those before a
// colon can be said for those after it, but not the other way round.
var synonyms = stemmedLines(`weight mass
	sex gender
	country nation nationality
	salary pay wage earnings income compensation
	earn earner make : salary pay wage income
	price cost
	cost : fare fee
	revenue sales turnover
	revenue sales spend sell value : amount
	earn : gross revenue
	spend : revenue sales actual
	quantity units
	sell buy : quantity units sales
	movie film picture
	movie film song album book episode single show : title
	rank position place
	finish standing : position place rank
	team club
	city town
	customer client buyer
	employee staff worker
	vendor supplier
	company firm business employer
	category type kind class
	phone telephone
	zip postal postcode
	rain rainfall precipitation
	snow snowfall
	person inhabitant resident : population
	person crowd spectator attend : attendance
	venue stadium arena
	opponent opposition against
	team : opponent
	job role occupation
	job : title
	competition tournament
	game match
	athlete player competitor
	duration runtime length
	worldwide global international
	comment note remark
	hire join start
	payroll : salary wage
	time : hours
	person : employee
	result outcome
	rating score
	maximum high
	minimum low
	creat open
	resolve close
	due deadline
	donate : amount
	write : author writer
	sing perform : artist singer
	teach : teacher instructor
	medal : total
	country : region
	money : revenue sales amount
	report : manager supervisor
	birth : birthday birthdate`)

// Synonyms reports whether a word of a question can be said for a word of a header. Both are stems.
func Synonyms(said, header string) bool {
	return slices.Contains(synonyms[said], header)
}

func stemmedLines(text string) map[string][]string {
	all := map[string][]string{}
	for line := range strings.Lines(text) {
		from, to, directed := strings.Cut(line, ":")
		if !directed {
			to = from
		}
		for a := range strings.FieldsSeq(from) {
			for b := range strings.FieldsSeq(to) {
				all[Stem(a)] = append(all[Stem(a)], Stem(b))
			}
		}
	}
	return all
}

// Measure names the header words that tell of a dimension. If it is Inverse,
// a greater value is less of it, as a later birth is less age.
type Measure struct {
	Words   string
	Inverse bool
}

// Measures has, for each dimension, the ways to measure it, the best first.
var Measures = map[string][]Measure{
	"size":        {{Words: "size"}, {Words: "area sqft"}, {Words: "capacity"}, {Words: "population"}, {Words: "total amount revenue"}, {Words: "value"}},
	"weight":      {{Words: "weight mass"}},
	"length":      {{Words: "length duration runtime"}, {Words: "distance mileage"}, {Words: "pages"}, {Words: "time minutes hours days"}, {Words: "height"}, {Words: "years tenure"}},
	"height":      {{Words: "height"}, {Words: "elevation altitude"}},
	"depth":       {{Words: "depth"}},
	"width":       {{Words: "width"}},
	"distance":    {{Words: "distance"}, {Words: "length"}},
	"duration":    {{Words: "duration time runtime"}},
	"age":         {{Words: "age"}, {Words: "birth birthdate birthday", Inverse: true}, {Words: "founded established built opened", Inverse: true}},
	"price":       {{Words: "price rent"}, {Words: "cost fare fee"}, {Words: "budget"}, {Words: "amount freight"}},
	"money":       {{Words: "amount salary revenue sales"}, {Words: "price cost budget fare fee"}},
	"speed":       {{Words: "speed"}, {Words: "time duration turnaround", Inverse: true}},
	"temperature": {{Words: "temperature"}},
	"rain":        {{Words: "rain rainfall precipitation"}},
	"economy":     {{Words: "mpg"}},
	"power":       {{Words: "horsepower power"}},
	"wind":        {{Words: "wind"}},
	"population":  {{Words: "population"}},
	"merit":       {{Words: "rank position place", Inverse: true}, {Words: "rating score"}, {Words: "points"}},
}

// Header words by what they say about a column.
const (
	// Ranks are columns in which 1 is the highest.
	Ranks = "rank ranking position place placing seed standing finish"
	// Codes are numbers that name something, and are not added up.
	Codes = "id identifier code number key zip year season via class"
	// Amounts are numbers whose sum over a group is meant when no other aggregate is named.
	Amounts = "sales revenue amount quantity units profit total count spend cost freight gross volume rainfall precipitation rain snow mrr arr expense tax stock kwh usage consumption"
	// Rates are numbers whose sum means nothing.
	Rates = "rate percentage share ratio average mean median age temperature rating price nps csat gpa bmi mpg"
	// People are what "who" asks for.
	People = `name player athlete driver rider winner person employee customer coach manager artist author director candidate representative
		member incumbent competitor champion owner agent assignee rep salesperson student contestant swimmer cyclist actor writer
		adjuster inspector technician nurse donor host trainer teacher doctor client buyer seller`
	// Sides are what "who" asks for where there are no people.
	Sides = "team club nation country opponent company school party"
	// Places are what "where" asks for.
	Places = "location venue place city site town stadium country state region island address"
	// Occasions are things of which each row is one, even if their names repeat.
	Occasions = "game match competition race tournament event episode championship election shift"
	// Units are nouns that add nothing to the column before them, as in "gold medals".
	Units = "medal point goal vote count number amount size figure total score name money time column seat date id code status area category type speed"
	// Events are further such things, for a table that is named after them.
	Events = "flight trip ride order sale transaction purchase payment ticket visit call review rating grade result score reading expense crime accident incident"
	// Figures are numbers that each row has one of, so that "how many" counts them and does not add them up.
	Figures = "amount revenue sales price cost salary bonus tip bill fee fare payment discount refund tax budget rating score"
	// Levels are numbers that hold at a time, whose sum over time means nothing.
	Levels = "population balance headcount area capacity stock"
	// Goods are columns that name what is counted in pieces.
	Goods = "product item sku article part dish"
	// Lines are the parts of an order, and Baskets the things that have such parts.
	Lines   = "line item detail"
	Baskets = "order invoice purchase basket cart transaction"
	// Trades are the verbs for what is done with goods.
	Trades = "sold sell sells selling bought buy buys purchased ordered"
	// Payments are the verbs that ask for an amount of money.
	Payments = "spend spends spent earn earns earned pay pays"
	// Sums are nouns for rows that also stand for the money in them.
	Sums = "expense payment donation spending cost debit credit deposit withdrawal refund charge fee"
	// Traits are numbers whose average over a group is meant when no other aggregate is named.
	Traits = "exp mass weight length depth height width size score salary wage duration time delay speed humidity expectancy level per index grade pressure"
	// Absences are spans of time that say nothing of how long a row lasted.
	Absences = "sick vacation holiday pto absent absence"
	// Exits are the days on which a row ceased to be current.
	Exits = "end termination terminated exit leave left cancellation churn"
	// Deadlines are the days on which something is due, and Completions those on which it was done.
	Deadlines   = "due required deadline expected promised"
	Completions = "shipped paid delivered completed closed returned resolved submitted finished actual"
	// Deeds are verbs that link words, but at the end of a question say what only some rows did.
	Deeds = "fly flew flown departed arrived landed operated enrolled attended work worked working"
	// States are participles that may only link words, or may say in what state a row is.
	States = "paid sold finished completed processed assigned released published sent submitted received handled registered awarded used covered featured selected charged included"
)

// rowNouns has, for each kind of thing, the nouns for it, and the header words by which a table of such things is known.
var rowNouns = []struct{ nouns, signs string }{
	{`person employee staff worker passenger patient student member user respondent participant player athlete competitor contestant
		candidate driver rider runner racer cyclist swimmer skater golfer character hero finisher champion medalist victim congressman winner`,
		"name sex gender age salary athlete player driver rider nationality"},
	{"game match fixture contest", "opponent score result home away attendance"},
	{"movie film song single album track book episode show title work", "title film song album episode single"},
	{"order sale transaction purchase payment invoice deal", "price amount quantity revenue total"},
	{"ticket issue request incident", "priority severity"},
	{"race competition tournament event championship meet", "competition race tournament event circuit"},
	{"trip ride flight journey rental", "origin destination pickup fare departure"},
	{"meal party bill", "tip"},
	{"team club", "team club"},
	{"car vehicle automobile", "make model mpg horsepower"},
	{"house home property listing", "bedrooms beds sqft"},
	{"reading measurement sample", ""},
	{"response", ""},
	{"building ship boat station school company website site season", "name"},
}

// RowNoun gives, for the stem of a noun that a table may have a row for each of,
// its fellows and the header words that show such a table.
func RowNoun(stem string) (fellows, signs string, ok bool) {
	for _, kind := range rowNouns {
		if StemAmong(stem, kind.nouns) {
			return kind.nouns, kind.signs, true
		}
	}
	return "", "", false
}

// StemAmong reports whether a stem is that of a word in a list.
func StemAmong(stem, list string) bool {
	for w := range strings.FieldsSeq(list) {
		if stem != "" && (w[0] == stem[0] || irregular[w] != "") && Stem(w) == stem {
			return true
		}
	}
	return false
}
