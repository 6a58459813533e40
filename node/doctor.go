package node

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node/internal/checkup"
)

// patient is a member under examination.
type patient struct {
	checkup.Member
	via string // the id of the member that hands it the steps: its own, if it can be reached
}

// diagnose needs no quorum, and writes nothing to the log.
func (m *member) diagnose(ctx context.Context, _ *contracts.Empty) (*contracts.Diagnosis, error) {
	n := m.node
	evidence := checkup.Swarm{MaxSkew: maxClockSkew}
	patients := m.patients()
	var gossiping map[string]bool
	var looking sync.WaitGroup
	looking.Go(func() { gossiping = m.answering(ctx) })
	looking.Go(func() {
		limited, stop := context.WithTimeout(ctx, dialTimeout)
		defer stop()
		if m.door.Ping(limited) != nil {
			evidence.NoWrites = "it reaches no leader that a majority follows"
		}
	})
	m.examineAll(ctx, patients)
	looking.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if addr := n.outdated.Load(); addr != nil {
		evidence.Outdated = otherIncarnation(*addr)
	}
	leader := m.router.Leader()
	for _, p := range patients {
		if p.ID == leader {
			evidence.Leader = p.Name
		}
		p.Gossips = gossiping[p.ID]
		evidence.Members = append(evidence.Members, p.Member)
	}
	for _, d := range m.compare() {
		evidence.Disputes = append(evidence.Disputes, d.problem(n.Name()).Error())
	}
	diagnosis := checkup.Judge(evidence)
	diagnosis.Node, diagnosis.Time = n.Name(), n.cfg.Clock().UTC()
	return &diagnosis, nil
}

func (m *member) patients() (patients []*patient) {
	voters := m.voters()
	for _, listed := range m.everyone(m.heardByID()) {
		patients = append(patients, &patient{
			Member: checkup.Member{ID: listed.ID, Name: listed.Name, Addr: m.addressOf(listed.ID), Voter: voters[listed.ID]}, via: listed.ID,
		})
	}
	slices.SortFunc(patients, func(a, b *patient) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return patients
}

func (m *member) examineAll(ctx context.Context, patients []*patient) {
	e := examination{Run: rand.Text()}
	for _, p := range patients {
		e.Members = append(e.Members, p.ID)
	}
	m.step(ctx, e, stepMeasure, patients)
	m.step(ctx, e, stepMeasure, detours(patients))
	for _, step := range []string{stepProbe, stepCollect} {
		m.step(ctx, e, step, slices.DeleteFunc(slices.Clone(patients), func(p *patient) bool { return p.Report == nil }))
	}
}

// detours gives the members that only another one can reach, with their way through it.
func detours(patients []*patient) (found []*patient) {
	for _, p := range patients {
		at := slices.IndexFunc(patients, func(other *patient) bool {
			if p.Report != nil || other.Report == nil {
				return false
			}
			why, tried := other.Report.TCP[p.ID]
			return tried && why == ""
		})
		if at >= 0 {
			p.via = patients[at].ID
			found = append(found, p)
		}
	}
	return found
}

// step has all patients take one at the same time. One that fails loses its
// report, so that no probe which it never sent counts against the network.
func (m *member) step(ctx context.Context, e examination, step string, patients []*patient) {
	var asking sync.WaitGroup
	defer asking.Wait()
	for _, p := range patients {
		asking.Go(func() {
			report, sent, err := m.examine(ctx, p.via, examination{For: p.ID, Step: step, Run: e.Run, Members: e.Members})
			switch {
			case err != nil:
				p.Report, p.Failure = nil, detail(err)
			case step == stepMeasure:
				p.Report = &report
			case step == stepCollect:
				p.Report.UDP, p.Doubt = report.UDP, time.Since(sent)/2
				p.Ahead = time.UnixMicro(report.Clock).Sub(m.node.cfg.Clock().Add(-p.Doubt))
			}
		})
	}
}
