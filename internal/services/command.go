package services

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"okstra/internal/sys/proc"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
)

// commandScript runs the command $2 in the folder $1, and beside it $3 until that passes, which it then tells on descriptor 3.
const commandScript = `cd "$1" || exit; ( (until /bin/sh -c "$3" 3>&-; do sleep 0.1; done; echo >&3) & ); exec /bin/sh -c "$2" 3>&-`

// keepCommand runs a service that is a command, until ctx ends.
func (in *Instance) keepCommand(ctx context.Context, o order, ready func([]Port)) (err error) {
	if in.Temp, err = os.MkdirTemp("", "okstra-"); err != nil {
		return err
	}
	if err := cmp.Or(in.save(), os.Setenv("TMPDIR", in.Temp), os.Chmod(in.Temp, 0o711)); err != nil {
		return err
	}
	log, err := os.OpenFile(filepath.Join(in.Dir, "log"), os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	// A pipe, since a server may open /dev/stderr by name, and the log is out of its reach.
	output, stdout, err := os.Pipe()
	if err != nil {
		return err
	}
	told, tell, err := os.Pipe()
	if err != nil {
		return err
	}
	logged := make(chan struct{})
	go func() {
		_, _ = log.ReadFrom(output)
		close(logged)
	}()
	var passed atomic.Bool
	go func() {
		n, _ := told.Read(make([]byte, 1))
		passed.Store(n == 1)
	}()

	port := sandbox.FreePort()
	cmd := exec.Command("/bin/sh", "-c", commandScript, "service", o.Tree, o.Service.Command, cmp.Or(o.Service.Ready, "true"))
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = "/", stdout, stdout, []*os.File{tell}
	cmd.Env = append(slices.Clone(o.Env), "PORT="+strconv.Itoa(port))
	tree, dial, err := in.startCommand(cmd, o.Policy, port)
	if stdout.Close(); err == nil {
		err = serve(ctx, o, tree, port, dial, &passed, ready)
	}
	if tree != nil {
		tree.End()
	}
	if err == nil {
		return nil
	}
	<-logged
	size, _ := log.Seek(0, io.SeekEnd)
	said := make([]byte, min(size, longestSaid))
	_, _ = log.ReadAt(said, size-int64(len(said)))
	return errors.New(strings.TrimSpace(err.Error() + "\n" + text.Clean(string(said))))
}

type dialer = func() (net.Conn, error)

// startCommand leaves its box open, since all that the box has made lies in the instance's folders.
func (in *Instance) startCommand(cmd *exec.Cmd, policy *sandbox.Policy, port int) (tree *proc.Tree, dial dialer, err error) {
	dial = func() (net.Conn, error) { return net.Dial("tcp4", sandbox.Loopback(port)) }
	start := func() (err error) {
		tree, err = proc.Start(cmd, in.marker())
		return err
	}
	if policy == nil {
		data, err := os.MkdirTemp("", "")
		cmd.Env = append(cmd.Env, "TMPDIR="+data)
		if err = cmp.Or(err, sandbox.LeaveRoot(cmd, data)); err == nil {
			err = start()
		}
		return tree, dial, err
	}
	if policy.Serves = true; policy.Home != nil {
		policy.Home.Dir = filepath.Join(in.Temp, "home")
	}
	box, err := policy.Open()
	if err != nil {
		return nil, nil, err
	}
	if policy.OwnLoopback() {
		dial = func() (net.Conn, error) { return box.Dial(port) }
	}
	err = box.Start(cmd, start)
	return tree, dial, err
}

// serve waits until the command is ready, and then gives it a port on the machine's loopback.
func serve(ctx context.Context, o order, tree *proc.Tree, port int, dial dialer, passed *atomic.Bool, ready func([]Port)) error {
	listens, ended := false, func() error {
		select {
		case code := <-tree.Exited:
			return fmt.Errorf("it exited with code %d; it must stay in the foreground, and can write only in $TMPDIR", code)
		default:
			return nil
		}
	}
	var exit error
	err := await(ctx, o.Service.Timeout, lookAgain, func() (bool, error) {
		if exit = ended(); !listens && exit == nil {
			conn, err := dial()
			if listens = err == nil; listens {
				conn.Close()
			}
		}
		return listens && passed.Load(), exit
	})
	switch {
	case exit != nil:
		return exit
	case err != nil && listens:
		return fmt.Errorf("%w: `%s` did not pass", err, o.Service.Ready)
	case err != nil:
		return fmt.Errorf("%w: nothing listens on 127.0.0.1:$PORT", err)
	}
	if o.Policy.OwnLoopback() {
		l, err := net.Listen("tcp4", sandbox.Loopback(0))
		if err != nil {
			return err
		}
		defer l.Close()
		go sandbox.Forward(l, dial)
		port = l.Addr().(*net.TCPAddr).Port
	}
	ready([]Port{{Service: o.Service.Name, Number: port, Usual: o.Service.Port}})
	<-ctx.Done()
	return ended()
}
