package english

import (
	"strings"

	"github.com/moot/moot/contracts"
)

// Role is what a keyword does in a question.
type Role uint8

// The roles. The first two only connect the others.
const (
	Glue Role = iota + 1 // articles, prepositions, conjunctions and courtesies
	Verb                 // a verb that says only that a row has a value
	Who
	When
	Where
	HowMuch // with a dimension: how old, how long
	Count
	Aggregate
	Distinct
	Each
	Not
	Compare
	OrMore // a comparison that follows its number
	Between
	More    // a comparative
	Extreme // a superlative
	Top
	Edge // first or last
	Common
	Sort
	Direction
	Share
	Difference
	Ratio
	Change
	Versus
	Missing
	Present
	Search
	Part // of a date
	Same
	Next // or previous
	Other
	Arithmetic
	Rows
)

// Keyword is the meaning of a word or phrase that steers a calculation.
type Keyword struct {
	Role Role
	Op   contracts.Operator
	// High says that the word points to greater or later values.
	High bool
	// Dimension is what an adjective measures, as a key for [Measures].
	Dimension string
}

// The parts of a date that have no operator of their own.
const (
	Decade contracts.Operator = "decade"
)

// Phrases are separated by spaces, and their words by underscores.
var phrases = []struct {
	Keyword
	list string
}{
	{Keyword{Role: Glue}, `the a an of in on at to from for by with within into as and or but , / s than what which whats whose that this these those
		there it its they them their he she his her him we our us i me my you your please kindly show list give tell find get display return name
		compute calculate identify see know want need like would could can will should let lets all any some only just also both either then now so
		ever overall altogether exactly actually during among amongst about regarding according based given if whether such here respectively
		table chart dataset data file spreadsheet sheet database value values figure figures out up instead along together alongside well
		via through throughout thru using under_the_name named called titled known_as labeled labelled marked classified categorized considered
		as_well_as how_about what_about all_time of_all_time so_far in_terms_of ok okay thanks hey hi again still yet already entire whole
		where_the only_one the_one which_one while thus_far alone anyone anybody particular level levels amount_of # on_board aboard`},
	{Keyword{Role: Verb}, `is are was were be been being am do does did done has have had having got gets gotten receive received receives earn earned earns
		make made makes take took taken takes come came comes go went goes gone listed shown appear appears appeared appearing occur occurs occurred
		happen happened recorded reported observed measured sampled found seen located situated live lives lived living belong belongs belonging exist exists
		play played plays playing compete competed competing participate participated represent represented representing place placed finish finished finishing
		held hold holds took_place take_place release released aired air produced produce generate generated generates bring brought bring_in brought_in
		achieve achieved reach reached score scored scoring use used uses work works worked working featured feature features include includes included
		collected registered logged entered handled handle handles processed assigned submitted filed raised created run ran raced race served serve
		sell sells sold buy bought purchased spend spent pay paid pays charged sent accounted account accounts account_for make_up makes_up made_up
		contribute contributed gave obtained gained awarded managed coming going fall falls fell stand ranked rank ranks studied built launched published
		complete completed obtain chosen selected picked launch given posted broadcast broadcasts saw experienced join joined introduced became become attended covered cover offered offer carried tracked
		fly flew flown flying depart departed departing arrive arrived arriving landed operate operated operates stored supplied supplies enrolled lasted
		visited harvested treated hosted manufactured drive drives drove driven borrow borrowed rented needed speak speaks collect carry performing
		traveled travelled traveling travelling`},
	{Keyword{Role: Who}, "who whom"},
	{Keyword{Role: When}, "when"},
	{Keyword{Role: Where}, "where"},
	{Keyword{Role: HowMuch}, "how_much"},
	{Keyword{Role: Count}, "how_many number_of count counts count_of no_of num_of num #_of how_often headcount tally frequency amount_of_times"},
	{Keyword{Role: Aggregate, Op: contracts.OpSum}, "total totals sum summed combined in_total add_up sum_up cumulative aggregate grand_total"},
	{Keyword{Role: Aggregate, Op: contracts.OpMean}, "average averages avg mean on_average averaged"},
	{Keyword{Role: Aggregate, Op: contracts.OpMedian}, "median"},
	{Keyword{Role: Distinct}, "distinct different unique kinds_of types_of separate various"},
	{Keyword{Role: Each}, `per each every across grouped_by group_by broken_down_by break_down_by split_by breakdown breakdown_of break_down broken_down
		distribution distribution_of split wise`},
	{Keyword{Role: Not}, `not no non never without except excluding exclude other_than apart_from aside_from besides outside outside_of neither nor
		but_not not_including not_counting ignoring leaving_out isnt arent wasnt werent dont doesnt didnt hasnt havent`},
	{Keyword{Role: Compare, Op: contracts.OpGreater}, "> over above rise_above rose_above exceed exceeds exceeded exceeding in_excess_of beyond"},
	{Keyword{Role: Compare, Op: contracts.OpLess}, "< under below beneath drop_below dropped_below"},
	{Keyword{Role: Compare, Op: contracts.OpAtLeast}, ">= at_least no_less_than no_fewer_than greater_than_or_equal_to more_than_or_equal_to a_minimum_of at_or_above"},
	{Keyword{Role: Compare, Op: contracts.OpAtMost}, "<= at_most no_more_than up_to less_than_or_equal_to a_maximum_of at_or_below"},
	{Keyword{Role: Compare, Op: contracts.OpEqual}, "= equal equals equal_to"},
	{Keyword{Role: Compare, Op: contracts.OpNotEqual}, "!="},
	{Keyword{Role: Compare, Op: contracts.OpGreater, Dimension: "time"}, "after post"},
	{Keyword{Role: Compare, Op: contracts.OpLess, Dimension: "time"}, "before prior_to previous_to pre ahead_of"},
	{Keyword{Role: Compare, Op: contracts.OpAtLeast, Dimension: "time"}, "since on_or_after in_or_after starting_from starting_in"},
	{Keyword{Role: Compare, Op: contracts.OpAtMost, Dimension: "time"}, "until till up_until on_or_before in_or_before"},
	{Keyword{Role: OrMore, Op: contracts.OpAtLeast}, `or_more or_higher or_above or_greater or_over or_later or_after or_older or_longer and_above and_over
		and_up and_later and_after and_older onward onwards`},
	{Keyword{Role: OrMore, Op: contracts.OpAtMost}, `or_less or_fewer or_lower or_below or_under or_earlier or_before or_younger or_shorter and_below and_under
		and_earlier and_before and_younger`},
	{Keyword{Role: Between}, "between"},
	{Keyword{Role: Top, High: true}, "top leading"},
	{Keyword{Role: Top}, "bottom"},
	{Keyword{Role: Edge}, "first top_of"},
	{Keyword{Role: Edge, High: true}, "last final bottom_of"},
	{Keyword{Role: Common, High: true}, `most_common most_commonly most_frequent most_frequently most_often most_popular commonest mode more_often more_common
		more_frequently more_popular busiest most_represented most_numerous`},
	{Keyword{Role: Common}, "least_common least_commonly least_frequent least_frequently least_often least_popular rarest less_often less_common"},
	{Keyword{Role: Sort}, "sort sorted sorted_by sort_by order_by ordered_by ranked_by rank_by in_order_of"},
	{Keyword{Role: Direction, High: true}, "descending desc descending_order highest_to_lowest largest_to_smallest high_to_low highest_first largest_first most_to_least"},
	{Keyword{Role: Direction}, "ascending asc ascending_order lowest_to_highest smallest_to_largest low_to_high lowest_first smallest_first least_to_most"},
	{Keyword{Role: Direction, Dimension: "name"}, "alphabetically alphabetical alphabetical_order"},
	{Keyword{Role: Share, Op: contracts.OpPercent}, "percent percentage percentages % pct share shares rate rates"},
	{Keyword{Role: Share, Op: contracts.OpDivide}, "fraction proportion"},
	{Keyword{Role: Difference}, "difference gap diff differ apart range spread"},
	{Keyword{Role: Ratio}, "ratio"},
	{Keyword{Role: Change, High: true}, "change changed increase increased growth grow grew rise rose"},
	{Keyword{Role: Change}, "decrease decreased drop dropped decline declined"},
	{Keyword{Role: Versus}, "vs versus compare compared compared_to compared_with comparison"},
	{Keyword{Role: Missing}, "missing empty blank null unknown na n_/_a lack lacks lacking unspecified unrecorded"},
	{Keyword{Role: Present}, "known present available filled filled_in specified provided on_file on_record"},
	{Keyword{Role: Search, Op: contracts.OpContains}, "contain contains containing mention mentions mentioning with_the_word has_the_word have_the_word"},
	{Keyword{Role: Search, Op: contracts.OpStartsWith}, "start_with starts_with starting_with begin_with begins_with beginning_with"},
	{Keyword{Role: Search, Op: contracts.OpEndsWith}, "end_with ends_with ending_with ending_in ends_in"},
	{Keyword{Role: Part, Op: contracts.OpYear}, "year years yearly annual annually calendar_year"},
	{Keyword{Role: Part, Op: contracts.OpQuarter}, "quarter quarters quarterly"},
	{Keyword{Role: Part, Op: contracts.OpMonth}, "month months monthly"},
	{Keyword{Role: Part, Op: contracts.OpMonth, Dimension: "cycle"}, "calendar_month month_of_the_year month_of_year"},
	{Keyword{Role: Part, Op: contracts.OpWeekday}, "weekday day_of_the_week day_of_week days_of_the_week"},
	{Keyword{Role: Part, Op: contracts.OpDateOf}, "day days daily date dates"},
	{Keyword{Role: Part, Op: Decade}, "decade decades"},
	{Keyword{Role: Same}, "same identical"},
	{Keyword{Role: Next, High: true}, "next following followed follows succeeded behind"},
	{Keyword{Role: Next}, "previous preceding preceded precedes"},
	{Keyword{Role: Glue}, "immediately directly right"},
	{Keyword{Role: Other}, "other another else others"},
	{Keyword{Role: Arithmetic, Op: contracts.OpAdd}, "+ plus"},
	{Keyword{Role: Arithmetic, Op: contracts.OpSubtract}, "- minus"},
	{Keyword{Role: Arithmetic, Op: contracts.OpMultiply}, "* multiplied_by"},
	{Keyword{Role: Arithmetic, Op: contracts.OpDivide}, "divided_by"},
	{Keyword{Role: Rows}, "row rows record records entry entries times observation observations item items ones instances occurrences lines cases individuals everything details"},
}

