package site

import (
	"errors"
	"net/url"
	"testing"

	"github.com/moot/moot/contracts"
)

func TestAFormBecomesAnInput(t *testing.T) {
	submit, decide := contracts.TaskSubmit.InputType(), contracts.ApprovalDecide.InputType()
	for query, want := range map[string]string{
		"request_type=12&priority=12&dedup_key=+&_then=x":               `{"priority":12,"request_type":"12"}`,
		`request_payload={"b":1.50,"a":12345678901234567890}`:           `{"request_payload":{"b":1.50,"a":12345678901234567890}}`,
		"request_payload:text=12":                                       `{"request_payload":"12"}`,
		"request_payload:text=a%0D%0Ab":                                 `{"request_payload":"a\nb"}`,
		"depends_on=a,b&depends_on=c":                                   `{"depends_on":["a,b","c"]}`,
		"depends_on[]=a,+b,,%0D%0Ac":                                    `{"depends_on":["a","b","c"]}`,
		`needs.resources={"gpu":1}&deadline=5m`:                         `{"deadline":"5m","needs":{"resources":{"gpu":1}}}`,
		`priority=1,"max_attempts":9&unknown=1`:                         `{"priority":"1,\"max_attempts\":9","unknown":"1"}`,
		"request_type=" + url.QueryEscape(`a","request_id":"b`) + "&a=": `{"request_type":"a\",\"request_id\":\"b"}`,
	} {
		form, _ := url.ParseQuery(query)
		if got, err := inputOf(submit, form); err != nil || string(got) != want {
			t.Errorf("%s gives %s (%v), want %s", query, got, err, want)
		}
	}
	if got, _ := inputOf(decide, url.Values{"approve": {"false", "true"}, "uses": {"0"}}); string(got) != `{"approve":true,"uses":0}` {
		t.Errorf("a ticked box and a zero give %s", got)
	}
	for _, form := range []url.Values{{"request_payload": {"words"}}, {"request_type": {"\xff"}}} {
		if _, err := inputOf(submit, form); !errors.Is(err, contracts.ErrInvalid) {
			t.Errorf("%q gives %v", form, err)
		}
	}
}

func TestAFormLeadsOnlyIntoTheConsole(t *testing.T) {
	output := []byte(`{"task": {"id": "a&b/../c", "version": 3}}`)
	for then, want := range map[string]string{
		"/console/d/task?id=%7Btask.id%7D&v=%7Btask.version%7D": "/console/d/task?id=a%26b%2F..%2Fc&v=3",
		"/console/d/item?key=%7Bname%7D":                        "/console/d/item?key=%7Bname%7D",
		"https://elsewhere.example/console/":                    Root,
		"//elsewhere.example/console/":                          Root,
		"/console/..//elsewhere.example":                        Root,
		"/console/%2E%2e//elsewhere.example":                    Root,
		"/console/.\t.//elsewhere.example":                      Root,
		`/console/\elsewhere.example`:                           Root,
	} {
		if got := within(filled(then, output)); got != want {
			t.Errorf("%s leads to %s, want %s", then, got, want)
		}
	}
}
