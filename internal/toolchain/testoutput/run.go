package testoutput

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// Options say how a command's tests are read.
type Options struct {
	// Root is where the tree lies.
	Root string `json:"root"`
	// Name has runners name the tests that pass too, and go on after a failure.
	Name bool `json:"name,omitempty"`
}

// A Command is a line for the shell that may run tests.
type Command struct {
	Options
	Line string
	// Dir is where it starts, and Scratch a folder for it alone, which need not exist.
	Dir, Scratch string
	// Getenv gives the variables that it would get.
	Getenv func(string) string
	// Redact is as for [NewReader].
	Redact func(string) string
}

// A Run reads one run of a command.
type Run struct {
	*Reader
	// Shell is the line to run, and Env the variables to add. It must be able to write to Scratch, if there is one.
	Shell   string
	Env     []string
	Scratch string

	command Command
	before  survey
}

var verbose = text.Pattern(`\s-(?:v+|-?verbose)\b`)

// Prepare is called just before the command starts.
func (c Command) Prepare(ctx context.Context) (*Run, error) {
	c.Root = disk.Resolved(c.Root)
	r := &Run{Reader: NewReader(c.Root, c.Redact), Shell: c.Line, command: c, before: surveyOf(c.Root)}
	r.before.askGit(ctx)
	if r.filtered = strings.Contains(c.Line, "--test-name-pattern"); !c.Name {
		return r, nil
	}
	var complete bool
	if r.Shell, complete = named(c.Line); complete {
		r.quiet = !verbose().MatchString(c.Line)
		return r, nil
	}
	err := os.MkdirAll(filepath.Join(c.Scratch, reportsFolder), 0o700)
	if err == nil {
		r.quiet, r.Scratch = !verbose().MatchString(c.Line), disk.Resolved(c.Scratch)
		r.Env, err = namingEnv(r.before.endings, r.Scratch, c.Getenv)
	}
	return r, err
}

// reportsFolder is where in Scratch a hook has JUnit reports written.
const reportsFolder = "reports"

// Finish returns the report, once the command and all that it started have ended.
func (r *Run) Finish(exitCode int) Report {
	sessions := r.finish()
	written := r.readJUnit(r.root, surveyOf(r.root).writtenSince(r.before))
	if r.Scratch != "" {
		own, _ := filepath.Glob(filepath.Join(r.Scratch, reportsFolder, "*.xml")) // the pattern is valid
		for i, name := range own {
			own[i] = filepath.Join(reportsFolder, filepath.Base(name))
		}
		written = append(written, r.readJUnit(r.Scratch, own)...)
	}
	report := r.reportOf(merge(sessions, written))
	calls, _ := callsOf(r.command.Line)
	report.Named = report.Named && !slices.ContainsFunc(calls, func(c call) bool {
		program := c.words[0].Text
		return program == "head" || program == "tail" || program == "grep" && !c.has("-v") // it may have let only some through
	})
	report.Cut = report.Cut || exitCode != 0 && r.stoppedEarly(report)
	return report
}
