package procs

import (
	"io"
	"os"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Watch starts groups. Each is a job object, which Windows ends with this process.
type Watch struct{}

// NewWatch needs no guard process here.
func NewWatch(...string) (*Watch, error) { return &Watch{}, nil }

// Close does nothing here.
func (*Watch) Close() {}

// Guard does nothing here.
func Guard(io.Reader) {}

type handle struct{ job windows.Handle }

func (*Watch) start(cmd *exec.Cmd) (*handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	h := &handle{job: job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		h.release()
		return nil, err
	}
	// This fails for a program that has ended already, which needs no job.
	_ = cmd.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	return h, nil
}

// signal leaves Ctrl-C to the console, which gives it to all its processes.
func (h *handle) signal(s os.Signal) {
	if s != os.Interrupt {
		h.terminate()
	}
}

func (h *handle) terminate() { _ = windows.TerminateJobObject(h.job, 1) }

// populated is false since terminate is immediate, and release ends the rest.
func (*handle) populated() bool { return false }

func (h *handle) release() { _ = windows.CloseHandle(h.job) }

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
