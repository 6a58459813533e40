package moot

import (
	"log/slog"
	"time"
)

// DefaultHTTPAddr is where the API listens unless it is told otherwise.
const DefaultHTTPAddr = "127.0.0.1:7400"

// Config describes a node. The zero value is a durable swarm of one, on
// loopback. An address with port 0 gets a free port.
type Config struct {
	// DataDir holds the node's identity and data. The default is [DefaultDataDir].
	DataDir string
	// Name is the member's name, by default the host's. It is made unique if a
	// live member has it, and a new node replaces a dead member of that name.
	Name string

	// HTTPAddr is where the API listens. Callers off loopback need TLS.
	HTTPAddr string
	// TLSNames are further host names and IP addresses for the certificate that
	// the swarm's CA issues to the API.
	TLSNames []string
	// TLSCertFile and TLSKeyFile give the API a certificate of your own. It is
	// read again when the files change.
	TLSCertFile, TLSKeyFile string
	// HTTPPlain lets callers off loopback do without TLS, as behind a proxy.
	HTTPPlain bool

	// ClusterAddr is where other members connect, by TCP and UDP. The default is
	// this machine's entry in Peers, or port 7401 of the address that leads to
	// the other members, or 127.0.0.1:7401.
	ClusterAddr string
	// AdvertiseAddr is that port as the others reach it, if that differs.
	AdvertiseAddr string

	// Invite joins a swarm. On a node that has joined already it does nothing.
	Invite string
	// Peers are the cluster addresses of nodes that found a swarm together, each
	// with the same list and Secret. On a member, they say where to look for the others.
	Peers []string
	// Secret is the swarm's secret, from [NewSecret].
	Secret string
	// OwnerToken is a new swarm's first token, of 32 characters or more. By
	// default one is made.
	OwnerToken string

	// Replica keeps the node from ever voting.
	Replica bool
	// Labels and Capacity describe the machine to the swarm.
	Labels   map[string]string
	Capacity map[string]int
	// VotePolicy is the file of the rules by which this member votes on proposals.
	// Without one it votes yes. See [Node.ReloadVotePolicy].
	VotePolicy string

	// PublicURL is where people reach the swarm, for the sign-in links, ping URLs and
	// webhooks' links that this node gives. The default is [Node.URL].
	PublicURL string
	// AllowPrivateTargets lets this node call webhooks and models at loopback, private and
	// other addresses that are not on the public internet.
	AllowPrivateTargets bool
	// NoAgents runs no built-in agent on this node but the webhook sender. Their
	// tasks are left to the other nodes.
	NoAgents bool

	// DiskReserve is the free space, in bytes, below which the swarm stores nothing
	// new and only works off what it has. The default is a tenth of the disk, from
	// 32 MiB to 512 MiB.
	DiskReserve uint64

	// Pprof serves Go's profiles under /debug/pprof/.
	Pprof bool
	// LibraryMetrics adds Raft's and memberlist's own figures to /metrics. Those
	// libraries report to one sink in each process, which this takes over.
	LibraryMetrics bool
	// Tracing exports a span for each operation, if OpenTelemetry's standard OTEL_*
	// variables name a collector. Trace context is passed on without it too.
	Tracing bool
	// Logger is silent by default.
	Logger *slog.Logger
	// Clock is the wall clock, for tests. The default is time.Now.
	Clock func() time.Time
}
