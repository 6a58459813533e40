// Clocknode is a node whose wall clock a test can set. It restarts on a member's
// data folder, and adds to the time the duration that it finds in a file.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/moot/moot"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	var offset atomic.Int64
	cfg := moot.Config{
		Logger: slog.New(slog.NewTextHandler(os.Stderr, nil)),
		Clock:  func() time.Time { return time.Now().Round(0).Add(time.Duration(offset.Load())) },
	}
	flag.StringVar(&cfg.DataDir, "data", "", "the data folder")
	flag.StringVar(&cfg.Name, "name", "", "the member's name")
	flag.StringVar(&cfg.HTTPAddr, "http", "", "the address of the API")
	flag.StringVar(&cfg.ClusterAddr, "cluster", "", "the address of the cluster port")
	flag.BoolVar(&cfg.HTTPPlain, "http-plain", false, "serve without TLS")
	flag.Func("capacity", "the member's resource, as K=N", func(text string) error {
		name, amount, _ := strings.Cut(text, "=")
		units, err := strconv.Atoi(amount)
		cfg.Capacity = map[string]int{name: units}
		return err
	})
	file := flag.String("offset-file", "", "a file that holds a duration, such as -5m")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	node, err := moot.Start(ctx, cfg)
	if err != nil {
		return err
	}
	for {
		// A file that is missing or half written changes nothing.
		text, _ := os.ReadFile(*file)
		if d, err := time.ParseDuration(string(text)); err == nil && offset.Swap(int64(d)) != int64(d) {
			cfg.Logger.Info("the clock jumps", "offset", d)
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return node.Close()
		case <-node.Done():
			return errors.Join(node.Err(), node.Close())
		}
	}
}
