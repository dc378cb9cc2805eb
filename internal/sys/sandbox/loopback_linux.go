package sandbox

import (
	"cmp"
	"errors"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Landlock cannot tell a test's own server from another, so the process is handed its TCP sockets instead of making them.
// Each is tied to the loopback device, marks its packets with a hop limit of the box's own, and drops all that lack the mark.
// No handshake with an outsider can end. UDP needs none, and is refused.

// A request and its two kinds of reply, as in seccomp_unotify(2).
type (
	request struct {
		id         uint64
		_, _, _, _ uint32
		_          uint64
		args       [6]uint64
	}
	refusal struct {
		id    uint64
		_     int64
		errno int32
		_     uint32
	}
	handover struct {
		id                     uint64
		flags, fd, _, openWith uint32
	}
)

func control[T any](listener int, command uintptr, message *T) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), command, uintptr(unsafe.Pointer(message))); errno != 0 {
		return errno
	}
	return nil
}

// serveSockets answers the calls that the filter passes on, until the last process under it has ended.
func serveSockets(listener, mark int) {
	defer unix.Close(listener)
	for {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil || ready[0].Revents&unix.POLLIN == 0 {
			return
		}
		var r request
		if control(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &r) != nil {
			continue // its caller was killed
		}
		kind := int(uint32(r.args[1]))
		fd, err := loopbackSocket(int(uint32(r.args[0])), kind, int(uint32(r.args[2])), mark)
		if err == nil {
			err = control(listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD,
				&handover{id: r.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, fd: uint32(fd), openWith: uint32(kind & unix.SOCK_CLOEXEC)})
			unix.Close(fd)
		}
		if errno, failed := errors.AsType[unix.Errno](err); failed {
			_ = control(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &refusal{id: r.id, errno: -int32(errno)})
		}
	}
}

func loopbackSocket(family, kind, protocol, mark int) (int, error) {
	if kind&^(unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK) != unix.SOCK_STREAM {
		return -1, unix.EACCES
	}
	if protocol != 0 && protocol != unix.IPPROTO_TCP {
		return -1, unix.EPROTONOSUPPORT
	}
	fd, err := unix.Socket(family, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	set := func(level, option, value int) error { return unix.SetsockoptInt(fd, level, option, value) }
	code := marked(uint32(mark))
	if unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}) == nil {
		err = set(unix.SOL_SOCKET, unix.SO_LOCK_FILTER, 1)
	} else { // some kernels keep filters for root. A floor on the hop limit does as well, but a closed port then times out.
		if err = set(unix.SOL_IP, unix.IP_MINTTL, mark); family == unix.AF_INET6 {
			err = cmp.Or(err, set(unix.SOL_IPV6, unix.IPV6_MINHOPCOUNT, mark))
		}
	}
	if family == unix.AF_INET6 {
		err = cmp.Or(err, set(unix.SOL_IPV6, unix.IPV6_UNICAST_HOPS, mark))
	}
	if err = cmp.Or(err, unix.BindToDevice(fd, "lo"), set(unix.SOL_IP, unix.IP_TTL, mark), set(unix.SOL_TCP, unix.TCP_SYNCNT, 1)); err != nil {
		unix.Close(fd)
	}
	return fd, err
}

// marked lets through the packets that have the mark, and resets, which tell of a closed port.
func marked(mark uint32) program {
	const (
		ipHeader = 0xfff00000 // SKF_NET_OFF
		tcpFlags = 13
		reset    = 0x04
		isIPv6   = 0x20
	)
	octet := func(at uint32) program { return program{{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: at}} }
	whole := answer(^uint32(0))
	limit := func(at uint32) program { return slices.Concat(octet(ipHeader+at), is(mark, whole), answer(0)) }
	return slices.Concat(octet(tcpFlags), when(unix.BPF_JSET, reset, whole), octet(ipHeader), when(unix.BPF_JSET, isIPv6, limit(7)), limit(8))
}
