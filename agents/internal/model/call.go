package model

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"github.com/moot/moot/agents/internal/outbound"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	maxAnswerBytes = 1 << 20
	// No tokenizer makes more than a token of a byte. These are for what a server puts around messages.
	tokensPerCall, tokensPerMessage = 256, 16
	// leastTime is what a question must have left for a call to be worth its price.
	leastTime   = 200 * time.Millisecond
	settleLimit = 2 * time.Second
)

type message = openai.ChatCompletionMessage

// timeLimit leaves ctx time to settle the call, and for the built-in way to answer.
func (l *line) timeLimit(ctx context.Context) (limit time.Duration, hurried bool) {
	limit = time.Duration(l.policy.Timeout)
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline)
		left -= min(left/4, time.Second)
		return min(limit, left), left < limit
	}
	return limit, false
}

// ask makes one call, and pays for it.
func (l *line) ask(ctx context.Context, messages []message) (string, error) {
	if limit, hurried := l.timeLimit(ctx); hurried && limit < max(leastTime, l.slowerThan*5/4) {
		return "", fmt.Errorf("%w: it needs more time than this question has", ErrUnavailable)
	}
	tokens := tokensPerCall
	for _, m := range messages {
		tokens += tokensPerMessage + len(m.Content)
	}
	reserved, err := client.Do(ctx, l.swarm, contracts.LLMReserve, contracts.ReserveLLMCall{Revision: l.policy.Revision, InputTokens: tokens})
	if errors.Is(err, contracts.ErrConflict) {
		return "", fmt.Errorf("%w: %s", ErrUnavailable, contracts.AsError(err).Detail)
	} else if err != nil {
		return "", fmt.Errorf("%w: its cost could not be reserved", ErrUnavailable)
	}

	limit, hurried := l.timeLimit(ctx)
	limited, stop := context.WithTimeout(ctx, limit)
	defer stop()
	text, outcome := l.complete(limited, messages)
	failure := outcome.Failure
	switch {
	case failure == "" || limited.Err() == nil:
	case ctx.Err() != nil: // no fault of the model's
		failure, outcome.Failure = "the question ended first", ""
	case hurried:
		outcome.GaveUpAfter = contracts.Duration(max(limit.Round(time.Millisecond), time.Millisecond))
		failure = fmt.Sprintf("it did not answer in the %v that the question had for it", outcome.GaveUpAfter)
		outcome.Failure = failure
	}
	outcome.ID = reserved.ID
	settling, stop := context.WithTimeout(context.WithoutCancel(ctx), settleLimit)
	defer stop()
	_, _ = client.Do(settling, l.swarm, contracts.LLMSettle, outcome) // if this fails, the worst case stays spent
	if failure != "" {
		return "", fmt.Errorf("%w: %s", ErrUnavailable, failure)
	}
	return text, nil
}

// complete sends one request. The library reads no environment, and never retries.
func (l *line) complete(ctx context.Context, messages []message) (string, contracts.SettleLLMCall) {
	var key string
	if l.sealedKey != "" {
		var err error
		if key, err = l.unseal(l.swarm.Domain(), l.policy.URL, l.sealedKey); err != nil {
			return "", contracts.SettleLLMCall{Free: true, Failure: err.Error()}
		}
	}
	wire, config := &exchange{web: l.web}, openai.DefaultConfig(key)
	config.BaseURL, config.HTTPClient = l.policy.URL, wire
	request := openai.ChatCompletionRequest{Model: l.policy.Model, Messages: messages}
	// Many servers know only the old name of the limit, and some models take only the new.
	if request.MaxTokens = l.policy.MaxTokens; openai.NewReasoningValidator().Validate(request) != nil { //nolint:staticcheck // see above
		request.MaxTokens, request.MaxCompletionTokens = 0, l.policy.MaxTokens //nolint:staticcheck // see above
	}
	answer, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, request)
	if err != nil {
		return "", wire.failure(err, l.policy.Timeout)
	}
	used := answer.Usage
	// Some servers count a model's thinking only in the total.
	outcome := contracts.SettleLLMCall{InputTokens: used.PromptTokens, OutputTokens: max(used.CompletionTokens, used.TotalTokens-used.PromptTokens)}
	switch {
	case len(answer.Choices) == 0:
		outcome.Failure = "its answer had no message"
	case answer.Choices[0].FinishReason == openai.FinishReasonLength:
		outcome.Failure = "its answer was cut off at max_tokens"
	case len(key) >= 8 && strings.Contains(answer.Choices[0].Message.Content, key):
		outcome.Failure = "its answer repeated the API key"
	default:
		return withoutThinking(answer.Choices[0].Message.Content), outcome
	}
	return "", outcome
}

// withoutThinking drops what reasoning models put before their answer.
func withoutThinking(text string) string {
	if _, answer, thought := strings.Cut(text, "</think>"); thought {
		text = answer
	}
	return strings.TrimSpace(text)
}

// exchange is the library's HTTP client for one request. It bounds the answer,
// and drops a refusal's words unread, since they may quote the key or the prompt.
type exchange struct {
	web        *http.Client
	sent       bool
	status     int
	retryAfter time.Duration
}

func (e *exchange) Do(req *http.Request) (*http.Response, error) {
	e.sent = true
	resp, err := e.web.Do(req)
	if err != nil {
		return nil, err
	}
	if e.status = resp.StatusCode; e.status/100 == 2 {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxAnswerBytes)
		return resp, nil
	}
	e.retryAfter = min(outbound.RetryAfter(resp.Header.Get("Retry-After"), time.Now()), contracts.MaxWait)
	return nil, errors.Join(errors.New("status "+strconv.Itoa(e.status)), resp.Body.Close())
}

// failure is free only where the server cannot have done the work. It names no
// address, since whoever asked may read it.
func (e *exchange) failure(err error, limit contracts.Duration) contracts.SettleLLMCall {
	out := contracts.SettleLLMCall{Free: true, RetryAfter: contracts.Duration(e.retryAfter)}
	network, _ := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, huge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case !e.sent:
		out.Failure = "it is not a chat model"
	case e.status >= http.StatusMultipleChoices:
		out.Free = e.status < http.StatusInternalServerError
		out.Failure = strings.TrimSpace(fmt.Sprintf("its server answered %d %s", e.status, http.StatusText(e.status))) + advice(e.status)
	case errors.Is(err, outbound.ErrPrivate):
		out.Failure = outbound.ErrPrivate.Error()
	case untrusted:
		out.Failure = "its server's certificate is not trusted"
	case network != nil && network.Op == "dial":
		out.Failure = "its server could not be reached: check the policy's url"
	case errors.Is(err, context.DeadlineExceeded):
		out.Free, out.Failure = false, fmt.Sprintf("it did not answer within %v", limit)
	case huge:
		out.Free, out.Failure = false, "its answer was larger than 1 MiB"
	default:
		out.Free, out.Failure = false, "its answer broke off, or was not a chat completion: check the policy's url"
	}
	return out
}

func advice(status int) string {
	switch {
	case status < http.StatusBadRequest:
		return ", and no redirect is followed: put the final URL in the policy"
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return ": check the policy's API key"
	case status == http.StatusBadRequest || status == http.StatusNotFound:
		return ": check the policy's model, and its url, which often ends in /v1"
	}
	return ""
}
