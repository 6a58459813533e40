package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

func TestAKeyWhoseFirstUploadLapsedStillUploads(t *testing.T) {
	var keys []string
	c := client.New(callerFunc(func(_ context.Context, call contracts.Call) (json.RawMessage, error) {
		switch {
		case call.Op != "table.finish_upload":
			return json.RawMessage(`{"id":"new"}`), nil
		case call.Key == "k":
			keys = append(keys, call.Key)
			return json.RawMessage(`{"id":"old","status":"lapsed"}`), nil
		}
		keys = append(keys, call.Key)
		return json.RawMessage(`{"id":"new","status":"ready","table":{"version":1}}`), nil
	}), "")
	out, err := c.TableUpload(t.Context(), contracts.UploadTable{Name: "t"}, strings.NewReader("a"), client.WithKey("k"))
	if err != nil || out.Table.Version != 1 || !slices.Equal(keys, []string{"k", "after upload old"}) {
		t.Errorf("got %+v and %v, with the keys %q", out, err, keys)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestAFileWithoutEndIsCutOffAndCanceled(t *testing.T) {
	var mu sync.Mutex
	calls := map[string]int{}
	c := client.New(callerFunc(func(_ context.Context, call contracts.Call) (json.RawMessage, error) {
		mu.Lock()
		defer mu.Unlock()
		calls[call.Op]++
		return json.RawMessage(`{"id":"u"}`), nil
	}), "")
	_, err := c.TableUpload(t.Context(), contracts.UploadTable{Name: "t"}, endless{})
	if !errors.Is(err, contracts.ErrTooLarge) || calls["table.put_chunk"] != 1024 || calls["table.cancel_upload"] != 1 || calls["table.finish_upload"] != 0 {
		t.Errorf("got %v, after %v", err, calls)
	}
}
