package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"okstra/internal/sys/disk"
	"okstra/internal/sys/proc"
	"okstra/schemas"
)

// A project is a git repository, and an operator with a home of their own. Each trial has a new one.
type project struct {
	*bench
	home, repo string
}

// newProject returns a project of a few files. The caller closes it.
func (b *bench) newProject(ctx context.Context) (*project, error) {
	const few = 20
	return b.newProjectOf(ctx, few)
}

func (b *bench) newProjectOf(ctx context.Context, files int) (*project, error) {
	p, err := b.newOperator()
	if err != nil {
		return nil, err
	}
	load := p.command(ctx, "sh", "-c", "git init -q -b main && git fast-import --quiet && git reset -q --hard")
	load.Stdin = firstCommit(files)
	_, err = output(load)
	return p, err
}

// newOperator returns a project whose repository is still an empty folder.
func (b *bench) newOperator() (*project, error) {
	home, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return nil, err
	}
	p := &project{bench: b, home: home, repo: filepath.Join(home, "shop")}
	return p, os.Mkdir(p.repo, 0o755)
}

// firstCommit is a stream for git fast-import. The stand-ins cite its first file.
func firstCommit(files int) *bytes.Buffer {
	const filesPerFolder = 100
	stream := bytes.NewBufferString("commit refs/heads/main\ncommitter bench <bench@example.com> 0 +0000\ndata 0\n")
	for i := range files {
		content := fmt.Sprintf("package shop\n\nconst item%d = %d\n", i, i)
		fmt.Fprintf(stream, "M 644 inline p%d/f%d.go\ndata %d\n%s\n", i/filesPerFolder, i, len(content), content)
	}
	return stream
}

// marker is in the environment of every process that the project starts, and of no other.
func (p *project) marker() string { return "BENCH_HOME=" + p.home }

// close ends the project's processes and removes its home.
func (p *project) close() {
	proc.Sweep(p.marker())
	_ = os.RemoveAll(p.home) // what is left goes with the bench's folder
}

func (p *project) path(name string) string { return filepath.Join(p.home, name) }

// command returns a command that runs in the repository, and sees nothing of the real operator's.
func (p *project) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.WaitDelay = p.repo, pollEvery
	cmd.Env = []string{
		p.marker(), "HOME=" + p.home, "TMPDIR=" + p.home, "PATH=" + p.program("") + ":" + os.Getenv("PATH"), "NOTES=" + p.path("notes"),
		"SHELL=/bin/sh", "PS1=" + shellPrompt, "TERM=xterm-256color", "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1",
	}
	return cmd
}

// okstra runs okstra to its end, with no terminal.
func (p *project) okstra(ctx context.Context, args ...string) (string, error) {
	return output(p.command(ctx, p.program("okstra"), args...))
}

// lastReport returns the report of the latest run.
func (p *project) lastReport(ctx context.Context) (report schemas.Report, _ error) {
	shown, err := p.okstra(ctx, "show", "--json")
	if err != nil {
		return report, err
	}
	if err := json.Unmarshal([]byte(shown), &report); err != nil {
		return report, fmt.Errorf("okstra show --json: %w", err)
	}
	return report, nil
}

// hire gives the operator count stand-in workers, w1 and up, that play role.
func (p *project) hire(count int, role ...string) error {
	var names, providers []string
	for i := range count {
		names = append(names, fmt.Sprintf("w%d", i+1))
		providers = append(providers, fmt.Sprintf("%s: {command: [%q, '%s']}", names[i], p.program("standin"), strings.Join(role, "', '")))
	}
	config := fmt.Sprintf("teardown: clean\nworkers: [%s]\nproviders: {%s}\n", strings.Join(names, ", "), strings.Join(providers, ", "))
	return disk.Write(p.path(configFile), []byte(config))
}

const configFile = ".config/okstra/config.yaml"

// configure adds a set-up and a suite to the operator's config. It comes after [project.hire].
func (p *project) configure(setUp, suite string) error {
	return disk.Write(p.path(configFile), fmt.Appendf(nil, "%sworktree: {setup: %q}\nqa: {test: %q}\n", readFile(p.path(configFile)), setUp, suite))
}

// commit makes a commit of each set of files.
func (p *project) commit(ctx context.Context, sets ...map[string]string) error {
	for _, files := range sets {
		for name, content := range files {
			if err := disk.Write(filepath.Join(p.repo, name), []byte(content)); err != nil {
				return err
			}
		}
		if _, err := output(p.command(ctx, "sh", "-c", "git config user.name bench && git config user.email bench@example.com && git add -A && git commit -qm change")); err != nil {
			return err
		}
	}
	return nil
}

// cpuOf is [output], with the processor time of cmd and of all that it has waited for.
func cpuOf(cmd *exec.Cmd) (string, time.Duration, error) {
	out, err := output(cmd)
	if err != nil {
		return "", 0, err
	}
	return out, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}

// output runs cmd and returns its stdout.
func output(cmd *exec.Cmd) (string, error) {
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, out, &complaint)
	}
	return strings.TrimSpace(string(out)), nil
}
