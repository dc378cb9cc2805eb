package check

import (
	"context"
	"errors"
	"fmt"

	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/sandbox"
	"okstra/internal/toolchain"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/runner"
	"okstra/phases/lead"
)

// Showing is what a proposed check shows when it is tried.
type Showing int

// The showings. A check that Lacks a program says nothing about the code.
const (
	Passes Showing = iota
	Fails
	FindsNoTests
	Lacks
	DidNotEnd
)

// A Trial is one proposed check, tried on the operator's files.
type Trial struct {
	config.Check
	Showing Showing
	// Counts is zero for a runner whose output okstra cannot read.
	Counts testoutput.Counts
	// Why is the remedy for what it lacks, the reason why it did not end, the tests that failed, or its output.
	Why string
}

// Fit reports whether the check is worth having. A suite that lacks its program is, since nothing can stand in for it.
func (t Trial) Fit() bool {
	return t.Showing != FindsNoTests && (t.Showing != Lacks || toolchain.IsSuite(t.Check))
}

// Try runs a proposal in a fresh checkout of the operator's files, uncommitted ones included. Nobody has agreed to it yet,
// so it runs confined or not at all, and gets nothing that the config opens or copies.
func Try(ctx context.Context, project *store.Store, p config.Proposal, w Watcher) (trials []Trial, err error) {
	if _, err := sandbox.Detect(); err != nil {
		return nil, fmt.Errorf("this system has no sandbox (%w)", err)
	}
	ctx = git.Remembering(ctx)
	cfg, err := config.Load(project.Root())
	if err != nil {
		return nil, err
	}
	work, err := commitWork(ctx, project, cfg.Worktree.Copy)
	if err != nil {
		return nil, err
	}
	if p.Setup == "" {
		p.Setup = cfg.Worktree.Setup
	}
	var t terms
	t.Timeout, t.Worktree.Setup = cfg.Timeout, p.Setup
	err = conduct(ctx, project, t, w, func(l *lead.Lead) error {
		l.Runner.Unread = true
		tree := runner.Tree{Commit: work, Setup: t.Worktree}
		if len(p.QA) == 0 {
			_, err := l.Runner.Run(ctx, runner.Command{Line: "true", Tree: tree})
			return err
		}
		var before []string
		for _, c := range p.QA {
			result, err := l.Runner.Run(ctx, runner.Command{Line: c.Command, Tree: tree, After: before})
			if err != nil {
				return err
			}
			trial := trialOf(c, result)
			if trial.Showing == Lacks {
				trial.Why = toolchain.Remedy(ctx, project.Root(), testoutput.Read(result.Output, result.ExitCode).Missing, p.Setup)
			}
			trials, before = append(trials, trial), append(before, c.Command)
		}
		return nil
	})
	if refusal, refused := errors.AsType[run.Refusal](err); refused {
		err = errors.New(refusal.Message)
	}
	return trials, err
}

func commitWork(ctx context.Context, project *store.Store, copied []string) (string, error) {
	repo := git.Repo{Dir: project.Root()}
	parent, err := repo.Head(ctx)
	if err != nil {
		if parent, err = repo.EmptyCommit(ctx); err != nil {
			return "", err
		}
	}
	notWork, _, err := project.Workspace(copied...).NotWork(ctx)
	if err != nil {
		return "", err
	}
	return repo.CommitWork(ctx, parent, false, notWork)
}

func trialOf(c config.Check, r runner.Result) Trial {
	t := Trial{Check: c, Counts: r.Report.Counts, Why: r.Output}
	named := func(status testoutput.Status) int {
		return len(list.Where(r.Report.Tests, func(t testoutput.Test) bool { return t.Status == status && t.Name != "" }))
	}
	t.Counts.Passed, t.Counts.Failed = max(t.Counts.Passed, named(testoutput.Pass)), max(t.Counts.Failed, named(testoutput.Fail))
	switch outcome := testoutput.Read(r.Output, r.ExitCode).Outcome; {
	case r.Failure != "":
		t.Showing, t.Why = DidNotEnd, r.Reason
	case outcome == testoutput.ToolMissing, r.ExitCode == 126, r.ExitCode == 127:
		t.Showing = Lacks
	case toolchain.IsSuite(c) && t.Counts == testoutput.Counts{} && (outcome == testoutput.NoTests || r.ExitCode == 0 && len(r.Report.Runners) > 0 && len(r.Report.Tests) == 0 && r.Report.Named):
		t.Showing = FindsNoTests
	case r.ExitCode != 0 || t.Counts.Failed > 0:
		t.Showing = Fails
		// The output of a runner that goes on after a failure ends with other tests.
		if failed := list.Where(r.Report.Tests, func(t testoutput.Test) bool { return t.Status == testoutput.Fail && t.Name != "" }); len(failed) > 0 {
			t.Why = say.Join(list.Map(failed, func(t testoutput.Test) string { return gate.NameOf(t.ID) }), "\n")
		}
	}
	return t
}
