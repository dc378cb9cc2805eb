package panes

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"okstra/internal/text"
)

const (
	maxReply = 16 << 20
	// cmux lets a read through every 100 ms, so these leave plenty to spare.
	maxRateRetries = 10
	leastRateWait  = 10 * time.Millisecond
	mostRateWait   = 2 * time.Second
)

var (
	errCmuxGone = errors.New("cmux is not running")
	// errNoReply means that a request may or may not have been carried out.
	errNoReply = errors.New("cmux did not reply")
)

// cmuxParams holds the parameters of every method that we call.
type cmuxParams struct {
	Workspace string      `json:"workspace_id,omitempty"`
	Surface   string      `json:"surface_id,omitempty"`
	Pane      string      `json:"pane_id,omitempty"`
	Caller    *cmuxParams `json:"caller,omitempty"`
	Direction string      `json:"direction,omitempty"`
	Divider   float64     `json:"initial_divider_position,omitempty"`
	Command   string      `json:"initial_command,omitempty"`
	Focus     *bool       `json:"focus,omitempty"`
	Force     bool        `json:"force,omitempty"`
	Action    string      `json:"action,omitempty"`
	Title     string      `json:"title,omitempty"`
	Body      string      `json:"body,omitempty"`
	Password  string      `json:"password,omitempty"`
}

// A cmuxError is a refusal. Only its code is stable: messages are translated.
type cmuxError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Data    struct {
		RetryAfterMS float64 `json:"retry_after_ms"`
	} `json:"data"`
}

func (e *cmuxError) Error() string {
	return text.Line(fmt.Sprintf("cmux: %s (%s)", e.Message, e.Code))
}

func hasCode(err error, code string) bool {
	refusal, ok := errors.AsType[*cmuxError](err)
	return ok && refusal.Code == code
}

// A cmuxClient is the connection of one operation. It connects when first used, and again after a hang-up.
type cmuxClient struct {
	socket  string
	conn    net.Conn
	replies *bufio.Scanner
	lastID  int
}

func (c *cmuxClient) close() {
	if c.conn != nil {
		c.conn.Close()
		c.conn = nil
	}
}

