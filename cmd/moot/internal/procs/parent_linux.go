package procs

import "syscall"

// dieWithParent covers the moment before the guard has heard of the group.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
