// Package demo shows okstra to someone with no agent CLI. The repository, its bug, the
// lead, the panes and the console are real; only the workers' answers are scripted.
package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/lang"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/schemas"
)

//go:embed sample
var sample embed.FS

const (
	// Banner tells whoever watches what is not real.
	Banner = lang.Key("Demo: the workers are scripted. The repository, checks and panes are real.")
	// WorkerCommand is the hidden subcommand that calls [Work].
	WorkerCommand = "_scripted-worker"

	brief = "checkout returns 500 when the cart is empty"
	task  = "shop/empty-cart"
)

var workers = []string{"scripted-a", "scripted-b", "scripted-c"}

// SetUp makes the sample at dir/project, with its origin at dir/origin.git, and returns the project's
// folder. A sample that is there already is kept as it is, so that a demo can go on where it stopped.
func SetUp(ctx context.Context, dir string, fast bool) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	project, origin := filepath.Join(dir, "project"), filepath.Join(dir, "origin.git")
	mark := filepath.Join(project, ".git", "okstra-demo")
	if _, err := os.Stat(mark); err != nil {
		for _, path := range []string{project, origin} {
			if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
				return "", fmt.Errorf("%s exists and is not the demo's; choose another --dir, or leave that out", path)
			}
		}
		if err := errors.Join(create(ctx, project, origin), disk.Write(mark, nil)); err != nil {
			return "", err
		}
	}
	if project, err = filepath.EvalSymlinks(project); err != nil {
		return "", err
	}
	return project, configure(project, fast)
}

func create(ctx context.Context, project, origin string) error {
	files, err := fs.Sub(sample, "sample")
	if err == nil {
		err = os.CopyFS(project, files)
	}
	if err == nil {
		err = git.Create(ctx, project, origin, "okstra demo", "demo@okstra.invalid", "feat: add the checkout")
	}
	if err != nil {
		return fmt.Errorf("make the sample in %s: %w", project, err)
	}
	// The config names this machine's okstra, so it does not belong in the sample's history.
	return disk.Write(filepath.Join(project, ".git", "info", "exclude"), []byte("/.okstra/\n"))
}

// configure gives the sample a config like any project's, so that every okstra command works in it afterwards.
func configure(project string, fast bool) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	settings := fmt.Appendf(nil, "workers: [%s]\nwriter: %s\nqa: {test: sh test.sh}\nrun-checks: true\nmutation-time: 1h\nproviders:\n", strings.Join(workers, ", "), workers[0])
	for _, name := range workers {
		settings = fmt.Appendf(settings, "  %s: {command: [%q, %s, --fast=%t]}\n", name, self, WorkerCommand, fast)
	}
	if err := disk.Write(filepath.Join(project, ".okstra", "config.yaml"), settings); err != nil {
		return err
	}
	if err := config.AllowUnconfined(project); err != nil { // its scripted workers write only okstra's own code
		return err
	}
	cfg, err := config.Load(project)
	if err != nil || cfg.Untrusted == nil {
		return err
	}
	return config.Trust(project, cfg.Untrusted.Digest)
}

// Config returns the sample's config without what the operator's own would add: a real critic, or another project's commands.
func Config(project string) (config.Config, error) {
	cfg, err := config.Load(project)
	own := config.Config{
		Workers: workers, Writer: workers[0], Backend: cfg.Backend, Teardown: cfg.Teardown, Panes: cfg.Panes, Untrusted: cfg.Untrusted,
		RunChecks: new(true), QA: []config.Check{{Name: "test", Command: "sh test.sh"}}, Providers: map[string]config.Provider{},
		MutationTime: cfg.MutationTime, // so that the demo is the same on a busy machine
	}
	for _, name := range workers {
		own.Providers[name] = cfg.Providers[name]
	}
	return own, err
}

// Decide is the scripted operator, who takes each recommendation, approves the plan and cleans up.
func Decide(s run.State, need run.Need) run.Command {
	switch need.Kind {
	case run.NeedApproval:
		return run.Command{Verb: run.Approve}
	case run.NeedTeardown:
		return run.Command{Verb: run.Clean}
	default:
		c, _ := s.Clarification(need.Question)
		answer := c.Recommended
		if answer == "" && (len(c.Options) > 0 || c.Form != schemas.FormFree) {
			answer = "1"
		} else if answer == "" {
			answer = "Yes."
		}
		return run.Command{Verb: run.Answer, Question: c.ID, Text: answer}
	}
}
