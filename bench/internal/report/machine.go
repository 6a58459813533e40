package report

import (
	"crypto/rand"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

// Machine is what the figures were measured on.
type Machine struct {
	CPU        string  `json:"cpu"`
	Cores      int     `json:"cores"`
	MemoryGiB  float64 `json:"memory_gib"`
	Kernel     string  `json:"kernel"`
	Go         string  `json:"go"`
	FsyncMS    float64 `json:"fsync_ms"`
	FsyncP99MS float64 `json:"fsync_p99_ms"`
}

// Examine describes this machine, and times the disk under dir.
func Examine(dir string) (Machine, error) {
	m := Machine{CPU: runtime.GOARCH, Cores: runtime.NumCPU(), Go: runtime.Version()}
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		return m, fmt.Errorf("the benchmark reads CPU time and memory from /proc, so it needs Linux: %w", err)
	}
	if cpus, err := fs.CPUInfo(); err == nil && len(cpus) > 0 && cpus[0].ModelName != "" {
		m.CPU = cpus[0].ModelName
	}
	if memory, err := fs.Meminfo(); err == nil && memory.MemTotalBytes != nil {
		m.MemoryGiB = float64(*memory.MemTotalBytes) / (1 << 30)
	}
	if release, err := os.ReadFile("/proc/sys/kernel/osrelease"); err == nil {
		m.Kernel = strings.TrimSpace(string(release))
	}
	m.FsyncMS, m.FsyncP99MS, err = timeFsync(dir)
	return m, err
}

func timeFsync(dir string) (median, p99 float64, err error) {
	file, err := os.CreateTemp(dir, "fsync")
	if err != nil {
		return 0, 0, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	block, took := make([]byte, 4096), make([]float64, 200)
	for i := range took {
		_, _ = rand.Read(block) // it never fails
		began := time.Now()
		if _, err := file.Write(block); err != nil {
			return 0, 0, err
		}
		if err := file.Sync(); err != nil {
			return 0, 0, err
		}
		took[i] = time.Since(began).Seconds() * 1000
	}
	slices.Sort(took)
	return took[len(took)/2], took[len(took)*99/100-1], nil
}
