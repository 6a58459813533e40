package english

import "strings"

// Each group has the keys of texts that name one thing.
const aliasGroups = `us,usa,unitedstates,unitedstatesofamerica,america,american,americans uk,unitedkingdom,britain,greatbritain,british,gbr
	male,males,men,man,m,boys female,females,women,woman,f,girls win,wins,won,w,victory,victories loss,losses,lost,lose,l,defeat,defeats
	draw,draws,drawn,drew,tie,ties,tied,d,t democrat,democrats,democratic republican,republicans cancelled,canceled
	rain,rainy sun,sunny snow,snowy fog,foggy cloud,cloudy
	uae,unitedarabemirates netherlands,holland,dutch,ned germany,german,germans,ger france,french,fra spain,spanish,esp italy,italian,italians,ita
	brazil,brazilian,bra mexico,mexican,mex canada,canadian,canadians china,chinese,chn japan,japanese,jpn india,indian russia,russian,russians,rus
	sweden,swedish,swe norway,norwegian denmark,danish finland,finnish poland,polish portugal,portuguese austria,austrian,aut
	australia,australian,australians,aus belgium,belgian,bel switzerland,swiss,sui ireland,irish england,english scotland,scottish greece,greek
	turkey,turkish argentina,argentine,argentinian venezuela,venezuelan kenya,kenyan egypt,egyptian southkorea,korean hungary,hungarian
	europe,european asia,asian africa,african nyc,newyorkcity north,northern south,southern east,eastern west,western
	alabama,al alaska,ak arizona,az arkansas,ar california,ca colorado,co connecticut,ct delaware,de florida,fl georgia,ga hawaii,hi idaho,id
	illinois,il indiana,in iowa,ia kansas,ks kentucky,ky louisiana,la maine,me maryland,md massachusetts,ma michigan,mi minnesota,mn
	mississippi,ms missouri,mo montana,mt nebraska,ne nevada,nv newhampshire,nh newjersey,nj newmexico,nm newyork,ny northcarolina,nc
	northdakota,nd ohio,oh oklahoma,ok oregon,or pennsylvania,pa rhodeisland,ri southcarolina,sc southdakota,sd tennessee,tn texas,tx utah,ut
	vermont,vt virginia,va washington,wa westvirginia,wv wisconsin,wi wyoming,wy`

var aliases = allAliases()

func allAliases() map[string][]string {
	all := map[string][]string{}
	for group := range strings.FieldsSeq(aliasGroups) {
		keys := strings.Split(group, ",")
		for _, key := range keys {
			// A short form says too little to be taken for the long one.
			if len(key) > 2 || key == "us" || key == "uk" {
				all[key] = keys
			}
		}
	}
	return all
}

// Aliases gives the keys of all the names of what a key names, as in US, USA and United States.
func Aliases(key string) []string { return aliases[key] }

// Truth says whether a cell is a yes or a no, if it is either.
func Truth(text string) (yes, ok bool) {
	word := strings.ToLower(text)
	yes = Among(word, "yes y true t 1")
	return yes, yes || Among(word, "no n false f 0")
}
