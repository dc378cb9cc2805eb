package forge

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/textproto"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/text"
)

const (
	timeout = 2 * time.Minute
	// localPatience is for a program that only reads its settings.
	localPatience = 10 * time.Second
	stopGrace     = 2 * time.Second
	maxErrorText  = 2000
	exitNeedsAuth = 4
	// usualWait is what GitHub asks for where a rate limit names no time.
	usualWait = time.Minute
	// mostPages ends a list that a server never ends.
	mostPages = 200
)

// What keeps okstra from a server. The errors that wrap these say what to do.
var (
	ErrNotInstalled = errors.New("not installed")
	ErrNotLoggedIn  = errors.New("not logged in")
	ErrOtherHost    = errors.New("another kind of host")
)

// An advice is one of those, in a whole sentence that can be translated.
type advice struct {
	cause error
	words string
}

func (a advice) Error() string { return a.words }
func (a advice) Unwrap() error { return a.cause }

// A RateLimitError is a server that takes no request until Wait has passed.
type RateLimitError struct {
	Host string
	Wait time.Duration
}

func (e RateLimitError) Error() string {
	return say.F("the rate limit of %s is used up; try again in %s", e.Host, e.Wait.String())
}

// A RefusedError is a request that the server would refuse again.
type RefusedError struct {
	Status int
	Said   string
}

func (e RefusedError) Error() string { return e.Said }

func refused(err error) bool {
	_, is := errors.AsType[RefusedError](err)
	return is
}

// MayPass reports whether err is a failure that trying again may get past, with nobody doing anything.
func MayPass(err error) bool {
	_, advised := errors.AsType[advice](err)
	return err != nil && !advised && !refused(err)
}

// A client runs a site's program in dir.
type client struct {
	Site
	dir string
}

func (c client) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Kind.Program(), args...)
	cmd.Dir, cmd.WaitDelay = c.dir, stopGrace
	cmd.Env = append(git.CleanEnv(os.Environ()), "NO_COLOR=1", "CLICOLOR_FORCE=0", "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_FORCE_TTY=",
		"GLAB_NO_PROMPT=1", "CHECK_UPDATE=false", "GLAB_SEND_TELEMETRY=false")
	return cmd
}

