package dispatch

import (
	"context"
	"fmt"
	"os"
	"slices"

	"okstra/dispatch/internal/lines"
	"okstra/dispatch/provider"
	"okstra/internal/toolchain/testoutput"
	"okstra/schemas"
)

func (l *launcher) prepareShell() (provider.Invocation, output, error) {
	job := l.job
	in := provider.Invocation{Argv: []string{"/bin/sh", "-c", job.Services.Prepared(job.Shell)}, Unset: job.Unset, Policy: job.Sandbox}
	out := &shellOutput{job: job, tile: l.tile, lines: lines.Buffer{Limit: maxRawLine}}
	if job.Tests == nil {
		return in, out, nil
	}
	getenv := func(name string) string {
		if slices.Contains(job.Unset, name) {
			return ""
		}
		return os.Getenv(name)
	}
	tests, err := testoutput.Command{
		Options: *job.Tests, Line: job.Shell, Dir: job.Dir, Scratch: l.workersFolder(), Getenv: getenv, Redact: l.tile.harmless,
	}.Prepare(context.Background())
	if err != nil {
		return in, nil, fmt.Errorf("prepare to read its tests: %w", err)
	}
	in.Argv[2], in.Set, out.tests = job.Services.Prepared(tests.Shell), tests.Env, tests
	if in.Policy != nil && tests.Scratch != "" {
		policy := *in.Policy
		policy.Write, in.Policy = append(slices.Clone(policy.Write), tests.Scratch), &policy
	}
	return in, out, nil
}

// shellOutput is the stdout and stderr of a shell command, which share a pipe to stay in order.
type shellOutput struct {
	job   Job
	tile  *tile
	lines lines.Buffer
	tests *testoutput.Run
	// tail is the end of all that it printed, and shown that of the lines which are shown. They differ if thinned is set.
	tail, shown []byte
	thinned     bool
}

func (s *shellOutput) Stdout(p []byte) {
	s.tail = lines.AppendTail(s.tail, p, 2*maxOutput) // the spare half is cut after redaction
	s.lines.Write(p, s.showLine)
}

func (s *shellOutput) Stderr(p []byte)         { s.Stdout(p) }
func (s *shellOutput) Status() provider.Status { return provider.Status{} }

func (s *shellOutput) testsSoFar() testoutput.Counts {
	if s.tests == nil {
		return testoutput.Counts{}
	}
	return s.tests.SoFar()
}

func (s *shellOutput) showLine(line []byte, _ bool) {
	if s.tests == nil {
		s.tile.show(string(line))
		return
	}
	shown := s.tests.Line(string(line))
	s.thinned = s.thinned || len(shown) != 1 || shown[0] != string(line)
	for _, line := range shown {
		s.tile.show(line)
		s.shown = lines.AppendTail(s.shown, []byte(line+"\n"), 2*maxOutput)
	}
}

func (s *shellOutput) result(exitCode int) Result {
	s.lines.Flush(s.showLine)
	result := Result{ExitCode: exitCode, Output: string(s.tail)}
	if s.tests == nil {
		return result
	}
	if s.thinned {
		result.Output = string(s.shown)
	}
	if err := s.job.SaveReport(s.tests.Finish(exitCode)); err != nil {
		result.Failure, result.Reason = schemas.FailureLost, "the report of its tests could not be saved: "+err.Error()
	}
	return result
}
