package dispatch

import (
	"encoding/json"

	"okstra/dispatch/internal/lines"
	"okstra/dispatch/provider"
	"okstra/internal/sys/disk"
	"okstra/internal/toolchain/testoutput"
	"okstra/schemas"
)

func (l *launcher) prepareShell() (provider.Invocation, output, error) {
	job := l.job
	in := provider.Invocation{Argv: []string{"/bin/sh", "-c", job.Services.Prepared(job.Shell)}, Unset: job.Unset, Policy: job.Sandbox}
	out := &shellOutput{job: job, tile: l.tile, lines: lines.Buffer{Limit: maxRawLine}}
	if job.Tests != nil {
		out.tests = testoutput.NewReader(disk.Resolved(job.Tests.Root), l.tile.harmless)
	}
	return in, out, nil
}

// shellOutput is the stdout and stderr of a shell command, which share a pipe to stay in order.
type shellOutput struct {
	job   Job
	tile  *tile
	lines lines.Buffer
	tail  []byte
	tests *testoutput.Reader
}

func (s *shellOutput) Stdout(p []byte) {
	s.tail = lines.AppendTail(s.tail, p, 2*maxOutput) // the spare half is cut after redaction
	s.lines.Write(p, s.showLine)
}

func (s *shellOutput) Stderr(p []byte)         { s.Stdout(p) }
func (s *shellOutput) Status() provider.Status { return provider.Status{} }

func (s *shellOutput) showLine(line []byte, _ bool) {
	if s.tests != nil {
		s.tests.Line(string(line))
	}
	s.tile.show(string(line))
}

func (s *shellOutput) result(exitCode int) Result {
	s.lines.Flush(s.showLine)
	result := Result{ExitCode: exitCode, Output: string(s.tail)}
	if s.tests == nil {
		return result
	}
	data, err := json.Marshal(s.tests.Report())
	if err == nil {
		err = disk.WriteSynced(s.job.reportPath(), data)
	}
	if err != nil {
		result.Failure, result.Reason = schemas.FailureLost, "the report of its tests could not be saved: "+err.Error()
	}
	return result
}
