package sandbox

import (
	"errors"
	"net"
	"os/exec"
)

// On macOS every process has the machine's loopback, so nothing needs a door.

// LendSockets is for Linux.
func LendSockets() {}

// Dial is for Linux.
func (b *Box) Dial(int) (net.Conn, error) { return nil, errors.ErrUnsupported }

// LeaveRoot leaves cmd as it is.
func LeaveRoot(*exec.Cmd, string) error { return nil }
