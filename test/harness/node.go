package harness

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Node is a data folder, two addresses, and the process that last ran on them.
type Node struct {
	*Process
	Name, Dir, HTTP, Cluster string
	swarm                    *Swarm
}

// NewNode adds a node that has not been started.
func (s *Swarm) NewNode() *Node {
	n := &Node{Name: fmt.Sprint("n", len(s.Nodes)+1), Dir: filepath.Join(s.t.TempDir(), "data"), swarm: s}
	n.Move()
	s.Nodes = append(s.Nodes, n)
	return n
}

// Move gives the node new addresses, for its next start.
func (n *Node) Move() { n.HTTP, n.Cluster = FreeAddr(), FreeAddr() }

var taken sync.Map

// FreeAddr picks a port below those that the system hands out, so that it is
// still free when a node restarts.
func FreeAddr() string {
	for {
		addr := fmt.Sprint("127.0.0.1:", 10000+rand.IntN(22000))
		if _, again := taken.LoadOrStore(addr, true); again {
			continue
		}
		if listener, err := net.Listen("tcp", addr); err == nil && listener.Close() == nil {
			return addr
		}
	}
}

// Launch runs a command, such as node or join, with the node's folder, name and addresses.
func (n *Node) Launch(args ...string) *Process {
	n.swarm.t.Helper()
	n.Process = run(n.swarm.t, n.swarm.Binary, nil, append(args, "--data", n.Dir, "--name", n.Name, "--http", n.HTTP, "--cluster", n.Cluster)...)
	return n.Process
}

// Start runs moot node, and waits until it is ready.
func (n *Node) Start(flags ...string) {
	n.swarm.t.Helper()
	n.Launch(append([]string{"node"}, flags...)...)
	n.AwaitReady()
}

// URL is the address of the API.
func (n *Node) URL() string { return "http://" + n.HTTP }

// OwnerToken reads a founder's token.
func (n *Node) OwnerToken() string {
	return strings.TrimSpace(string(Must(os.ReadFile(filepath.Join(n.Dir, "owner.token")))(n.swarm.t)))
}

// Ready asks /readyz.
func (n *Node) Ready() error {
	status, body := n.Get("/readyz")
	if status != http.StatusOK {
		return fmt.Errorf("%s: %d %s", n.Name, status, body)
	}
	return nil
}

// AwaitReady waits until Ready.
func (n *Node) AwaitReady() {
	n.swarm.t.Helper()
	Eventually(n.swarm.t, "readiness", func() error {
		if !n.Running() {
			n.swarm.t.Fatalf("%s has ended", n.Name)
		}
		return n.Ready()
	})
}

// Metric reads one series. It is NaN if the node does not answer or lacks it.
func (n *Node) Metric(series string) float64 {
	_, body := n.Get("/metrics")
	return MetricIn(body, series)
}

// MetricIn finds one series in a page of metrics. It is NaN if the page lacks it.
func MetricIn(body, series string) float64 {
	_, rest, _ := strings.Cut(body, "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

// AwaitMetric waits until a series has a value.
func (n *Node) AwaitMetric(series string, want float64) {
	n.swarm.t.Helper()
	Eventually(n.swarm.t, series, func() error {
		if got := n.Metric(series); got != want {
			return fmt.Errorf("it is %v on %s, not %v", got, n.Name, want)
		}
		return nil
	})
}

// Get asks for a path without a token. The status is 0 if there was no answer.
func (n *Node) Get(path string) (status int, body string) {
	return answer((&http.Client{Timeout: 3 * time.Second}).Get(n.URL() + path))
}

// GetAs is Get with an Authorization header.
func (n *Node) GetAs(path, authorization string) (status int, body string) {
	req, err := http.NewRequestWithContext(n.swarm.t.Context(), http.MethodGet, n.URL()+path, nil)
	if err != nil {
		return 0, err.Error()
	}
	req.Header.Set("Authorization", authorization)
	return answer((&http.Client{Timeout: Patience}).Do(req))
}

// Post makes one plain request as the owner, as curl would. Headers come as name, value.
func (n *Node) Post(path, input string, headers ...string) (status int, body string) {
	req, err := http.NewRequestWithContext(n.swarm.t.Context(), http.MethodPost, n.URL()+path, strings.NewReader(input))
	if err != nil {
		return 0, err.Error()
	}
	req.Header.Set("Authorization", "Bearer "+n.swarm.Token)
	for i := 0; i+1 < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Close = true
	return answer((&http.Client{Timeout: Patience}).Do(req))
}

func answer(resp *http.Response, err error) (int, string) {
	if err != nil {
		return 0, err.Error()
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return 0, err.Error()
	}
	return resp.StatusCode, string(body)
}
