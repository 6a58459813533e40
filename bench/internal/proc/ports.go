package proc

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
)

// FreeAddrs picks loopback addresses below the ports that the system hands out,
// so that they are still free when a server restarts.
func FreeAddrs(count int) ([]string, error) {
	var addrs []string
	for range 1000 {
		addr := fmt.Sprint("127.0.0.1:", 10000+rand.IntN(22000))
		if listener, err := net.Listen("tcp", addr); err == nil && listener.Close() == nil && !slices.Contains(addrs, addr) {
			addrs = append(addrs, addr)
		}
		if len(addrs) == count {
			return addrs, nil
		}
	}
	return nil, errors.New("too few free ports on 127.0.0.1 between 10000 and 32000")
}
