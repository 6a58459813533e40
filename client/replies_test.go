package client

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/moot/moot/contracts"
)

const twoReplies = `{"results":[{"output":{"a":"}\"{\\","b":[{}]},"would_wait":true},{"output":{"":"\\\""}}]}` + "\n"

func TestTheUsualAnswerTakesTheShortWay(t *testing.T) {
	if _, ok := cutOutputs([]byte(twoReplies), 2); !ok {
		t.Error("it does not")
	}
}

func FuzzTheShortWayReadsWhatTheLongWayDoes(f *testing.F) {
	f.Add([]byte(twoReplies))
	f.Add([]byte(`{"results":[{"output":{}},{"error":{"code":"conflict"}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var want contracts.BatchReplies
		if got, ok := cutOutputs(data, 2); ok && json.Unmarshal(data, &want) == nil && !reflect.DeepEqual(got, want.Results) {
			t.Fatalf("got %+v, want %+v", got, want.Results)
		}
	})
}
