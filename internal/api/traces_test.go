package api

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/moot/moot/contracts"
)

const (
	oneSpan = `{"traceId": "4BF92F3577B34DA6A3CE929D0E0E4736", "spanId": "00f067aa0ba902b7", "parentSpanId": "00f067aa0ba902b1", "name": "tools/call route",
		"kind": 2, "startTimeUnixNano": "1700000000000000000", "endTimeUnixNano": 1700000001000001999, "later": {"a": [1]}, "attributes": [
		{"key": "prompt", "value": {"stringValue": "private"}}, {"key": "n", "value": {"intValue": "1"}}]}`
	itsInput = `{"traces":[{"trace_id":"4bf92f3577b34da6a3ce929d0e0e4736","spans":[{"id":"00f067aa0ba902b7","parent":"00f067aa0ba902b1",` +
		`"role":"mcp_server","name":"route","owner":"maps","start":"2023-11-14T22:13:20Z","end":"2023-11-14T22:13:21.000001Z"}]}]}`
	protobufType = "application/x-protobuf"
)

func exportOf(spans ...string) string {
	return `{"resourceSpans": [{"scopeSpans": [{"spans": [` + strings.Join(spans, ",") + `]}],
		"resource": {"attributes": [{"value": {"stringValue": "maps"}, "key": "service.name"}]}}]}`
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

// export gives the answer, and the inputs that the node got.
func export(t *testing.T, domain, contentType, packing, body string) (answer *httptest.ResponseRecorder, inputs []string) {
	d := doorTo(func(ctx context.Context, call contracts.Call) (json.RawMessage, error) {
		inputs = append(inputs, string(call.Input))
		_, err := mirror(ctx, call)
		return []byte("{}"), err
	})
	r := httptest.NewRequest(http.MethodPost, "/v1/"+domain+tracesPath, strings.NewReader(body))
	r.Header = http.Header{"Authorization": {"Bearer t"}, "Content-Type": {contentType}, "Content-Encoding": {packing}}
	answer = httptest.NewRecorder()
	if d.ServeHTTP(answer, r); d.held.Load() != 0 {
		t.Errorf("%d bytes are still held", d.held.Load())
	}
	return answer, inputs
}

func TestEveryFormOfAnExportGivesTheSameSpans(t *testing.T) {
	plain := exportOf(oneSpan)
	inBase64 := strings.NewReplacer("4BF92F3577B34DA6A3CE929D0E0E4736", "S/kvNXezTaajzpKdDg5HNg==", "00f067aa0ba902b7", "APBnqgupArc=", "00f067aa0ba902b1", "APBnqgupArE=").Replace(plain)
	var data tracepb.TracesData
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal([]byte(inBase64), &data); err != nil {
		t.Fatal(err)
	}
	binary, _ := proto.Marshal(&data)
	for name, form := range map[string][3]string{
		"JSON":               {"application/json; charset=utf-8", "", plain},
		"JSON, packed":       {jsonType, "gzip", gzipped(plain + strings.Repeat(" ", 1<<20))},
		"as curl sends it":   {"application/x-www-form-urlencoded", "", "\ufeff" + plain},
		"protobuf's JSON":    {jsonType, "", protojson.MarshalOptions{UseProtoNames: true}.Format(&data)},
		"Tempo's names":      {jsonType, "", strings.NewReplacer("resourceSpans", "batches", "scopeSpans", "instrumentationLibrarySpans").Replace(plain)},
		"a prompt cut short": {jsonType, "", strings.Replace(plain, "private", `\ud83d`, 1)},
		"several in a row":   {jsonType, "", "{}\n" + plain + "\n" + `{"resourceSpans": null}`},
		"protobuf":           {protobufType, "", string(binary)},
		"protobuf, packed":   {protobufType, "gzip", gzipped(string(binary))},
	} {
		answer, inputs := export(t, "default", form[0], form[1], form[2])
		want := map[bool]string{false: "{}"}[form[0] == protobufType]
		if answer.Code != http.StatusOK || answer.Body.String() != want || len(inputs) != 1 || inputs[0] != itsInput {
			t.Errorf("%s: %d %s, with the inputs %s", name, answer.Code, answer.Body, inputs)
		}
	}

	spans := strings.Repeat(oneSpan+",", contracts.MaxSpans) + oneSpan
	if answer, inputs := export(t, "default", jsonType, "", exportOf(spans)); answer.Code != http.StatusOK || len(inputs) != 2 || inputs[1] != itsInput {
		t.Errorf("a large export: %d %s, in %d calls", answer.Code, answer.Body, len(inputs))
	}
}

func TestSpansThatAreNotValidAreAPartialSuccess(t *testing.T) {
	answer, inputs := export(t, "default", jsonType, "", exportOf(
		strings.Replace(oneSpan, "4BF9", "", 1), oneSpan, strings.Replace(oneSpan, "00f067aa0ba902b7", "0000000000000000", 1),
		strings.Replace(oneSpan, "route", "r\xe9", 1), strings.Replace(oneSpan, "route", strings.Repeat("r", 201), 1)))
	if !strings.HasPrefix(answer.Body.String(), `{"partialSuccess":{"rejectedSpans":"4","errorMessage":"4 spans are not valid`) || inputs[0] != itsInput {
		t.Errorf("%d %s, with the inputs %s", answer.Code, answer.Body, inputs)
	}
	if answer, _ = export(t, "default", jsonType, "", `{"resourceLogs": []}`); !strings.Contains(answer.Body.String(), "no resourceSpans") {
		t.Errorf("logs gave %s", answer.Body)
	}
	if answer, _ = export(t, "default", jsonType, "", ""); !strings.Contains(answer.Body.String(), "empty") {
		t.Errorf("no body gave %s", answer.Body)
	}
}

func TestARefusedExportGetsAStatusInItsOwnEncoding(t *testing.T) {
	for _, c := range []struct {
		domain, contentType, packing, body string
		status, code                       int
		says                               string
	}{
		{"default", jsonType, "", exportOf(oneSpan)[:100], 400, 3, "no OTLP JSON"},
		{"default", jsonType, "", exportOf(oneSpan) + "]", 400, 3, "no OTLP JSON"},
		{"default", jsonType, "", `{"resourceSpans": {}}`, 400, 3, "must be a list"},
		{"default", jsonType, "", exportOf(`{"endTimeUnixNano": "noon"}`), 400, 3, "spans/0/endTimeUnixNano"},
		{"default", protobufType, "", "\x0a\x05\x12", 400, 3, "in protobuf"},
		{"default", protobufType, "gzip", "plain", 400, 3, "unpacked"},
		{"default", jsonType, "gzip", gzipped(exportOf(oneSpan))[:80], 400, 3, "unpacked"},
		{"default", protobufType, "gzip", gzipped(strings.Repeat(" ", maxExportBytes+1)), 413, 8, "32 MiB"},
		{"default", jsonType, "", strings.Repeat(" ", maxExportBytes+1), 413, 8, "32 MiB"},
		{"default", jsonType, "", exportOf(strings.Repeat("{},", 50_000) + "{}"), 413, 8, "batch size"},
		{"default", "text/html", "", "", 415, 3, "application/json"},
		{"default", protobufType, "zstd", "", 415, 3, "gzip"},
		{"fail-denied", protobufType, "", "", 403, 7, "denied"},
		{"fail-no_quorum", protobufType, "", "", 503, 14, "no_quorum"},
	} {
		answer, _ := export(t, c.domain, c.contentType, c.packing, c.body)
		decode := protojson.Unmarshal
		if c.contentType == protobufType {
			decode = proto.Unmarshal
		}
		var got status.Status
		err := decode(answer.Body.Bytes(), &got)
		if err != nil || answer.Code != c.status || int(got.GetCode()) != c.code || !strings.Contains(got.GetMessage(), c.says) ||
			(answer.Header().Get("Retry-After") != "") != (c.status == http.StatusServiceUnavailable) {
			t.Errorf("%.60q: %d %q, %v", c.body, answer.Code, answer.Body, err)
		}
	}
}
