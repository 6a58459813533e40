// Checksum is a small agent: it gives the SHA-256 of the text in each task of
// the type "checksum".
package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/client"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "checksum:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	cfg := client.Config{
		Addrs:  strings.Split(cmp.Or(os.Getenv("MOOT_ADDR"), "http://127.0.0.1:7400"), ","),
		Token:  os.Getenv("MOOT_TOKEN"),
		Domain: os.Getenv("MOOT_DOMAIN"),
	}
	if path := os.Getenv("MOOT_CA"); path != "" {
		var err error
		if cfg.CA, err = os.ReadFile(path); err != nil {
			return err
		}
	}
	c, err := client.Dial(cfg)
	if err != nil {
		return err
	}
	defer c.Close()

	return agents.Run(ctx, c, agents.Config{
		Types: []string{"checksum"}, Concurrency: 4, Grace: 10 * time.Second, Logger: slog.Default(),
	}, checksum)
}

func checksum(_ context.Context, job *agents.Job) (agents.Result, error) {
	var in struct {
		Text *string `json:"text"`
	}
	if err := job.Decode(&in); err != nil {
		return agents.Result{}, err
	}
	if in.Text == nil {
		return agents.Result{}, agents.Permanent(errors.New(`the payload has no text: send {"text": "..."}`))
	}
	sum := sha256.Sum256([]byte(*in.Text))
	return agents.Result{Payload: map[string]string{"sha256": fmt.Sprintf("%x", sum)}}, nil
}
