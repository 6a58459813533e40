package cases

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// profiles records moot's leader, a follower and this process over one window.
// Without -profile it is nil, and does nothing.
type profiles struct {
	trial     *trial
	ctx       context.Context
	cancel    func()
	span      time.Duration
	nodes     map[string]int
	recording errgroup.Group
	own       bytes.Buffer
}

func (t *trial) newProfiles(ctx context.Context, leader int, span time.Duration) *profiles {
	if t.run.Profile == "" || t.swarm == nil {
		return nil
	}
	p := &profiles{trial: t, span: min(span, 5*time.Minute), nodes: map[string]int{"leader": leader, "follower": (leader + 1) % 3}}
	p.ctx, p.cancel = context.WithCancel(ctx)
	return p
}

func (p *profiles) start() {
	if p == nil {
		return
	}
	for who := range p.nodes {
		p.recording.Go(func() error { return p.fetch(who, "cpu", fmt.Sprint("profile?seconds=", p.span.Seconds())) })
	}
	p.recording.Go(func() error { return pprof.StartCPUProfile(&p.own) })
}

func (p *profiles) fetch(who, kind, page string) error {
	data, err := p.trial.swarm.Get(p.ctx, p.nodes[who], "/debug/pprof/"+page)
	if err != nil {
		return fmt.Errorf("profile the %s: %w", who, err)
	}
	return p.write(who, kind, data)
}

// write leaves the last round's profile.
func (p *profiles) write(who, kind string, data []byte) error {
	t := p.trial
	name := strings.NewReplacer(" ", "-", "/", "-", ",", "").Replace(fmt.Sprintf("%s-%s-%s.%s.prof", t.of.Name, t.name, who, kind))
	return os.WriteFile(filepath.Join(t.run.Profile, name), data, 0o644)
}

func (p *profiles) save() error {
	if p == nil {
		return nil
	}
	err := p.recording.Wait()
	pprof.StopCPUProfile()
	for who := range p.nodes {
		err = errors.Join(err, p.fetch(who, "allocs", "allocs?gc=1"))
	}
	runtime.GC()
	var allocs bytes.Buffer
	err = errors.Join(err, pprof.Lookup("allocs").WriteTo(&allocs, 0))
	return errors.Join(err, p.write("client", "cpu", p.own.Bytes()), p.write("client", "allocs", allocs.Bytes()))
}

func (p *profiles) stop() {
	if p != nil {
		p.cancel()
		_ = p.recording.Wait() // save reports it
		pprof.StopCPUProfile()
	}
}
