package dispatch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"okstra/dispatch/provider"
	"okstra/internal/mcp"
	"okstra/internal/secret"
)

// An output makes sense of what a job's process prints.
type output interface {
	Stdout(p []byte)
	Stderr(p []byte)
	Status() provider.Status
	result(exitCode int) Result
}

// workersFolder is the part of the launcher's private folder that its worker may write.
func (l *launcher) workersFolder() string { return filepath.Join(l.scratch, "worker") }

func (l *launcher) prepare() (provider.Invocation, output, error) {
	job := l.job
	if job.Shell != "" {
		return l.prepareShell()
	}
	links, err := mcp.Prepare(job.Servers, l.scratch, cmp.Or(job.Project, job.Dir), append(l.operators, l.marker))
	if err == nil {
		err = os.MkdirAll(l.workersFolder(), 0o700)
	}
	if err == nil && job.Sandbox != nil {
		links, err = mcp.Outside(links, l.workersFolder())
	}
	if err != nil {
		return provider.Invocation{}, nil, fmt.Errorf("prepare its MCP servers: %w", err)
	}
	invocation, stream, err := provider.Prepare(provider.Request{
		Spec: job.Provider, Worker: job.Worker, Step: job.Step,
		Dir: job.Dir, Project: job.Project, Write: job.Write, GitDirs: job.GitDirs,
		Prompt: job.Prompt, Schema: job.Schema, Input: job.Input, Images: job.Images, Scratch: l.workersFolder(), Servers: links, Policy: job.Sandbox,
		Transcripts: job.Transcripts, Continues: job.Continues, ByHand: job.ByHand,
	}, l.tile.show)
	invocation.Unset = append(invocation.Unset, job.Unset...)
	for _, server := range job.Servers {
		invocation.Secrets = append(invocation.Secrets, server.Env...)
	}
	if len(invocation.Secrets) > 0 {
		l.tile.redactor = secret.New(slices.Concat(l.environ, invocation.Secrets), job.Secrets...)
	}
	return invocation, workerOutput{stream}, err
}

type workerOutput struct{ *provider.Stream }

func (w workerOutput) result(exitCode int) Result {
	o := w.Finish(exitCode)
	return Result{
		Failure: o.Failure, Reason: o.Reason, ExitCode: exitCode,
		Answer: o.Answer, Commands: o.Commands, Model: o.Model, Usage: o.Usage, ResetsAt: o.ResetsAt,
		Conversation: o.Conversation, worked: o.Worked,
	}
}