// adjectives has for each the plain form, the comparative and the superlative.
var adjectives = []struct {
	dimension string
	high, low string
}{
	{"", "high:higher:highest great:greater:greatest :more:most ::maximum ::max ::peak", "low:lower:lowest :less:least :fewer:fewest ::minimum ::min"},
	{"size", "big:bigger:biggest large:larger:largest", "small:smaller:smallest"},
	{"weight", "heavy:heavier:heaviest", "light:lighter:lightest"},
	{"length", "long:longer:longest", "short:shorter:shortest"},
	{"height", "tall:taller:tallest", ""},
	{"depth", "deep:deeper:deepest", ":shallower:shallowest"},
	{"width", "wide:wider:widest", ":narrower:narrowest"},
	{"distance", "far:farther:farthest :further:furthest", ":nearer:nearest"},
	{"age", "old:older:oldest", "young:younger:youngest :newer:newest"},
	{"time", ":later:latest :more_recent:most_recent :more_recently:most_recently", ":earlier:earliest"},
	{"price", "expensive:more_expensive:most_expensive :pricier:priciest :costlier:costliest", ":cheaper:cheapest :less_expensive:least_expensive"},
	{"speed", "fast:faster:fastest :quicker:quickest", ":slower:slowest"},
	{"temperature", "hot:hotter:hottest warm:warmer:warmest", "cold:colder:coldest :cooler:coolest"},
	{"rain", ":wetter:wettest :rainier:rainiest", ":drier:driest"},
	{"economy", ":more_fuel_efficient:most_fuel_efficient", ":less_fuel_efficient:least_fuel_efficient"},
	{"power", ":more_powerful:most_powerful", ":less_powerful:least_powerful"},
	{"wind", ":windier:windiest", ""},
	{"population", ":more_populous:most_populous :more_populated:most_populated", "::least_populous ::least_populated"},
	{"merit", ":better:best", ":worse:worst"},
}

