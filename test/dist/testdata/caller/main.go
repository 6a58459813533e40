// Caller submits a task, and imports nothing of moot but its client.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/moot/moot/client"
)

func main() {
	c, err := client.Dial(client.Config{Addrs: []string{os.Getenv("MOOT_ADDR")}, Token: os.Getenv("MOOT_TOKEN")})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	output, err := c.Call(context.Background(), "task.submit", []byte(`{"request_type": "review"}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", output)
}
