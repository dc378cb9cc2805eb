package sandbox

import "os/exec"

var kinds = []Kind{SandboxExec}

// Gaps lists what k cannot stop on this system.
func (k Kind) Gaps() []Gap {
	if k != SandboxExec {
		return nil
	}
	return []Gap{GapLoopback}
}

func (b *Box) start(cmd *exec.Cmd, start func() error) error {
	if b.Kind != SandboxExec {
		return unavailable(b.Kind)
	}
	wrap(cmd, "/usr/bin/sandbox-exec", seatbeltArgs(b.rules, b.Network, b.Keychain)...)
	return start()
}
