package agents_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/moot/moot"
	"github.com/moot/moot/agents"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

func ExampleRun() {
	addr, token, stopNode := startNode()
	defer stopNode()
	c, err := client.Dial(client.Config{Addrs: []string{addr}, Token: token})
	check(err)
	defer c.Close()

	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() {
		cfg := agents.Config{Types: []string{"shout"}, Concurrency: 4}
		stopped <- agents.Run(ctx, c, cfg, func(_ context.Context, job *agents.Job) (agents.Result, error) {
			var text string
			if err := job.Decode(&text); err != nil {
				return agents.Result{}, err
			}
			return agents.Result{Payload: strings.ToUpper(text)}, nil
		})
	}()

	submitted, err := c.TaskSubmit(ctx, contracts.SubmitTask{RequestType: "shout", RequestPayload: json.RawMessage(`"hello"`)})
	check(err)
	got, err := c.TaskGet(ctx, contracts.GetTask{RequestID: submitted.Task.Request.RequestID, Wait: contracts.Duration(time.Minute)})
	check(err)
	fmt.Printf("%s %s\n", got.Task.Result.ResultStatus, got.Task.Result.ResultPayload)

	stop()
	check(<-stopped)
	// Output: ok "HELLO"
}

// startNode runs a swarm of one in a temporary folder.
func startNode() (addr, token string, stop func()) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	dir, err := os.MkdirTemp("", "moot")
	check(err)
	node, err := moot.Start(ctx, moot.Config{DataDir: dir, HTTPAddr: "127.0.0.1:0", ClusterAddr: "127.0.0.1:0"})
	check(err)
	check(node.Ready(ctx))
	token, err = node.OwnerToken()
	check(err)
	return node.URL(), token, func() { check(errors.Join(node.Close(), os.RemoveAll(dir))) }
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
