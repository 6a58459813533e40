package contracts

// MetricsRead is also what a token must allow at /discovery, and at /metrics for
// the domains to be named.
var MetricsRead = declare[Empty, Metrics]("metrics.read", read|swarmWide|byNode, MayManageSwarm,
	"Give the metrics of the node that is called, by domain, also without a quorum.")

// Metrics is the output of metrics.read.
type Metrics struct {
	Text string `json:"text" help:"The metrics, in Prometheus's text format."`
}
