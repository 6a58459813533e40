//go:build !linux

package clusterport

import (
	"errors"
	"net"
	"time"
)

// Only Linux has TCP_USER_TIMEOUT. Elsewhere keep-alive and the callers' own
// deadlines end a silent connection.
func setUserTimeout(*net.TCPConn, time.Duration) error { return errors.ErrUnsupported }