// setting returns what the program has stored for the host, with env laid over its environment. It asks no server.
func (c client) setting(ctx context.Context, key string, env ...string) string {
	ctx, cancel := context.WithTimeout(ctx, localPatience)
	defer cancel()
	cmd := c.command(ctx, "config", "get", key, "--host="+c.Host)
	cmd.Env = append(cmd.Env, env...)
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

// A reply is what the program printed. Only that of `api --include` has a status and a header.
type reply struct {
	status int
	header textproto.MIMEHeader
	body   string
}

var statusLine = text.Pattern(`^HTTP/[\d.]+ (\d{3}).*\n`)

func replyOf(out string) reply {
	first := statusLine().FindStringSubmatch(out)
	if first == nil {
		return reply{body: out}
	}
	head, body, _ := strings.Cut("\r\n"+out[len(first[0]):], "\r\n\r\n")
	status, _ := strconv.Atoi(first[1])
	// A line that cannot be read leaves those before it.
	header, _ := textproto.NewReader(bufio.NewReader(strings.NewReader(strings.TrimSpace(head) + "\r\n\r\n"))).ReadMIMEHeader()
	return reply{status, header, body}
}

func (c client) run(ctx context.Context, stdin string, args ...string) (reply, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := c.command(ctx, args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	r := reply{body: string(out)}
	if slices.Contains(args, "--include") {
		r = replyOf(r.body)
	}
	if err == nil {
		return r, nil
	}
	program, complaint := c.Kind.Program(), stderr.String()
	absent := errors.Is(err, exec.ErrNotFound)
	loggedOut := r.status == 401 || strings.Contains(complaint, "HTTP 401") || (c.Kind != GitLab && cmd.ProcessState.ExitCode() == exitNeedsAuth)
	switch {
	case (c.Kind == Other || c.Folder != "") && (absent || loggedOut || strings.Contains(complaint, "known GitHub host")):
		return r, c.otherHost()
	case absent:
		return r, c.notInstalled()
	case loggedOut:
		return r, c.notLoggedIn()
	case r.status == 429, strings.Contains(strings.ToLower(complaint), "rate limit"):
		return r, RateLimitError{c.Host, r.wait()}
	case args[0] == "api": // the server's own reasons go to stdout
		complaint += " " + r.body
	}
	said := fmt.Sprintf("%s %s %s: %s", program, args[0], args[1], text.Head(text.Line(complaint), maxErrorText))
	if r.status/100 == 4 && r.status != 408 {
		return r, RefusedError{r.status, said}
	}
	return r, fmt.Errorf("%s (%w)", said, cmp.Or(ctx.Err(), err))
}

func (s Site) otherHost() error {
	if s.Folder != "" {
		return advice{ErrOtherHost, say.F("the remote %s is a folder on this machine, which has no pull requests or issues", s.Folder)}
	}
	return advice{ErrOtherHost, say.F("okstra knows only GitHub and GitLab, and neither gh nor glab is logged in to %s", s.Host)}
}

func (s Site) notInstalled() error {
	return advice{ErrNotInstalled, say.F("%s was not found on PATH; install it from %s", s.Kind.Program(), s.Kind.Download())}
}

func (s Site) notLoggedIn() error {
	return advice{ErrNotLoggedIn, say.F("%s is not logged in; run `%s auth login --hostname %s`", s.Kind.Program(), s.Kind.Program(), s.Host)}
}

// wait reads how long a rate limit lasts. A time of reset is held against the server's clock, since ours may be off.
func (r reply) wait() time.Duration {
	if seconds, err := strconv.Atoi(r.header.Get("Retry-After")); err == nil {
		return time.Duration(max(seconds, 1)) * time.Second
	}
	for _, limit := range []string{"X-RateLimit", "RateLimit"} {
		reset, unnamed := strconv.ParseInt(r.header.Get(limit+"-Reset"), 10, 64)
		now, undated := time.Parse(time.RFC1123, r.header.Get("Date"))
		if unnamed == nil && undated == nil && r.header.Get(limit+"-Remaining") == "0" {
			return max(time.Unix(reset, 0).Sub(now), time.Second)
		}
	}
	return usualWait
}

// An api sends one request to a server, with send as its JSON unless that is nil.
type api interface {
	api(ctx context.Context, method, endpoint string, send any, flags ...string) (reply, error)
}

func (c client) api(ctx context.Context, method, endpoint string, send any, flags ...string) (reply, error) {
	args := append([]string{"api", endpoint, "--hostname=" + c.Host, "--method=" + method, "--include"}, flags...)
	if send == nil {
		return c.run(ctx, "", args...)
	}
	request, err := json.Marshal(send)
	if err != nil {
		return reply{}, err
	}
	return c.run(ctx, string(request), append(args, "--header=Content-Type: application/json", "--input=-")...)
}

func decode[T any](r reply, err error) (value T, _ error) {
	if err == nil && json.Unmarshal([]byte(r.body), &value) != nil {
		err = fmt.Errorf("the answer is not the JSON that was asked for: %.200q", text.Line(r.body))
	}
	return value, err
}

func get[T any](ctx context.Context, from api, endpoint string) (T, error) {
	return decode[T](from.api(ctx, "GET", endpoint, nil))
}

var errEndless = fmt.Errorf("the server's list has more than %d pages", mostPages)

// getAll reads every page of a list. The programs' own paging would hide the header of the page that fails.
func getAll[T any](ctx context.Context, from api, endpoint string) (all []T, _ error) {
	joint := "?"
	if strings.Contains(endpoint, "?") {
		joint = "&"
	}
	for page := 1; page <= mostPages; page++ {
		r, err := from.api(ctx, "GET", fmt.Sprintf("%s%sper_page=100&page=%d", endpoint, joint, page), nil)
		items, err := decode[[]T](r, err)
		if all = append(all, items...); err != nil || !strings.Contains(r.header.Get("Link"), `rel="next"`) {
			return all, err
		}
	}
	return nil, errEndless
}
