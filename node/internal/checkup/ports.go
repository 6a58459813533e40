package checkup

import (
	"cmp"
	"fmt"
)

// ways sorts the members that tried to reach one by whether they did.
type ways struct {
	open, shut []string
	why        string // of the first that is shut
}

func (w *ways) add(name string, open bool) {
	if open {
		w.open = append(w.open, name)
	} else {
		w.shut = append(w.shut, name)
	}
}

func (j *judge) waysTo(to Member) (tcp, udp ways) {
	tcp.open, udp.open = []string{}, []string{}
	for _, from := range j.examined {
		if why, tried := from.Report.TCP[to.ID]; tried {
			tcp.add(from.Name, why == "")
			tcp.why = cmp.Or(tcp.why, why)
		}
		if to.Report != nil && from.ID != to.ID {
			udp.add(from.Name, to.Report.UDP[from.ID])
		}
	}
	return tcp, udp
}

func (j *judge) ports() string {
	for _, m := range j.Members {
		if tcp, udp := j.waysTo(m); m.Report == nil {
			j.unexamined(m, tcp)
		} else {
			j.blocked(m, tcp, udp)
		}
	}
	if len(j.Members) == 1 {
		return "there is no other member to reach"
	}
	return fmt.Sprintf("all %d members reach each other, both ways, over TCP and UDP", len(j.Members))
}

func (j *judge) blocked(m Member, tcp, udp ways) {
	if len(tcp.shut) > 0 {
		j.fault(m.Name, fmt.Sprintf("TCP from %s to %q fails: %s", list(tcp.shut), m.Name, tcp.why),
			fmt.Sprintf("let TCP through to %s, and its answers back, in every firewall between them; if they know that machine by another address, give it with --advertise", m.Addr))
	}
	if len(udp.shut) > 0 {
		j.fault(m.Name, fmt.Sprintf("UDP from %s does not arrive at %q", list(udp.shut), m.Name),
			fmt.Sprintf("let UDP through to %s in every firewall between them; a container must publish that port for UDP too", m.Addr))
	}
}

func (j *judge) unexamined(m Member, tcp ways) {
	why := cmp.Or(tcp.why, m.Failure)
	switch {
	case len(tcp.open) > 0 || len(tcp.shut) == 0:
		j.fault(m.Name, fmt.Sprintf("%q could not be examined: %s", m.Name, m.Failure),
			"run this again, as it may have been starting or stopping; if that lasts, read its log")
	case m.Gossips:
		j.fault(m.Name, fmt.Sprintf("%q answers gossip, but no member can connect to it over TCP: %s", m.Name, why),
			fmt.Sprintf("let TCP through to %s in that machine's firewall, or correct its --advertise", m.Addr))
	default:
		// A replica may be a laptop, and nobody waits for it.
		report := j.warn
		if m.Voter {
			report = j.fault
		}
		report(m.Name, fmt.Sprintf("%q does not answer: %s", m.Name, why),
			fmt.Sprintf(`start its node; if that runs, let TCP and UDP through to %s; if it is gone for good, "moot remove" it`, m.Addr))
	}
}
