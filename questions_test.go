package moot_test

import (
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestAQuestionIsATrace(t *testing.T) {
	var mu sync.Mutex
	var received []byte // messages in a row read as one
	c := owner(t, startTracing(t, func(_ http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		received = append(received, data...)
	}))
	must(c.TableUpload(t.Context(), contracts.UploadTable{Name: "orders"}, strings.NewReader("product,quantity\nRooibos,3\nCoffee,2\n")))(t)
	result := must(c.QuestionAsk(t.Context(), contracts.AskQuestion{Text: "total quantity of Rooibos"}))(t).Result
	harness.Eventually(t, "the question's spans", func() error {
		mu.Lock()
		defer mu.Unlock()
		var all tracepb.TracesData
		if err := proto.Unmarshal(received, &all); err != nil || strings.Contains(string(received), "Rooibos") {
			t.Fatalf("the spans cannot be read (%v), or hold a cell", err)
		}
		names, parents := map[string]string{}, map[string]string{}
		for _, resource := range all.GetResourceSpans() {
			for _, span := range resource.GetScopeSpans()[0].GetSpans() {
				if hex.EncodeToString(span.GetTraceId()) == result.TraceID {
					names[string(span.GetSpanId())], parents[span.GetName()] = span.GetName(), string(span.GetParentSpanId())
				}
			}
		}
		var got []string
		for _, name := range strings.Fields("question authorize retrieve interpret calculate guard deliver table.list") {
			got = append(got, names[parents[name]])
		}
		if want := strings.Fields("question.ask question question question question question question retrieve"); !slices.Equal(got, want) {
			return fmt.Errorf("their parents are %q, want %q", got, want)
		}
		return nil
	})
}
