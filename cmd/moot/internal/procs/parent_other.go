//go:build unix && !linux

package procs

import "syscall"

func dieWithParent(*syscall.SysProcAttr) {}
