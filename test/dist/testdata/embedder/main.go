// Embedder runs a node, an agent and a caller in one program.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/moot/moot"
	"github.com/moot/moot/agents"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

func main() {
	ctx, stop := context.WithCancel(context.Background())
	node, err := moot.Start(ctx, moot.Config{DataDir: "data", HTTPAddr: "127.0.0.1:0", ClusterAddr: "127.0.0.1:0"})
	check(err)
	check(node.Ready(ctx))
	token, err := node.OwnerToken()
	check(err)
	c, err := client.Dial(client.Config{Addrs: []string{node.URL()}, Token: token})
	check(err)

	stopped := make(chan error)
	go func() { stopped <- agents.Run(ctx, c, agents.Config{Types: []string{"shout"}}, shout) }()
	_, err = c.TaskSubmit(ctx, contracts.SubmitTask{RequestID: "first", RequestType: "shout", RequestPayload: []byte(`"hello"`)})
	check(err)
	got, err := c.TaskGet(ctx, contracts.GetTask{RequestID: "first", Wait: contracts.Duration(time.Minute)})
	check(err)
	fmt.Printf("moot %s answers %s\n", moot.Version(), got.Task.Result.ResultPayload)

	stop()
	check(errors.Join(<-stopped, c.Close(), node.Close()))
}

func shout(_ context.Context, job *agents.Job) (agents.Result, error) {
	var text string
	err := job.Decode(&text)
	return agents.Result{Payload: strings.ToUpper(text)}, err
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
