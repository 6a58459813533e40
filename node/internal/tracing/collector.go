package tracing

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"time"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

const (
	firstPause = 250 * time.Millisecond
	tries      = 5
)

// collector sends spans by OTLP over HTTP, one batch at a time. The SDK's own
// client for that would link all of gRPC, and report to a global handler.
type collector struct {
	*settings
	log     *slog.Logger
	client  *http.Client
	open    context.Context
	giveUp  context.CancelFunc
	failing bool
}

func newCollector(to *settings, log *slog.Logger) *collector {
	c := &collector{settings: to, log: log, client: &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: to.tls, IdleConnTimeout: time.Minute},
		// The headers are for this collector alone.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	c.open, c.giveUp = context.WithCancel(context.Background())
	return c
}

func (*collector) Start(context.Context) error { return nil }

func (c *collector) Stop(context.Context) error {
	c.giveUp()
	c.client.CloseIdleConnections()
	return nil
}

// UploadTraces never fails: it logs when trouble starts, and when it ends.
func (c *collector) UploadTraces(ctx context.Context, spans []*tracepb.ResourceSpans) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(c.open, stop)()
	if c.timeout > 0 {
		defer time.AfterFunc(c.timeout, stop).Stop()
	}
	err := c.deliver(ctx, spans)
	switch {
	case err != nil && !c.failing:
		c.log.Warn("spans are dropped until the collector takes them", "collector", c.endpoint.Host, "reason", err)
	case err == nil && c.failing:
		c.log.Info("the collector takes spans again", "collector", c.endpoint.Host)
	}
	c.failing = err != nil
	return nil
}

func (c *collector) deliver(ctx context.Context, spans []*tracepb.ResourceSpans) error {
	// OTLP defines this message to have the bytes of an export request.
	body, err := proto.Marshal(&tracepb.TracesData{ResourceSpans: spans})
	if err != nil {
		return err
	}
	if c.gzip {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(body) // to memory
		_ = w.Close()
		body = packed.Bytes()
	}
	for try := 0; ; try++ {
		pause, err := c.post(ctx, body, firstPause<<try)
		if pause == 0 || try == tries-1 {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return err
		}
	}
}

// post gives the pause before another try, or zero if there is to be none.
func (c *collector) post(ctx context.Context, body []byte, pause time.Duration) (time.Duration, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	req.Header = c.header.Clone()
	req.Header.Set("Content-Type", "application/x-protobuf")
	if c.gzip {
		req.Header.Set("Content-Encoding", "gzip")
	}
	resp, err := c.client.Do(req)
	if err != nil {
		if ctx.Err() != nil {
			return 0, errors.New("it gave no answer in time")
		}
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err // without the URL, which may hold a key
		}
		return pause, err
	}
	defer resp.Body.Close()
	_, _ = io.CopyN(io.Discard, resp.Body, 64<<10) // so that the connection serves again
	if resp.StatusCode/100 == 2 {
		return 0, nil
	}
	err = fmt.Errorf("it answers with HTTP status %d", resp.StatusCode)
	switch resp.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		seconds, _ := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 16) // zero if there is none
		return max(pause, time.Duration(seconds)*time.Second), err
	}
	return 0, err
}
