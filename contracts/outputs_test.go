package contracts

import (
	"bytes"
	stdjson "encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func fill(v reflect.Value, random *rand.Rand) {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	switch {
	case random.IntN(4) == 0:
	case v.Type() == reflect.TypeFor[stdjson.RawMessage]():
		v.SetBytes([]byte(pick(`null`, `-1.50e3`, `"\\"`, `"a\"},\u00e9 "`, `{"z":[{},"]"],"a":1}`, `[]`, `true`)))
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.UnixMicro(random.Int64N(1 << 52)).UTC()))
	case v.Kind() == reflect.String:
		v.SetString(pick("plain", `a"b\`, "<é\u2028>\n\x00", `\"`))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(random.Int64N(2000) - 1000)
	case v.CanUint():
		v.SetUint(random.Uint64())
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), random)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), random.IntN(3), 3))
		for i := range v.Len() {
			fill(v.Index(i), random)
		}
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range random.IntN(3) {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(key, random)
			fill(value, random)
			v.SetMapIndex(key, value)
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), random)
		}
	}
}

func TestTheShortWayWritesAndReadsWhatTheLibraryDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, op := range []*Operation{TaskSubmit.Operation, TaskClaim.Operation, TaskComplete.Operation} {
		if plans()[reflect.TypeOf(op.NewOutput())] == nil {
			t.Errorf("%s has no short way", op.Name())
		}
	}
	for _, op := range Operations() {
		plan := plans()[reflect.TypeOf(op.NewOutput())]
		for i := 0; plan != nil && i < 100; i++ {
			out, got, want := op.NewOutput(), op.NewOutput(), op.NewOutput()
			fill(reflect.ValueOf(out).Elem(), random)
			data, _ := EncodeOutput(out)
			if library, err := json.Marshal(out, asSent); err != nil || !bytes.Equal(data, library) {
				t.Fatalf("%s wrote\n%s, and the library\n%s, %v", op.Name(), data, library, err)
			}
			rest, ok := plan.Read(data, reflect.ValueOf(got).Elem())
			if err := json.Unmarshal(data, want, asSent); err != nil || !ok || len(rest) > 0 || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s read %+v from %s, and the library %+v, %v", op.Name(), got, data, want, err)
			}
		}
	}
}

func TestAnotherLayoutAndNewFieldsAreReadToo(t *testing.T) {
	var lease Lease
	if err := DecodeOutput([]byte(`{"fence":7,"new":{}, "lease_expires_at": "2030-01-01T00:00:00Z"}`), &lease); err != nil || lease.Fence != 7 || lease.LeaseExpiresAt.Year() != 2030 {
		t.Errorf("%+v, %v", lease, err)
	}
	if replies, ok := cutOutputs([]byte(twoReplies)); !ok || len(replies) != 2 {
		t.Error("the usual answer to a batch does not take the short way")
	}
}

const twoReplies = `{"results":[{"output":{"a":"}\"{\\","b":[{}]},"would_wait":true},{"output":{"":"\\\""}}]}` + "\n"

func FuzzOutputs(f *testing.F) {
	f.Add([]byte(twoReplies))
	f.Add([]byte(`{"task":{"request":{"request_id":"\"","request_payload":[1],"deadline":null},"attempt":1,"fence":2,"answers":[{"answer":1}]},"next":{"tasks":[]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var got, want Completed
		var batch BatchReplies
		err := DecodeOutput(data, &got)
		replies, cut := cutOutputs(data)
		if !jsontext.Value(data).IsValid() {
			return // only a panic would be wrong
		}
		if json.Unmarshal(data, &want, asSent) == nil && (err != nil || !reflect.DeepEqual(got, want)) {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
		if cut && (json.Unmarshal(data, &batch, asSent) != nil || !reflect.DeepEqual(replies, batch.Results)) {
			t.Fatalf("got %+v, want %+v", replies, batch.Results)
		}
	})
}
