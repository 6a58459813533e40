package wording

import (
	"slices"
	"strings"
)

func among(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	smallNumbers = map[string]int64{
		"zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9,
		"ten": 10, "eleven": 11, "twelve": 12, "thirteen": 13, "fourteen": 14, "fifteen": 15, "sixteen": 16,
		"seventeen": 17, "eighteen": 18, "nineteen": 19, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50,
		"sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90,
	}
	scales = map[string]int64{
		"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12,
		"dozens": 12, "hundreds": 100, "thousands": 1e3, "millions": 1e6, "billions": 1e9,
		"k": 1e3, "m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9,
	}
	fractions = map[string]string{"half": "1/2", "halved": "1/2", "twice": "2", "double": "2", "doubled": "2", "triple": "3", "tripled": "3"}
	hedges    = setOf("about roughly around approximately nearly almost some ~ ≈")
)

const (
	negations = "not t never except excluding excluded outside without neither non" // "t" ends "isn't"
	nothings  = "no none nothing nobody not t zero unknown empty"
)

// claims are words that say what was calculated. A sentence may use one only if
// the template has one of its kind.
var claims = []string{
	"highest latest last most largest biggest greatest maximum max best leads leading",
	"lowest earliest first least fewest smallest minimum min worst",
	"average mean avg averages averaged",
	"median",
	negations,
}

// ordinary are words that are no names, even at the start of a sentence. They
// include every word of the templates.
var ordinary = setOf(`
	a about above absolute according across after all almost also altogether although among amount an and answer any apart aside besides excluding except outside
	approximately are around as at average based be been before behind below best between biggest both bottom but by
	can column columns combinations combined comes compared contain contains count counting currently data day days did
	difference different divided do does down during each earliest empty end ends equal equals every exactly fewer fewest
	figure finally first followed following for found from further given grand greatest group grouped groups had has have
	here higher highest how however i if in including is it its just largest last latest leading leads least less listed
	looking lower lowest many matching maximum mean meanwhile median minimum minus month more most nearly neither next no nobody none
	nor not nothing number numbers of on once one ones only or other others our out over overall per percent percentage place
	plus quarter ranked ranking record records respectively result results roughly rounded row rows s second share shows
	since smallest so some sorted start starts sum summed t table taken than that the their them then there these they third this
	those through tie tied ties times to together top total totals under unknown up value values was we weekday were what when where
	whereas whether which while who whose with within without year years yes you your`)
