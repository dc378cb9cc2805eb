package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"okstra/internal/sys/disk"
)

// keptStderr is how much of a server's stderr explains its end.
const keptStderr = 16 << 10

// Main runs a relay between this process's streams and a server, and returns its exit code.
// A server that outlives it is ended by the launcher, as all of a worker's processes are.
func Main(args []string) int {
	err := errors.New("it is for okstra's own workers; see `okstra --help`")
	if len(args) == 1 {
		err = serve(args[0], os.Stdin, os.Stdout)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "okstra: %s: %v\n", RelayCommand, err)
		return 1
	}
	return 0
}

func serve(path string, in io.Reader, out io.Writer) error {
	o, err := disk.ReadJSON[order](path)
	if err != nil {
		return err
	}
	if o.Door != nil {
		return o.Door.call(in, out)
	}
	if len(o.Command) == 0 {
		return fmt.Errorf("%s names no server", path)
	}
	record, err := os.OpenFile(recordPath(path), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer record.Close()
	r := &relay{Server: o.Server, note: func(e entry) { send(record, e) }, pending: map[string]awaited{}, client: out}
	if err := o.run(r, in); err != nil {
		r.note(entry{Fault: err.Error()})
		return errors.New("the server failed") // its words may hold a secret, and a CLI may store these
	}
	return nil
}

// run returns an error if the server ends before the client does.
func (o order) run(r *relay, client io.Reader) error {
	// The program is looked for on this process's PATH, which the CLI may have changed.
	environ := slices.Concat(o.Environ, o.Env)
	for _, entry := range environ {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok {
			_ = os.Setenv("PATH", path) // it refuses only a NUL, which no environment holds
		}
	}
	var complaints tail
	cmd := exec.Command(o.Command[0], o.Command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = o.Dir, environ, &complaints
	cmd.WaitDelay = time.Second // a child of the server may keep its stderr open
	input, inErr := cmd.StdinPipe()
	output, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	var dismissed atomic.Bool
	r.server = input
	go func() {
		r.up(client)
		dismissed.Store(true)
		input.Close()
	}()
	r.down(output)
	early := !dismissed.Load()
	output.Close() // or a server in the middle of too long a message would never end
	input.Close()
	// A signal is how a CLI ends its servers.
	if err := cmd.Wait(); early && cmd.ProcessState.Exited() {
		return errors.New(cmp.Or(complaints.lastLine(), cmp.Or(err, errors.New("it ended early")).Error()))
	}
	return nil
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-keptStderr):]
	return len(p), nil
}

func (t tail) lastLine() string {
	all := strings.TrimSpace(string(t))
	return all[strings.LastIndexByte(all, '\n')+1:]
}
