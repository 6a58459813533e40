package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/moot/moot"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

func Example() {
	addr, token, stop := startNode()
	defer stop()
	ctx := context.Background()

	c, err := client.Dial(client.Config{Addrs: []string{addr}, Token: token})
	check(err)
	defer c.Close()

	_, err = c.TaskSubmit(ctx, contracts.SubmitTask{RequestType: "review", RequestPayload: json.RawMessage(`{"pr":7}`)})
	check(err)
	claimed, err := c.TaskClaim(ctx, contracts.ClaimTasks{Types: []string{"review"}, Wait: contracts.Duration(time.Minute)})
	check(err)
	task := claimed.Tasks[0]
	completed, err := c.TaskComplete(ctx, contracts.CompleteTask{Fence: task.Fence, ResultPayload: json.RawMessage(`"looks good"`)})
	check(err)
	fmt.Printf("%s is %s: %s\n", task.Request.RequestPayload, completed.Task.State, completed.Task.Result.ResultPayload)
	// Output: {"pr":7} is done: "looks good"
}

func ExampleClient_Lock() {
	addr, token, stop := startNode()
	defer stop()
	ctx := context.Background()
	c, err := client.Dial(client.Config{Addrs: []string{addr}, Token: token})
	check(err)
	defer c.Close()

	hold, err := c.Lock(ctx, contracts.AcquireLock{Name: "deploy", Wait: contracts.Duration(time.Minute)})
	check(err)
	guarded := c.Under(hold.Fence())
	release := contracts.PutState{Key: "release", Value: json.RawMessage(`"1.2"`)}
	_, err = guarded.StatePut(hold.Context(), release)
	fmt.Println("with the lock:", err)

	check(hold.Release(ctx))
	_, err = guarded.StatePut(ctx, release)
	fmt.Println("refused without it:", errors.Is(err, contracts.ErrStaleFence))
	// Output:
	// with the lock: <nil>
	// refused without it: true
}

func ExampleAll() {
	addr, token, stop := startNode()
	defer stop()
	ctx := context.Background()
	c, err := client.Dial(client.Config{Addrs: []string{addr}, Token: token})
	check(err)
	defer c.Close()

	for _, key := range []string{"c", "a", "b"} {
		_, err := c.StatePut(ctx, contracts.PutState{Key: key, Value: json.RawMessage(`true`)})
		check(err)
	}
	for item, err := range client.All(ctx, c, contracts.StateList, contracts.ListState{Limit: 2}) {
		check(err)
		fmt.Println(item.Key)
	}
	// Output:
	// a
	// b
	// c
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
