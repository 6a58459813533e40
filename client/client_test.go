package client_test

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

func TestMain(m *testing.M) {
	// A node's gossip cannot drop a probe that is under way; each ends by itself.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/hashicorp/memberlist.(*Memberlist).probeNode"))
}

func recording(last *contracts.Call) *client.Client {
	return client.New(callerFunc(func(_ context.Context, call contracts.Call) (json.RawMessage, error) {
		*last = call
		return json.RawMessage(`{}`), nil
	}), "")
}

func TestEveryOperationHasItsMethod(t *testing.T) {
	var got contracts.Call
	c := reflect.ValueOf(recording(&got))
	for _, op := range contracts.Operations() {
		name := strings.NewReplacer(".", "", "_", "").Replace(op.Name())
		var method reflect.Value
		for m := range c.Type().Methods() {
			if strings.EqualFold(m.Name, name) {
				method = c.Method(m.Index)
			}
		}
		if !method.IsValid() {
			t.Errorf("%s has no method on Client: add one", op.Name())
			continue
		}
		if op.Streams() || op == contracts.TableUpload.Operation || op == contracts.DomainImport.Operation {
			if method.Type().Out(0) != op.OutputType() {
				t.Errorf("the method of %s gives another output", op.Name())
			}
			continue
		}
		results := method.Call([]reflect.Value{reflect.ValueOf(t.Context()), reflect.Zero(op.InputType()), reflect.ValueOf(client.WithKey("k"))})
		if got.Op != op.Name() || got.Key != "k" || results[0].Type() != op.OutputType() || !results[1].IsNil() {
			t.Errorf("the method of %s called %+v and gave %v", op.Name(), got, results)
		}
		if _, paged := op.OutputType().FieldByName("Items"); paged {
			if after, ok := op.InputType().FieldByName("After"); !ok || after.Type.Kind() != reflect.String {
				t.Errorf("%s gives a page, and has no After for All to set", op.Name())
			}
		}
	}
}

func TestPayloadsGoAsWritten(t *testing.T) {
	var got contracts.Call
	const payload = `{"z":1.50,"a":"\u00e9<","n":123456789012345678901234567890}`
	_, err := recording(&got).StatePut(t.Context(), contracts.PutState{Key: "k", Value: json.RawMessage(payload)})
	must(t, err)
	if want := `{"key":"k","value":` + payload + `}`; string(got.Input) != want {
		t.Errorf("sent %s, want %s", got.Input, want)
	}
	_, err = recording(&got).StatePut(t.Context(), contracts.PutState{Key: "k", Value: json.RawMessage(`{`)})
	wantError(t, err, contracts.ErrInvalid)
}

func TestUnderFencesOnlyWritesInTheDomain(t *testing.T) {
	var got contracts.Call
	c := recording(&got).In("ops").Under(7)
	for op, want := range map[string]uint64{"state.put": 7, "state.get": 0, "token.create": 0} {
		_, err := c.Call(t.Context(), op, nil)
		must(t, err)
		if got.Fence != want || got.Domain != "ops" {
			t.Errorf("%s went as %+v, want fence %d", op, got, want)
		}
	}
	must(t, put(t.Context(), c, "k", client.WithFence(9), client.WithKey("mine")))
	if got.Fence != 9 || got.Key != "mine" {
		t.Errorf("the options gave %+v", got)
	}
}

func TestAllFollowsThePages(t *testing.T) {
	fetched := 0
	c := client.New(callerFunc(func(_ context.Context, call contracts.Call) (json.RawMessage, error) {
		fetched++
		var in contracts.ListState
		must(t, json.Unmarshal(call.Input, &in))
		if in.After == "xx" {
			return nil, contracts.ErrDenied.Errorf("no more")
		}
		return fmt.Appendf(nil, `{"items":[{"key":"%[1]s1"},{"key":"%[1]s2"}],"next":"%[1]sx"}`, in.After), nil
	}), "")
	all := client.All(t.Context(), c, contracts.StateList, contracts.ListState{})
	for _, err := range all {
		must(t, err)
		break
	}
	if fetched != 1 {
		t.Errorf("fetched %d pages for one item", fetched)
	}
	var keys []string
	var last error
	for item, err := range all {
		keys, last = append(keys, item.Key), err
	}
	wantError(t, last, contracts.ErrDenied)
	if !slices.Equal(keys, []string{"1", "2", "x1", "x2", ""}) {
		t.Errorf("got %q", keys)
	}
}
