package sandbox

import (
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
)

// SocketsCommand is the hidden subcommand that makes sockets inside a sandbox, for [Box.Dial] and the doors. It calls [LendSockets].
const SocketsCommand = "_sockets"

// A Door leads from a port of the process's own loopback to one of the machine's.
type Door struct {
	Inside  int `json:"inside"`
	Outside int `json:"outside"`
}

// OwnLoopback reports whether a process under p, which may be nil, is cut off from the machine's loopback.
func (p *Policy) OwnLoopback() bool {
	return p != nil && !p.Network && (p.Kind == Bubblewrap || p.Kind == Landlock)
}

// Admit lets the process reach a port of the machine's loopback, and returns the port at which it finds that.
// Where it has all ports to itself, it finds it at usual too, unless that is 0.
func (p *Policy) Admit(outside, usual int) (inside int) {
	if !p.OwnLoopback() {
		return outside
	}
	if inside = outside; p.Kind == Landlock {
		inside, usual = FreePort(), 0
	}
	for _, port := range []int{inside, usual} {
		if port != 0 && !slices.ContainsFunc(p.Doors, func(d Door) bool { return d.Inside == port }) {
			p.Doors = append(slices.Clone(p.Doors), Door{port, outside})
		}
	}
	return inside
}

// FreePort returns a port on which nothing listens. It lies below those that the system hands out, so it stays free for a while.
func FreePort() (port int) {
	for range 100 {
		port = 12_000 + rand.IntN(20_000)
		if l, err := net.Listen("tcp4", Loopback(port)); err == nil {
			l.Close()
			break
		}
	}
	return port
}

// Loopback returns the address of a port.
func Loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// Forward joins each connection to l with one that dial makes, until l is closed.
func Forward(l net.Listener, dial func() (net.Conn, error)) {
	for {
		near, err := l.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err == nil {
			go join(near, dial)
		}
	}
}

func join(near net.Conn, dial func() (net.Conn, error)) {
	defer near.Close()
	far, err := dial()
	if err != nil {
		return
	}
	defer far.Close()
	done := make(chan struct{})
	go func() {
		pour(far, near)
		close(done)
	}()
	pour(near, far)
	<-done
}

// pour passes on the end of one direction too, since the other may go on.
func pour(to, from net.Conn) {
	_, err := io.Copy(to, from)
	if half, ok := to.(*net.TCPConn); ok && err == nil {
		_ = half.CloseWrite()
	} else {
		to.Close()
	}
}
