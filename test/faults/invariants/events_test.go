package invariants

import "testing"

func TestEvents(t *testing.T) {
	story{`
		1 2 event.list {"after":"now"} {"position":4}
		3 4 event.publish {"payload":"a"} {"event":{"seq":5}}
		3 4 event.publish {"payload":"b"} outcome_unknown
		3 4 event.publish {"payload":"c"} no_quorum
		3 4 event.publish {"payload":"d"} outcome_unknown
		3 5 event.stream {"after":"4"} {"items":[{"payload":"a","seq":5},{"payload":"b","seq":6}]}
		5 6 event.stream {"after":"6"} overloaded
		7 8 event.list {"after":"now"} {"position":7}
		8 9 event.stream {"after":"6"} {"items":[{"payload":"x","seq":7}]}
		10 11 event.list {"after":"4"} {"items":[{"seq":5,"payload":"a"},{"seq":6,"payload":"b"},{"seq":7,"payload":"x"},{"seq":8,"payload":"y"}]}`,
		map[string][2]string{
			"a skipped event":               {`,{"payload":"b","seq":6}`, ""},
			"a skipped first event":         {`{"payload":"a","seq":5},`, ""},
			"a repeat after a move":         {`{"payload":"x","seq":7}`, `{"payload":"b","seq":6},{"payload":"x","seq":7}`},
			"events out of order":           {`{"payload":"a","seq":5},{"payload":"b","seq":6}`, `{"payload":"b","seq":6},{"payload":"a","seq":5}`},
			"an event that was not kept":    {`{"payload":"x","seq":7}`, `{"payload":"z","seq":7}`},
			"a listener that stays behind":  {`{"position":7}`, `{"position":8}`},
			"a resume that is refused":      {"overloaded", "conflict"},
			"a gap in the list":             {`{"seq":8,`, `{"seq":9,`},
			"a publication that is lost":    {`publish {"payload":"a"}`, `publish {"payload":"e"}`},
			"a publication at another seq":  {`{"event":{"seq":5}}`, `{"event":{"seq":6}}`},
			"a publication that came twice": {`"payload":"y"`, `"payload":"b"`},
			"one that was not done":         {`"payload":"y"`, `"payload":"c"`},
		}}.tell(t, "each event once")
}
