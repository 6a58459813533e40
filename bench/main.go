// Bench measures the hand-off of tasks in moot, etcd and NATS JetStream, side by
// side on one machine. README.md gives the method. The package makes no
// compatibility promise.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/moot/moot/bench/internal/report"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	r, jsonFile, err := parse(args, os.Stderr)
	if err != nil {
		return err
	}
	for _, dir := range []string{r.Dir, r.Profile} {
		if dir != "" {
			if err := os.MkdirAll(dir, 0o755); err != nil {
				return err
			}
		}
	}
	if r.Dir, err = os.MkdirTemp(r.Dir, "run-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.Dir)
	result := &report.Report{Began: time.Now(), Args: args}
	if result.Machine, err = report.Examine(r.Dir); err != nil {
		return err
	}
	r.Report = result
	err = r.Do(ctx)
	if len(result.Rows)+len(result.Failures) == 0 {
		return err
	}
	result.Seconds = time.Since(result.Began).Seconds()
	result.Judge()
	if len(result.Failures) > 0 {
		err = errors.Join(err, fmt.Errorf("rounds that failed: %d", len(result.Failures)))
	}
	return errors.Join(err, result.Print(os.Stdout), save(result, jsonFile))
}

func save(result *report.Report, file string) error {
	if file == "" {
		return nil
	}
	data, err := json.MarshalIndent(result, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(file, append(data, '\n'), 0o644)
}
