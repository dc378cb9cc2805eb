package sandbox

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A filter refuses the system calls that lead around the rules on files: typing into a terminal, the kernel's keyrings, and io_uring,
// which makes sockets unseen.
type filter struct {
	// noUnixSockets is for a Landlock that cannot tell the operator's sockets from the process's own. Pairs still work.
	noUnixSockets bool
	// inet is the answer to a call for an IP socket, or nil to allow it.
	inet program
}

// Where a filter finds the parts of a call. An argument's low half comes first.
const (
	atNumber = 0
	atArch   = 4
	atFirst  = 16
	atSecond = 24
	atThird  = 32
	// x32Calls starts the numbers of another ABI under the same architecture.
	x32Calls = 0x40000000
)

type program = []unix.SockFilter

func load(at uint32) program        { return program{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: at}} }
func answer(k uint32) program       { return program{{Code: unix.BPF_RET | unix.BPF_K, K: k}} }
func refuse(why unix.Errno) program { return answer(unix.SECCOMP_RET_ERRNO | uint32(why)) }

// when runs then if what was loaded compares with k.
func when(compare uint16, k uint32, then ...program) program {
	body := slices.Concat(then...)
	return append(program{{Code: unix.BPF_JMP | compare | unix.BPF_K, K: k, Jf: uint8(len(body))}}, body...)
}

func is(k uint32, then ...program) program { return when(unix.BPF_JEQ, k, then...) }

func (f filter) program() program {
	arch := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	allow, missing, denied := answer(unix.SECCOMP_RET_ALLOW), refuse(unix.ENOSYS), refuse(unix.EACCES)
	local, inet, options := allow, allow, program(nil)
	if f.noUnixSockets {
		local = denied
	}
	if f.inet != nil {
		inet, options = f.inet, is(unix.SYS_SETSOCKOPT, load(atSecond),
			is(unix.SOL_IP, load(atThird), is(unix.IP_MINTTL, denied), allow), is(unix.SOL_IPV6, load(atThird), is(unix.IPV6_MINHOPCOUNT, denied), allow), allow)
	}
	return slices.Concat(load(atArch), is(arch,
		load(atNumber), when(unix.BPF_JGE, x32Calls, missing),
		is(unix.SYS_KEYCTL, missing), is(unix.SYS_ADD_KEY, missing), is(unix.SYS_REQUEST_KEY, missing), is(unix.SYS_IO_URING_SETUP, missing),
		is(unix.SYS_IOCTL, load(atSecond), is(unix.TIOCSTI, denied), is(unix.TIOCLINUX, denied), allow),
		is(unix.SYS_SOCKET, load(atFirst),
			is(unix.AF_UNIX, local), is(unix.AF_INET, inet), is(unix.AF_INET6, inet), is(unix.AF_NETLINK, allow), refuse(unix.EAFNOSUPPORT)),
		options, allow,
	), missing)
}

// install puts the filter on this thread. With the flag for one, it returns a listener.
func (f filter) install(flags uintptr) (int, error) {
	code := f.program()
	whole := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&whole)))
	if errno != 0 {
		return -1, fmt.Errorf("filter system calls: %w", errno)
	}
	return int(listener), nil
}

// filterCalls does for this thread what Landlock leaves undone.
func filterCalls(network bool, mark int) error {
	f := filter{noUnixSockets: abi() < abiSockets}
	if !network {
		f.inet = answer(unix.SECCOMP_RET_USER_NOTIF)
		if listener, err := f.install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV); err == nil {
			go serveSockets(listener, mark)
			return nil
		}
		f.inet = refuse(unix.EACCES) // a process has one listener at most, and a container may have taken it
	}
	_, err := f.install(0)
	return err
}

// filterFile returns the filter as bubblewrap reads it.
func filterFile(f filter) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	return r, binary.Write(w, binary.NativeEndian, f.program())
}
