package proc

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// stateZombie is SZOMB of sys/proc.h.
const stateZombie = 5

// adoptOrphans reports that macOS has no subreaper.
func adoptOrphans() bool { return false }

func list() []process {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	var all []process
	for i := range infos {
		if p, ok := describe(&infos[i]); ok {
			all = append(all, p)
		}
	}
	return all
}

func inspect(pid int) (process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	return describe(info)
}

func describe(info *unix.KinfoProc) (process, bool) {
	pid := int(info.Proc.P_pid)
	session, _ := unix.Getsid(pid)
	return process{ID{pid, info.Proc.P_starttime.Nano()}, int(info.Eproc.Ppid), session}, info.Proc.P_stat != stateZombie
}

// environ has the arguments too, which the kernel keeps in the same block.
func environ(pid int) []string {
	block, _ := unix.SysctlRaw("kern.procargs2", pid)
	return strings.Split(string(block), "\x00")
}
