package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// A socket belongs to the loopback where it was made, whoever then holds it. So a door is a socket of the box's that listens
// in this process. Under Landlock it is made here, with the box's mark. Under bubblewrap okstra makes it inside, and hands it out.

// lenderScript starts the lender, and holds the command back until the doors are open.
const lenderScript = `("$0" ` + SocketsCommand + ` <&%[1]d >/dev/null 2>&1 &); exec %[1]d<&-; read -r _ <&%[2]d && exec "$@" %[2]d<&-`

// withLender rewrites cmd, which bubblewrap is yet to wrap, and returns a start that opens the doors too.
func (b *Box) withLender(cmd *exec.Cmd, start func() error) (func() error, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "lender"), os.NewFile(uintptr(pair[1]), "lender")
	held, release, err := os.Pipe()
	if b.open = append(b.open, ours, theirs, held, release); err != nil {
		return nil, err
	}
	cmd.ExtraFiles = append(cmd.ExtraFiles, theirs, held)
	wrap(cmd, "/bin/sh", "-c", fmt.Sprintf(lenderScript, 1+len(cmd.ExtraFiles), 2+len(cmd.ExtraFiles)), b.lender)
	var turn sync.Mutex
	b.socket = func() (int, error) {
		turn.Lock()
		defer turn.Unlock()
		return borrow(ours)
	}
	return func() error {
		err := start()
		if theirs.Close(); err == nil {
			err = b.openDoors()
		}
		if !b.Serves {
			ours.Close()
		}
		if err == nil {
			_, err = release.WriteString("\n")
		}
		return err
	}, nil
}

func borrow(lender *os.File) (int, error) {
	one, rights := make([]byte, 1), make([]byte, unix.CmsgSpace(4))
	if _, err := lender.Write(one); err != nil {
		return -1, err
	}
	_, n, _, _, err := unix.Recvmsg(int(lender.Fd()), one, rights, unix.MSG_CMSG_CLOEXEC)
	if messages, _ := unix.ParseSocketControlMessage(rights[:max(n, 0)]); err == nil && len(messages) == 1 {
		if fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) == 1 {
			return fds[0], nil
		}
	}
	return -1, cmp.Or(err, errors.New("the sandbox has ended"))
}

// LendSockets answers each byte on its stdin with a TCP socket, until that is closed.
func LendSockets() {
	for one := make([]byte, 1); ; {
		if _, err := os.Stdin.Read(one); err != nil {
			return
		}
		var rights []byte
		fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
		if err == nil {
			rights = unix.UnixRights(fd)
		}
		_ = unix.Sendmsg(0, one, rights, nil, 0) // the next read fails too
		unix.Close(fd)
	}
}

// onSocket has use do something with a new socket of the box's and a port's address, and returns the socket as a file.
func (b *Box) onSocket(port int, use func(int, unix.Sockaddr) error) (*os.File, error) {
	fd, err := b.socket()
	if err != nil {
		return nil, err
	}
	if err := use(fd, &unix.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), Loopback(port)), nil
}

func (b *Box) openDoors() error {
	for _, door := range b.Doors {
		file, err := b.onSocket(door.Inside, func(fd int, at unix.Sockaddr) error {
			return cmp.Or(unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1), unix.Bind(fd, at), unix.Listen(fd, unix.SOMAXCONN))
		})
		if err != nil {
			return fmt.Errorf("open port %d in the sandbox: %w", door.Inside, err)
		}
		l, err := net.FileListener(file)
		if file.Close(); err != nil {
			return err
		}
		b.open = append(b.open, l)
		go Forward(l, func() (net.Conn, error) { return net.Dial("tcp4", Loopback(door.Outside)) })
	}
	return nil
}

// Dial connects to a port of a started box that has its own loopback, and whose policy Serves.
func (b *Box) Dial(port int) (net.Conn, error) {
	file, err := b.onSocket(port, unix.Connect)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FileConn(file)
}

const nobody = 65534

// LeaveRoot has root's cmd run as nobody, who owns the folder data. It can still open root's files, but only after it has entered cmd.Dir.
func LeaveRoot(cmd *exec.Cmd, data string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}, AmbientCaps: []uintptr{unix.CAP_DAC_OVERRIDE}}
	return os.Chown(data, nobody, nobody)
}
