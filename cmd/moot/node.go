package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/moot/moot"
	"github.com/moot/moot/cmd/moot/internal/settings"
)

type nodeFlags struct {
	moot.Config
	secretFile, ownerTokenFile string
	reserveMiB                 uint32
	labels, capacity           settings.List
	agents                     settings.Choice
	log                        logFlags
}

func (n *nodeFlags) define(flags *pflag.FlagSet) {
	flags.StringVar(&n.DataDir, "data", "", "the data `folder` (moot in the user's state folder)")
	flags.StringVar(&n.Name, "name", "", "the member's `name` (the host's)")
	flags.StringVar(&n.HTTPAddr, "http", moot.DefaultHTTPAddr, "the `address` of the API; callers off loopback need TLS")
	flags.StringVar(&n.ClusterAddr, "cluster", "", "the `address` for other members, TCP and UDP (port 7401 of loopback, or of the way to the others)")
	flags.StringVar(&n.AdvertiseAddr, "advertise", "", "the cluster `address` as the others reach it, if that differs")
	flags.StringVar(&n.Invite, "invite", "", "join with this `invite`; other users can see a flag, and not MOOT_INVITE")
	flags.Var((*settings.List)(&n.Peers), "peers", "the cluster `addresses` of the nodes that found a swarm together; on a member, where to look for the others")
	flags.StringVar(&n.secretFile, "secret-file", "", "with --peers: the `file` with the secret from \"moot keygen\"")
	flags.StringVar(&n.ownerTokenFile, "owner-token-file", "", "the `file` with a new swarm's first token, of 32 characters or more")
	flags.BoolVar(&n.Replica, "replica", false, "never vote")
	flags.Var(&n.labels, "label", "a label of this member, as `K=V`; may be repeated")
	flags.Var(&n.capacity, "capacity", "a resource of this member, as `K=N`; may be repeated")
	flags.StringVar(&n.VotePolicy, "vote-policy", "", "the `file` with the rules by which this member votes on proposals (yes to all); SIGHUP reloads it")
	flags.Var((*settings.List)(&n.TLSNames), "tls-name", "more `names` for the API's certificate")
	flags.StringVar(&n.TLSCertFile, "tls-cert", "", "the `file` with a certificate of your own for the API")
	flags.StringVar(&n.TLSKeyFile, "tls-key", "", "the `file` with that certificate's key")
	flags.BoolVar(&n.HTTPPlain, "http-plain", false, "let callers off loopback do without TLS, as behind a proxy")
	flags.Uint32Var(&n.reserveMiB, "disk-reserve", 0, "the free `MiB` below which nothing new is stored (a tenth of the disk, from 32 to 512)")
	flags.StringVar(&n.PublicURL, "public-url", "", "the `URL` at which people reach the swarm, for sign-in links, ping URLs and links in webhooks (the node's own)")
	flags.BoolVar(&n.AllowPrivateTargets, "allow-private-targets", false, "let webhooks and model calls reach loopback and private addresses")
	n.agents = settings.Choice{Of: []string{"none"}}
	flags.Var(&n.agents, "agents", "run no built-in agents but the webhook sender")
	flags.BoolVar(&n.Pprof, "pprof", false, "serve Go's profiles under /debug/pprof/")
	n.log.define(flags)
}

func (n *nodeFlags) config() (cfg moot.Config, err error) {
	cfg = n.Config
	cfg.LibraryMetrics, cfg.Tracing, cfg.DiskReserve = true, true, uint64(n.reserveMiB)<<20
	cfg.NoAgents = n.agents.String() == "none"
	cfg.Labels, cfg.Capacity = map[string]string{}, map[string]int{}
	for _, label := range n.labels {
		key, value, ok := strings.Cut(label, "=")
		if !ok || key == "" {
			return cfg, invalid("--label is %q: write it as K=V, such as zone=eu", label)
		}
		cfg.Labels[key] = value
	}
	for _, resource := range n.capacity {
		key, value, _ := strings.Cut(resource, "=")
		if cfg.Capacity[key], err = strconv.Atoi(value); err != nil || key == "" || cfg.Capacity[key] < 0 {
			return cfg, invalid("--capacity is %q: write it as K=N, such as gpu=2", resource)
		}
	}
	if n.secretFile != "" {
		if cfg.Secret, err = settings.ReadSecret(n.secretFile); err != nil {
			return cfg, invalid(`--secret-file: %w: make the file with "moot keygen"`, err)
		}
	}
	if n.ownerTokenFile != "" {
		if cfg.OwnerToken, err = settings.ReadSecret(n.ownerTokenFile); err != nil {
			return cfg, invalid("--owner-token-file: %w", err)
		}
	}
	return cfg, nil
}

func (a *app) node() *cobra.Command {
	var flags nodeFlags
	cmd := command("node", "Run a node; with no flag, a durable swarm of one", `
moot node
moot node --http :7400 --cluster 10.0.0.1:7401
moot node --peers 10.0.0.1:7401,10.0.0.2:7401,10.0.0.3:7401 --secret-file swarm.secret`)
	cmd.Long = cmd.Short + `.

The first start creates the domain "default" and the person "owner", whose token goes into owner.token in the
data folder. SIGINT or SIGTERM stops the node gracefully, and it stays a member. A second signal stops it at once.
SIGHUP reloads its vote policy. Under systemd it reports readiness and its status.`
	addSettings(cmd, flags.define)
	cmd.RunE = func(*cobra.Command, []string) error { return a.runNode(&flags) }
	return cmd
}

func (a *app) join() *cobra.Command {
	var flags nodeFlags
	cmd := command("join INVITE", "Run a node that first joins a swarm; harmless to repeat", `
moot join INVITE
moot join INVITE --data /tmp/second --http 127.0.0.1:7410 --cluster 127.0.0.1:7411`)
	cmd.Long = cmd.Short + ".\n\nINVITE comes from \"moot invite\" on a member. Later starts need none: \"moot node\" is enough."
	cmd.Args = arguments(0, 1)
	addSettings(cmd, flags.define)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			flags.Invite = args[0]
		}
		if strings.TrimSpace(flags.Invite) == "" {
			return invalid(`the invite is missing: run "moot invite" on a member, and paste the line that it prints`)
		}
		// The machine's settings may be those with which the swarm was founded.
		for name, file := range map[string]*string{"secret-file": &flags.secretFile, "owner-token-file": &flags.ownerTokenFile} {
			if !cmd.Flag(name).Changed {
				*file = ""
			}
		}
		return a.runNode(&flags)
	}
	return cmd
}
