package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/interpreter"
	"github.com/moot/moot/agents/internal/outbound"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const apiKey = "sk-very-secret"

// bench is a swarm that grants every reservation, and a model's server.
type bench struct {
	contracts.Caller
	*Model
	server   *httptest.Server
	access   contracts.LLMAccess
	reserved []contracts.ReserveLLMCall
	settled  []contracts.SettleLLMCall

	mu       sync.Mutex
	requests []string
}

func newBench(t *testing.T, egress contracts.Egress, answer http.HandlerFunc) *bench {
	b := &bench{Model: New(outbound.NewClient(true), func(_, _, _ string) (string, error) { return apiKey, nil })}
	b.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		b.mu.Lock()
		b.requests = append(b.requests, fmt.Sprint(r.URL, r.Header, string(body)))
		b.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(b.server.Close)
	b.access = contracts.LLMAccess{SealedKey: "sealed", Policy: &contracts.LLMPolicy{
		URL: b.server.URL + "/v1", Model: "small", Egress: egress, Timeout: contracts.Duration(time.Minute), MaxTokens: 500,
		MonthlyCap: "1", InputPrice: "1", OutputPrice: "1",
	}}
	return b
}

func (b *bench) Call(_ context.Context, call contracts.Call) (json.RawMessage, error) {
	op, err := contracts.Lookup(call.Op)
	if err != nil {
		return nil, err
	}
	in, err := op.Decode(call.Input)
	switch in := in.(type) {
	case *contracts.ReserveLLMCall:
		b.reserved = append(b.reserved, *in)
	case *contracts.SettleLLMCall:
		b.settled = append(b.settled, *in)
	case *contracts.Empty:
		return json.Marshal(b.access)
	}
	return json.RawMessage("{}"), err
}

func (b *bench) sent() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.requests
}

func (b *bench) draft(ctx context.Context, text string) (interpreter.Reading, error) {
	return b.Draft(ctx, client.New(b, ""), shop(), interpreter.Request{Text: text})
}

func (b *bench) word(ctx context.Context) (string, error) {
	result := &calculator.Result{Columns: []calculator.Column{{Name: "n"}}, Rows: [][]calculator.Value{{{Kind: calculator.Number, Text: "9040.75"}}}}
	return b.Word(ctx, client.New(b, ""), Wording{Question: "total?", Result: result})
}

func saying(text string) http.HandlerFunc {
	return raw(http.StatusOK, fmt.Sprintf(`{"choices":[{"message":{"content":%s}}],"usage":{"prompt_tokens":70,"completion_tokens":5,"total_tokens":90}}`, asJSON(text)))
}

func raw(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "30")
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func hanging(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func TestACallIsReservedAtItsWorstAndSettledByItsUsage(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "from-the-environment")
	t.Setenv("OPENAI_ORG_ID", "from-the-environment")
	for model, limit := range map[string]string{"small": `"max_tokens":500`, "o3": `"max_completion_tokens":500`} {
		b := newBench(t, contracts.EgressValues, saying("<think>"+giving(num("42"))+"</think>"+giving(op("count"))))
		b.access.Policy.Model = model
		reading, err := b.draft(t.Context(), "how many?")
		if err != nil || reading.Plan.Select[0].Value.Op != contracts.OpCount {
			t.Fatal(reading, err)
		}
		sent := b.sent()[0]
		if !strings.HasPrefix(sent, "/v1/chat/completions") || !strings.Contains(sent, "Bearer "+apiKey) || !strings.Contains(sent, limit) || strings.Contains(sent, "environment") {
			t.Errorf("it sent %s", sent)
		}
		if b.reserved[0].InputTokens < len(planInstructions)+len(describe(shop(), "", []string{"how many?"})) ||
			b.settled[0] != (contracts.SettleLLMCall{InputTokens: 70, OutputTokens: 20}) {
			t.Errorf("it reserved %+v, and settled %+v", b.reserved, b.settled)
		}
	}
}