var keywords = allKeywords()

func allKeywords() map[string]Keyword {
	all := map[string]Keyword{}
	for _, p := range phrases {
		for phrase := range strings.FieldsSeq(p.list) {
			all[phrase] = p.Keyword
		}
	}
	for _, a := range adjectives {
		for i, list := range []string{a.low, a.high} {
			for entry := range strings.FieldsSeq(list) {
				forms := strings.Split(entry, ":")
				all["how_"+forms[0]] = Keyword{Role: HowMuch, Dimension: a.dimension}
				all[forms[1]] = Keyword{Role: More, High: i == 1, Dimension: a.dimension}
				all[forms[2]] = Keyword{Role: Extreme, High: i == 1, Dimension: a.dimension}
			}
		}
	}
	delete(all, "")
	delete(all, "how_")
	return all
}

// KeywordOf gives the meaning of just these tokens, which has no role if they are no keyword.
func KeywordOf(tokens []Token) Keyword {
	words := make([]string, len(tokens))
	for i, t := range tokens {
		words[i] = t.Word
	}
	return keywords[strings.Join(words, "_")]
}

// Correctable has the keywords that are long and plain enough for a slip in them to be corrected.
var Correctable = strings.Fields(`average median total number highest lowest largest smallest biggest maximum minimum percentage percent
	difference different distinct unique between which count missing excluding without greater month quarter before after common`)
