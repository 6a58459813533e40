package api

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strconv"
	"strings"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// serveProfile serves what "go tool pprof" and "go tool trace" ask for. It does
// without net/http/pprof, whose import would open the profiles on the default
// mux of each program that embeds a node, and which shows the command line,
// where an invite may stand.
func (d *door) serveProfile(w http.ResponseWriter, r *http.Request, name string) error {
	if !d.Pprof {
		return contracts.ErrNotFound.Errorf("profiles are off: start the node with --pprof")
	}
	if r.Method != http.MethodGet {
		return wrongMethod(w, "GET", "use GET")
	}
	if err := d.mayProfile(r); err != nil {
		return err
	}
	names := []string{"profile", "trace"}
	for _, profile := range pprof.Profiles() {
		names = append(names, profile.Name())
	}
	query, out := r.URL.Query(), d.paced(w)
	switch name {
	case "":
		d.send(w, http.StatusOK, textType, []byte(strings.Join(names, "\n")))
		return nil
	case "profile":
		return record(r, cmp.Or(query.Get("seconds"), "30"), func() error { return pprof.StartCPUProfile(out) }, pprof.StopCPUProfile)
	case "trace":
		return record(r, cmp.Or(query.Get("seconds"), "1"), func() error { return trace.Start(out) }, trace.Stop)
	}
	profile := pprof.Lookup(name)
	if profile == nil {
		return contracts.ErrNotFound.Errorf("there is no profile %.200q: the nearest is %q", name, contracts.Nearest(name, names))
	}
	if query.Has("gc") {
		runtime.GC()
	}
	debug, _ := strconv.Atoi(query.Get("debug"))
	_ = profile.WriteTo(out, debug) // it fails only if the caller has gone
	return nil
}

func record(r *http.Request, seconds string, start func() error, stop func()) error {
	span, err := contracts.ParseDuration(seconds)
	if err != nil || span == 0 || time.Duration(span) > contracts.MaxWait {
		return contracts.ErrInvalid.Errorf("seconds is %.40q: give a number above 0, up to 300", seconds)
	}
	if err := start(); err != nil {
		return contracts.ErrConflict.Errorf("%v: wait for that recording to end", err)
	}
	defer stop()
	timer := time.NewTimer(time.Duration(span))
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-r.Context().Done():
	}
	return nil
}

func (d *door) mayProfile(r *http.Request) error {
	if fromThisMachine(r) {
		return nil
	}
	token, err := bearer(r)
	if err != nil {
		return err
	}
	// Stale, since profiles are wanted most when the swarm is in trouble.
	who, err := client.New(d.As(token), "").AccountWhoami(r.Context(), contracts.Whoami{Stale: true})
	if err != nil {
		return fmt.Errorf("check the token: %w", interrupted(err, false))
	}
	if !who.Account.ServerAdmin {
		return contracts.ErrDenied.Errorf("profiles are for server admins: use such a token, or ask from the node's own machine")
	}
	return nil
}

// fromThisMachine does not count what a local proxy passes on, nor a web page
// whose name was pointed at loopback.
func fromThisMachine(r *http.Request) bool {
	for _, relayed := range [...]string{"Forwarded", "X-Forwarded-For", "X-Real-Ip"} {
		if r.Header[relayed] != nil {
			return false
		}
	}
	return isLoopback(r.RemoteAddr) && isLoopback(r.Host)
}

func isLoopback(addr string) bool {
	if host, _, err := net.SplitHostPort(addr); err == nil {
		addr = host
	}
	ip, err := netip.ParseAddr(addr)
	return err == nil && ip.IsLoopback() || addr == "localhost"
}
