//go:build unix

package clusterport

import "syscall"

const errAddressInUse = syscall.EADDRINUSE
