// Package forge is the only place that runs GitHub's CLI. It finds, opens, reads and reviews pull requests.
package forge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"time"

	"okstra/internal/git"
	"okstra/internal/text"
)

const (
	timeout       = 2 * time.Minute
	stopGrace     = 2 * time.Second
	maxErrorText  = 2000
	exitNeedsAuth = 4
)

var (
	// ErrNotInstalled means that there is no gh on PATH.
	ErrNotInstalled = errors.New("gh was not found on PATH; install it from https://cli.github.com")
	// ErrNotLoggedIn means that gh has no login that works.
	ErrNotLoggedIn = errors.New("gh is not logged in; run `gh auth login`")
)

// A PR is an open pull request.
type PR struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
	Base   string `json:"base"`
}

// NewPR is a pull request to open, from a branch that has been pushed.
type NewPR struct {
	Base, Head, Title, Body string
	Draft                   bool
}

// Available reports whether gh is installed.
func Available() bool {
	_, err := exec.LookPath("gh")
	return err == nil
}

// AuthStatus returns nil when gh is logged in to the repository's host, and otherwise [ErrNotLoggedIn] or [ErrNotInstalled].
func AuthStatus(ctx context.Context, dir string) error {
	_, err := run(ctx, dir, "", "auth", "status", "--hostname="+Host(ctx, dir))
	if _, refused := errors.AsType[*exec.ExitError](err); refused {
		return ErrNotLoggedIn
	}
	return err
}

// FindPR returns the open pull request from head, which is a branch or OWNER:branch, or nil when there is none.
func FindPR(ctx context.Context, dir, head string) (*PR, error) {
	// gh lists by the branch alone, and others' forks may have one of that name.
	const fields = "number,url,baseRefName,headRepositoryOwner,isCrossRepository"
	owner, branch, forked := strings.Cut(head, ":")
	if !forked {
		remote, _ := git.Repo{Dir: dir}.Remote(ctx) // without one, no fork is ours
		ours, _ := RepositoryOf(ctx, dir, remote)
		owner, branch = ours.Owner, head
	}
	out, err := run(ctx, dir, "", "pr", "list", "--head="+branch, "--state=open", "--json="+fields)
	if err != nil {
		return nil, err
	}
	var open []struct {
		Number              int
		URL, BaseRefName    string
		HeadRepositoryOwner struct{ Login string }
		IsCrossRepository   bool
	}
	if err := json.Unmarshal([]byte(out), &open); err != nil {
		return nil, fmt.Errorf("gh pr list printed no JSON (%w); update gh", err)
	}
	for _, pr := range open {
		if (!forked && !pr.IsCrossRepository) || (owner != "" && strings.EqualFold(pr.HeadRepositoryOwner.Login, owner)) {
			return &PR{Number: pr.Number, URL: text.Line(pr.URL), Base: pr.BaseRefName}, nil
		}
	}
	return nil, nil
}

// A Poster is the only way for text to reach the forge. All of it goes through Public first.
type Poster struct {
	Dir    string
	Public func(string) string
}

// CreatePR opens a pull request. Naming the head keeps gh from pushing or forking by itself.
func (p Poster) CreatePR(ctx context.Context, pr NewPR) (PR, error) {
	args := []string{"pr", "create", "--base=" + pr.Base, "--head=" + pr.Head, "--title=" + p.Public(pr.Title), "--body-file=-"}
	if pr.Draft {
		args = append(args, "--draft")
	}
	out, err := run(ctx, p.Dir, p.Public(pr.Body), args...)
	if err != nil {
		return PR{}, err
	}
	for word := range strings.FieldsSeq(text.Clean(out)) {
		if number, err := strconv.Atoi(path.Base(word)); err == nil && strings.Contains(word, "/pull/") {
			return PR{Number: number, URL: word, Base: pr.Base}, nil
		}
	}
	return PR{}, fmt.Errorf("gh pr create printed no address; look for the pull request with `gh pr list --head %s`", text.ShellQuote(pr.Head))
}

func run(ctx context.Context, dir, stdin string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "gh", args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = dir, strings.NewReader(stdin), &stderr, stopGrace
	cmd.Env = append(git.CleanEnv(os.Environ()), "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_FORCE_TTY=", "NO_COLOR=1", "CLICOLOR_FORCE=0")
	out, err := cmd.Output()
	switch {
	case err == nil:
		return string(out), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", ErrNotInstalled
	case cmd.ProcessState.ExitCode() == exitNeedsAuth, strings.Contains(stderr.String(), "HTTP 401"):
		return "", ErrNotLoggedIn
	}
	if args[0] == "api" { // the server's own reasons go to stdout
		stderr.Write(out)
	}
	said := text.Tail(text.Line(stderr.String()), maxErrorText)
	return "", fmt.Errorf("gh %s %s: %s (%w)", args[0], args[1], said, cmp.Or(ctx.Err(), err))
}
