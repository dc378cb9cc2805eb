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
}

// Where a filter finds the parts of a call. An argument's low half comes first.
const (
	atNumber = 0
	atArch   = 4
	atFirst  = 16
	atSecond = 24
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
	var sockets program
	if f.noUnixSockets {
		sockets = is(unix.AF_UNIX, denied)
	}
	return slices.Concat(load(atArch), is(arch,
		load(atNumber), when(unix.BPF_JGE, x32Calls, missing),
		is(unix.SYS_KEYCTL, missing), is(unix.SYS_ADD_KEY, missing), is(unix.SYS_REQUEST_KEY, missing), is(unix.SYS_IO_URING_SETUP, missing),
		is(unix.SYS_IOCTL, load(atSecond), is(unix.TIOCSTI, denied), is(unix.TIOCLINUX, denied), allow),
		is(unix.SYS_SOCKET, load(atFirst), is(unix.AF_VSOCK, denied), sockets, allow),
		allow,
	), missing)
}

// install puts the filter on this thread.
func (f filter) install() error {
	code := f.program()
	whole := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&whole))); errno != 0 {
		return fmt.Errorf("filter system calls: %w", errno)
	}
	return nil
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
