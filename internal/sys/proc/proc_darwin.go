package proc

import (
	"encoding/binary"
	"os"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	stateZombie = 5 // SZOMB of sys/proc.h
	argcSize    = 4
)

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

// processorTime asks as libproc's proc_pidinfo does, which only cgo could call.
func processorTime(pid int) time.Duration {
	const callPIDInfo, taskInfo = 2, 4
	var info struct { // proc_taskinfo of sys/proc_info.h
		_            [2]uint64
		user, system uint64
		_            [8]uint64
	}
	//nolint:staticcheck // x/sys has no wrapper for this call
	_, _, errno := unix.Syscall6(unix.SYS_PROC_INFO, callPIDInfo, uintptr(pid), taskInfo, 0, uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info))
	perSecond, _ := unix.SysctlUint64("hw.tbfrequency")
	if errno != 0 || perSecond == 0 {
		return 0
	}
	return time.Duration(float64(info.user+info.system) / float64(perSecond) * float64(time.Second))
}

// Args returns the command line of a process.
func (id ID) Args() []string {
	args, _ := startOf(id.PID)
	return args
}

func environ(pid int) []string {
	_, env := startOf(pid)
	return env
}

// startOf reads a block of argc, the program's path, padding, the arguments and the environment.
func startOf(pid int) (args, env []string) {
	block, _ := unix.SysctlRaw("kern.procargs2", pid)
	if len(block) < argcSize {
		return nil, nil
	}
	argc := int(binary.NativeEndian.Uint32(block))
	_, rest, _ := strings.Cut(string(block[argcSize:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[:min(argc, len(words))], words[min(argc, len(words)):]
}
