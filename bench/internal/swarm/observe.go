package swarm

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// Get asks a node for a page that needs no token.
func (s *Swarm) Get(ctx context.Context, node int, path string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.urls[node]+path, nil)
	if err != nil {
		return nil, err
	}
	return exchange(&http.Transport{DisableKeepAlives: true}, req)
}

func exchange(via *http.Transport, req *http.Request) ([]byte, error) {
	resp, err := via.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %.300s", req.URL, resp.Status, body)
	}
	return body, err
}

func (s *Swarm) ready(ctx context.Context) error {
	for i := range s.nodes {
		if _, err := s.Get(ctx, i, "/readyz"); err != nil {
			return err
		}
	}
	return nil
}

// Metric gives the lowest and the highest value of a series among the nodes.
func (s *Swarm) Metric(ctx context.Context, series string) (low, high float64, err error) {
	for i := range s.nodes {
		page, err := s.Get(ctx, i, "/metrics")
		if err != nil {
			return 0, 0, err
		}
		_, rest, _ := strings.Cut(string(page), "\n"+series+" ")
		text, _, _ := strings.Cut(rest, "\n")
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return 0, 0, fmt.Errorf("read the metric %s: %w", series, err)
		}
		if i == 0 {
			low, high = value, value
		}
		low, high = min(low, value), max(high, value)
	}
	return low, high, nil
}

// AwaitApplied waits until every node has applied what any has by now.
func (s *Swarm) AwaitApplied(ctx context.Context) error {
	_, index, err := s.Metric(ctx, "moot_applied_index")
	if err != nil {
		return err
	}
	return s.awaitIndex(ctx, index)
}

func (s *Swarm) awaitIndex(ctx context.Context, index float64) error {
	return s.nodes.Await(ctx, "all nodes to catch up", func(ctx context.Context) error {
		low, _, err := s.Metric(ctx, "moot_applied_index")
		if err == nil && low < index {
			err = fmt.Errorf("one is at %.0f of %.0f", low, index)
		}
		return err
	})
}

// Restart ends all nodes and starts them again. It gives the time from that
// start until each is ready and has applied all that was applied before.
func (s *Swarm) Restart(ctx context.Context, graceful bool) (time.Duration, error) {
	_, index, err := s.Metric(ctx, "moot_applied_index")
	if err != nil {
		return 0, err
	}
	if graceful {
		var stopping errgroup.Group
		for _, node := range s.nodes {
			stopping.Go(func() error { return node.Stop(ctx) })
		}
		if err := stopping.Wait(); err != nil {
			return 0, err
		}
	}
	s.nodes.Kill()
	began := time.Now()
	for _, node := range s.nodes {
		if err := node.Start(); err != nil {
			return 0, err
		}
	}
	if err := s.nodes.Await(ctx, "the restarted nodes", s.ready); err != nil {
		return 0, err
	}
	err = s.awaitIndex(ctx, index)
	return time.Since(began), err
}
