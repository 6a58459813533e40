package moot

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"sync"

	"github.com/moot/moot/agents/builtin"
	"github.com/moot/moot/node"
)

func checkPublicURL(text string) error {
	if text == "" {
		return nil
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil ||
		strings.ContainsAny(text, "?#<>| ") || len(text) > 1000 {
		return errors.New("--public-url will not do: give a URL with no user, query or space, such as https://moot.example.com")
	}
	return nil
}

// startAgents runs the built-in agents from when the member can serve.
func startAgents(member *node.Node, cfg Config, tables *builtin.Tables, logger *slog.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if member.AwaitReady(ctx) != nil {
			return
		}
		builtin.Run(ctx, builtin.Config{
			StartSpan: member.StartSpan, Tables: tables,
			As: member.AsBuiltin, WebhookSecret: member.WebhookSecret, Member: member.Name(), Release: Version(), Logger: logger,
			PublicURL: cmp.Or(strings.TrimRight(cfg.PublicURL, "/"), member.URL()), AllowPrivateTargets: cfg.AllowPrivateTargets,
			WebhooksOnly: cfg.NoAgents, UnsealAPIKey: member.UnsealAPIKey,
		})
	})
	return func() {
		cancel()
		running.Wait()
	}
}
