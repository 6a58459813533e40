package proc

import (
	"os"

	"github.com/prometheus/procfs"
)

// CPU is seconds of processor time so far, user and system.
type CPU struct {
	Servers, Client float64
	// Machine is the time that all cores were busy or taken by a hypervisor.
	Machine float64
}

// CPU reads the time of the group, of this process and of the machine.
func (g Group) CPU() (used CPU, err error) {
	for _, p := range g {
		seconds, err := cpuOf(p.cmd.Process.Pid)
		if err != nil {
			return used, err
		}
		used.Servers += seconds
	}
	if used.Client, err = cpuOf(os.Getpid()); err != nil {
		return used, err
	}
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		return used, err
	}
	stat, err := fs.Stat()
	all := stat.CPUTotal
	used.Machine = all.User + all.Nice + all.System + all.IRQ + all.SoftIRQ + all.Steal
	return used, err
}

func cpuOf(pid int) (float64, error) {
	p, err := procfs.NewProc(pid)
	if err != nil {
		return 0, err
	}
	stat, err := p.Stat()
	return stat.CPUTime(), err
}

// Memory is resident memory in MiB. Now and Peak count mapped files too.
type Memory struct{ Now, Peak, Anonymous float64 }

// Memory reads the process's memory. The peak is that since its last start.
func (p *Process) Memory() (Memory, error) {
	entry, err := procfs.NewProc(p.cmd.Process.Pid)
	if err != nil {
		return Memory{}, err
	}
	status, err := entry.NewStatus()
	const mib = 1 << 20
	return Memory{float64(status.VmRSS) / mib, float64(status.VmHWM) / mib, float64(status.RssAnon) / mib}, err
}