// call calls a method, and decodes its result into result unless that is nil.
func (c *cmuxClient) call(ctx context.Context, method string, params cmuxParams, result any) error {
	if err := c.connect(ctx); err != nil {
		return err
	}
	for retries := 0; ; retries++ {
		err := c.request(ctx, method, params, result)
		refusal, ok := errors.AsType[*cmuxError](err)
		if !ok || refusal.Code != "rate_limited" || retries == maxRateRetries {
			return err
		}
		wait := time.Duration(refusal.Data.RetryAfterMS * float64(time.Millisecond))
		select {
		case <-time.After(min(max(wait, leastRateWait), mostRateWait)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// tell sends a command of the plain-text protocol, which the sidebar speaks.
func (c *cmuxClient) tell(ctx context.Context, line string) error {
	if err := c.connect(ctx); err != nil {
		return err
	}
	_, err := c.exchange(ctx, line)
	return err
}

// connect takes two silent hang-ups in a row for a refusal: an app that was quitting would not answer twice.
func (c *cmuxClient) connect(ctx context.Context) error {
	if c.conn != nil {
		return nil
	}
	err := c.dial(ctx)
	if isHangUp(err) {
		err = c.dial(ctx)
	}
	if isHangUp(err) {
		return ErrDenied
	}
	return err
}

func isHangUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

func (c *cmuxClient) dial(ctx context.Context) error {
	if err := checkSocket(c.socket, os.Getuid()); err != nil {
		return err
	}
	conn, err := (&net.Dialer{Timeout: callTimeout}).DialContext(ctx, "unix", c.socket)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w (%w)", ErrDenied, err)
	case errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w at %s", errCmuxGone, c.socket)
	case err != nil:
		return err
	}
	c.conn, c.replies = conn, bufio.NewScanner(conn)
	c.replies.Buffer(nil, maxReply)
	if err := c.greet(ctx); err != nil {
		c.close()
		return err
	}
	return nil
}

// greet learns of a refusal before anything is asked whose fate would then be in doubt.
func (c *cmuxClient) greet(ctx context.Context) error {
	if password := os.Getenv("CMUX_SOCKET_PASSWORD"); password != "" {
		// A cmux that wants no password may refuse the login, and still serve us.
		err := c.request(ctx, "auth.login", cmuxParams{Password: password}, nil)
		if c.conn == nil {
			return err
		}
	}
	return c.request(ctx, "system.ping", cmuxParams{}, nil)
}

func (c *cmuxClient) request(ctx context.Context, method string, params cmuxParams, result any) error {
	c.lastID++
	line, err := json.Marshal(struct {
		ID     int        `json:"id"`
		Method string     `json:"method"`
		Params cmuxParams `json:"params"`
	}{c.lastID, method, params})
	if err != nil {
		return err
	}
	reply, err := c.exchange(ctx, string(line))
	if err != nil {
		return err
	}
	return decodeReply(reply, result)
}

func decodeReply(line string, result any) error {
	var reply struct {
		OK     bool            `json:"ok"`
		Result json.RawMessage `json:"result"`
		Error  cmuxError       `json:"error"`
	}
	err := json.Unmarshal([]byte(line), &reply)
	switch {
	case reply.Error.Code == "auth_required", reply.Error.Code == "auth_failed":
		return fmt.Errorf("%w (%s)", ErrDenied, reply.Error.Code)
	case !reply.OK && reply.Error.Code != "":
		return &reply.Error
	case err == nil && !reply.OK:
		err = errors.New("it holds neither a result nor an error")
	case err == nil && result != nil:
		err = json.Unmarshal(reply.Result, result)
	}
	if err != nil {
		return fmt.Errorf("%w in a form that okstra knows: %w", errNoReply, err)
	}
	return nil
}

// exchange sends one line and reads one. After a failure the two could be out of step, so it hangs up.
func (c *cmuxClient) exchange(ctx context.Context, line string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	conn := c.conn
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	if token := os.Getenv("CMUX_SOCKET_CAPABILITY"); token != "" && !strings.ContainsAny(token, " \t\r\n") {
		line = "_cmux_capability_v1 " + token + " " + line
	}
	// If the write fails, the reason may be waiting to be read.
	_, _ = io.WriteString(conn, line+"\n")
	if !c.replies.Scan() {
		c.close()
		return "", fmt.Errorf("%w: %w", errNoReply, cmp.Or(ctx.Err(), c.replies.Err(), io.EOF))
	}
	reply := c.replies.Text()
	switch {
	case strings.HasPrefix(reply, "ERROR: Access denied"):
		c.close()
		return "", ErrDenied
	case strings.HasPrefix(reply, "ERROR"):
		return "", fmt.Errorf("cmux: %s", text.Line(strings.TrimPrefix(reply, "ERROR:")))
	}
	return reply, nil
}

// cmuxSockets lists where cmux's socket may be, best first. A path that was
// given to us is the only candidate: any other would be another app's.
func cmuxSockets(given, home string) []string {
	if given != "" {
		return []string{given}
	}
	var paths []string
	if home != "" {
		for _, dir := range []string{".local/state/cmux", "Library/Application Support/cmux"} {
			if last, err := os.ReadFile(filepath.Join(home, dir, "last-socket-path")); err == nil {
				paths = append(paths, strings.TrimSpace(string(last)))
			}
			paths = append(paths, filepath.Join(home, dir, "cmux.sock"))
		}
	}
	return append(paths, "/tmp/cmux.sock")
}

// checkSocket keeps our password and command lines from a socket that another user put there.
func checkSocket(path string, uid int) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w (%w)", ErrDenied, err)
	case err != nil || info.Mode().Type() != fs.ModeSocket:
		return fmt.Errorf("%w at %s", errCmuxGone, path)
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != uid {
		return fmt.Errorf("socket %s belongs to another user", path)
	}
	return nil
}