func TestAFailureTakesOneRequestAndRepeatsNoWordOfTheServers(t *testing.T) {
	for says, c := range map[string]struct {
		answer  http.HandlerFunc
		free    bool
		prepare func(*bench)
	}{
		"429":                  {raw(http.StatusTooManyRequests, apiKey), true, nil},
		"API key":              {raw(http.StatusUnauthorized, `{"error":{"message":"`+apiKey+`"}}`), true, nil},
		"no redirect":          {raw(http.StatusTemporaryRedirect, ""), true, nil},
		"500":                  {raw(http.StatusInternalServerError, apiKey), false, nil},
		"not a chat":           {raw(http.StatusOK, "<html>"+apiKey), false, nil},
		"no message":           {raw(http.StatusOK, "{}"), false, nil},
		"cut off":              {raw(http.StatusOK, `{"choices":[{"finish_reason":"length"}]}`), false, nil},
		"larger than":          {saying(strings.Repeat("x", 2*maxAnswerBytes)), false, nil},
		"repeated the API key": {saying("It is " + apiKey), false, nil},
		"within 50ms":          {hanging, false, func(b *bench) { b.access.Policy.Timeout = contracts.Duration(50 * time.Millisecond) }},
		"not be reached":       {nil, true, func(b *bench) { b.server.Close() }},
		"--allow-private":      {nil, true, func(b *bench) { b.web = outbound.NewClient(false) }},
	} {
		b := newBench(t, contracts.EgressValues, c.answer)
		if c.prepare != nil {
			c.prepare(b)
		}
		_, err := b.draft(t.Context(), "how many?")
		if !errors.Is(err, ErrUnavailable) || len(b.settled) != 1 || len(b.sent()) > 1 || c.answer == nil && len(b.sent()) > 0 {
			t.Fatalf("%s: %v, after %d requests and %+v", says, err, len(b.sent()), b.settled)
		}
		got := b.settled[0]
		if all := fmt.Sprint(err, got); !strings.Contains(got.Failure, says) || got.Free != c.free || strings.Contains(all, apiKey) || strings.Contains(all, "127.0.0.1") ||
			says == "429" && got.RetryAfter != contracts.Duration(30*time.Second) {
			t.Errorf("%s: %v, settled as %+v", says, err, got)
		}
	}
}

func TestACallEndsBeforeTheDeadlineAndIsNotRepeatedInVain(t *testing.T) {
	b := newBench(t, contracts.EgressValues, hanging)
	for range 2 {
		ctx, stop := context.WithTimeout(t.Context(), 600*time.Millisecond)
		_, err := b.draft(ctx, "how many?")
		if stop(); !errors.Is(err, ErrUnavailable) || len(b.settled) != 1 || b.settled[0].GaveUpAfter > contracts.Duration(450*time.Millisecond) {
			t.Fatalf("%v, settled as %+v", err, b.settled)
		}
		b.access.SlowerThan = b.settled[0].GaveUpAfter
	}
}

func TestEgressHoldsForEveryRequest(t *testing.T) {
	secrets := []string{"1250.75", "2024-03-15", "returned", "Paris", "9040.75"}
	for _, c := range []struct {
		egress          contracts.Egress
		answer          string
		drafts, secrets int
	}{
		{contracts.EgressNothing, "nonsense", 0, 0},
		{contracts.EgressColumnNames, "nonsense", 2, 0},
		{contracts.EgressColumnNames, counting(op("gt", col("amount"), lit("date", "2001-01-01"))), 2, 0},
		// A second try would tell the model that no cell has this text.
		{contracts.EgressColumnNames, counting(is("status", "retuned")), 1, 0},
		{contracts.EgressValues, counting(is("status", "retuned")), 2, len(secrets)},
	} {
		b := newBench(t, c.egress, saying(c.answer))
		if _, err := b.draft(t.Context(), "how many flops?"); err == nil || len(b.sent()) != c.drafts {
			t.Errorf("%+v: %v after %d requests", c, err, len(b.sent()))
		}
		if _, err := b.word(t.Context()); errors.Is(err, ErrNone) == (c.egress == contracts.EgressValues) {
			t.Errorf("%+v: wording gave %v", c, err)
		}
		found := 0
		for _, secret := range secrets {
			if strings.Contains(fmt.Sprint(b.sent()), secret) {
				found++
			}
		}
		if found != c.secrets {
			t.Errorf("%+v: %d values were sent in %s", c, found, b.sent())
		}
	}
}

func TestOnlyAFollowUpOnAVisibleTableSendsItsThread(t *testing.T) {
	for _, c := range []struct {
		text, table string
		sent        bool
	}{{"and now?", "orders", true}, {"how many?", "orders", false}, {"and now?", "salaries", false}} {
		b := newBench(t, contracts.EgressColumnNames, saying(giving(op("count"))))
		request := interpreter.Request{Text: c.text, Previous: &interpreter.Slots{Table: c.table, Turns: []string{"earlier words"}}}
		if _, err := b.Draft(t.Context(), client.New(b, ""), shop(), request); err != nil || strings.Contains(b.sent()[0], "earlier words") != c.sent {
			t.Errorf("%+v: %v, after %s", c, err, b.sent())
		}
	}
}

func TestASentenceIsOneLineOfPlainText(t *testing.T) {
	for answer, want := range map[string]string{
		" The total\nis 9040.75. ": "The total is 9040.75.", "": "", "\x1b[2J9040.75": "", `{"total":9040.75}`: "",
		"See https://example.com": "", strings.Repeat("very ", 200): "",
	} {
		got, err := newBench(t, contracts.EgressValues, saying(answer)).word(t.Context())
		if got != want || errors.Is(err, ErrUnusable) != (want == "") {
			t.Errorf("%q gave %q, %v", answer, got, err)
		}
	}
}
