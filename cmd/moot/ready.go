package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/moot/moot"
	"github.com/moot/moot/cmd/moot/internal/settings"
	"github.com/moot/moot/contracts"
)

const (
	readyLimit = 3 * time.Second
	readyRetry = 200 * time.Millisecond
)

func (a *app) ready() *cobra.Command {
	var addr string
	var wait settings.Duration
	cmd := command("ready", "Succeed if a node can serve a write; it needs no token", `
moot ready
moot ready --http moot2:7400 --wait 2m`)
	cmd.Long = cmd.Short + ".\n\nIt asks /readyz, and is meant for health checks and scripts. If the node is not ready, it says why and gives 69."
	addSettings(cmd, func(flags *pflag.FlagSet) {
		flags.StringVar(&addr, "http", moot.DefaultHTTPAddr, "the `address` of the node's API, as \"moot node\" takes it")
	})
	cmd.Flags().Var(&wait, "wait", "keep asking for this long")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		host, port, err := net.SplitHostPort(addr)
		if host == "" || net.ParseIP(host).IsUnspecified() {
			host = "127.0.0.1"
		}
		target := net.JoinHostPort(host, port)
		if parsed, unfit := url.Parse("http://" + target); err != nil || unfit != nil || port == "" || parsed.Host != target {
			return invalid("--http is %q: write it as HOST:PORT, such as %s", addr, moot.DefaultHTTPAddr)
		}
		for began := time.Now(); ; time.Sleep(readyRetry) {
			if err = askReady(cmd.Context(), target); err == nil {
				a.screen.Line("The node at %s is ready.", target)
				return nil
			}
			if time.Since(began) >= time.Duration(wait) {
				return exitError{exitUnavailable, fmt.Errorf("the node at %s is not ready: %w", target, err)}
			}
		}
	}
	return cmd
}

// askReady does without TLS, as every node allows for this path. A bare
// transport heeds neither a proxy nor a redirect, which would answer for another.
func askReady(ctx context.Context, target string) error {
	ctx, stop := context.WithTimeout(ctx, readyLimit)
	defer stop()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+target+"/readyz", nil)
	if err != nil {
		return err
	}
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		return fmt.Errorf("it does not answer (%w): start it, or give --http its address", err)
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusOK {
		return nil
	}
	var problem contracts.Error
	_ = json.NewDecoder(io.LimitReader(resp.Body, 64<<10)).Decode(&problem) // what is no node has only its status
	return errors.New(cmp.Or(problem.Detail, "it answers "+resp.Status+", unlike a node: check --http"))
}
