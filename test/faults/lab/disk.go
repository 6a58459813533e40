//go:build faults && linux

package lab

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/moot/moot/test/harness"
)

const (
	diskSize = "1G"
	// EXT4_IOC_SHUTDOWN, with the flag that writes out neither data nor the journal.
	shutDown, noLogFlush = 0x8004587d, 2
)

// Disk is a machine's file system.
type Disk struct {
	host *Host
	dir  string
	thaw func()
}

func (d *Disk) image() string { return d.dir + ".img" }

func (d *Disk) format() {
	if err := os.Mkdir(d.dir, 0o700); err != nil {
		d.host.lab.t.Fatal(err)
	}
	d.host.lab.run("", "mkfs.ext4", "-q", "-m", "0", "-E", "lazy_itable_init=1,lazy_journal_init=1", d.image(), diskSize)
	d.mount()
}

// mount turns off ext4's kindness to programs that rename a file without syncing it.
func (d *Disk) mount() {
	d.host.lab.run("", "mount", "-t", "ext4", "-o", "loop,noauto_da_alloc,noinit_itable", d.image(), d.dir)
}

func (d *Disk) unmount() {
	harness.Eventually(d.host.lab.t, "the unmounting of "+d.dir, func() error { return unix.Unmount(d.dir, 0) })
}

func (d *Disk) discard() {
	d.unmount()
	_ = os.Remove(d.image())
}

// open gives the disk's root. What is done with it hits a whole file system, so
// it must never be the one that the folder is on when nothing is mounted.
func (d *Disk) open() *os.File {
	t := d.host.lab.t
	root := harness.Must(os.Open(d.dir))(t)
	var own, outer unix.Stat_t
	if err := errors.Join(unix.Fstat(int(root.Fd()), &own), unix.Stat(filepath.Dir(d.dir), &outer)); err != nil || own.Dev == outer.Dev {
		t.Fatalf("%s is not mounted (%v)", d.dir, err)
	}
	return root
}

// Fill takes all free space, until Free.
func (d *Disk) Fill() {
	t := d.host.lab.t
	d.host.lab.Note("fill the disk of %s", d.host)
	defer d.open().Close()
	filler := harness.Must(os.OpenFile(filepath.Join(d.dir, "filler"), os.O_CREATE|os.O_WRONLY, 0o600))(t)
	defer filler.Close()
	size := harness.Must(filler.Stat())(t).Size()
	for piece := int64(256 << 20); piece >= 4096; {
		switch err := unix.Fallocate(int(filler.Fd()), 0, size, piece); {
		case err == nil:
			size += piece
		case errors.Is(err, unix.ENOSPC):
			piece /= 4
		case !errors.Is(err, unix.EINTR):
			t.Fatal(err)
		}
	}
}

// Free ends Fill.
func (d *Disk) Free() {
	d.host.lab.Note("free the disk of %s", d.host)
	if err := os.Remove(filepath.Join(d.dir, "filler")); err != nil {
		d.host.lab.t.Fatal(err)
	}
}

// Freeze makes every write hang, until Thaw. A process that hangs so cannot be
// killed, so the thaw is left to a shell that outlives the test, however that ends.
func (d *Disk) Freeze() {
	t := d.host.lab.t
	d.host.lab.Note("freeze the disk of %s", d.host)
	root := d.open()
	defer root.Close()
	keeper := exec.Command("sh", "-c", "trap '' PIPE; fsfreeze -f /proc/self/fd/3 || exit; echo; read -r _; fsfreeze -u /proc/self/fd/3")
	keeper.ExtraFiles, keeper.Stderr, keeper.SysProcAttr = []*os.File{root}, os.Stderr, &syscall.SysProcAttr{Setpgid: true}
	in, out := harness.Must(keeper.StdinPipe())(t), harness.Must(keeper.StdoutPipe())(t)
	if err := keeper.Start(); err != nil {
		t.Fatal(err)
	}
	d.thaw = func() {
		if err := errors.Join(in.Close(), keeper.Wait()); err != nil {
			t.Errorf("fsfreeze on %s: %v", d.dir, err)
		}
	}
	harness.Must(bufio.NewReader(out).ReadByte())(t)
}

// Thaw ends Freeze, if need be.
func (d *Disk) Thaw() {
	if d.thaw != nil {
		d.host.lab.Note("thaw the disk of %s", d.host)
		d.thaw()
		d.thaw = nil
	}
}

// CutPower kills the nodes at one moment, and drops all that was not synced to
// their disks. A file that it writes itself shows that this worked.
func CutPower(hosts ...*Host) {
	Kill(hosts...)
	for _, h := range hosts {
		t, d := h.lab.t, h.Disk
		h.lab.Note("cut the power of %s", h)
		canary, song, root := filepath.Join(d.dir, "canary"), harness.Noise(100), d.open()
		if err := errors.Join(os.WriteFile(canary, song, 0o600), unix.IoctlSetPointerInt(int(root.Fd()), shutDown, noLogFlush), root.Close()); err != nil {
			t.Fatal(err)
		}
		d.unmount()
		d.mount()
		if kept, _ := os.ReadFile(canary); bytes.Equal(kept, song) {
			t.Fatalf("the disk of %s kept a write that was never synced, so the power cut proves nothing", h)
		}
		_ = os.Remove(canary)
	}
}
