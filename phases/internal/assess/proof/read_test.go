package proof

import (
	"testing"

	"okstra/internal/run"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/runner"
	"okstra/schemas"
)

func TestWhatAResultShows(t *testing.T) {
	timeout := run.Result{Failure: schemas.FailureTimeout, ExitCode: 1}
	for _, c := range []struct {
		kind   gate.Kind
		result run.Result
		want   gate.Result
	}{
		{gate.Validation, run.Result{}, gate.Passed},
		{gate.Validation, run.Result{ExitCode: 1}, gate.Failed},
		{gate.Validation, timeout, gate.Inconclusive},
		{gate.Green, run.Result{ExitCode: 2}, gate.Failed},
		{gate.Red, run.Result{ExitCode: 1}, gate.Passed},
		{gate.Red, run.Result{}, gate.Failed},
		{gate.Red, run.Result{ExitCode: 126}, gate.Inconclusive},
		{gate.Red, run.Result{ExitCode: 127}, gate.Inconclusive},
		{gate.Red, run.Result{ExitCode: 1, Output: "sh: 1: vitest: not found\n"}, gate.Inconclusive},
		{gate.Red, timeout, gate.Passed},
		{gate.Red, run.Result{Failure: schemas.FailureNotRun, ExitCode: 1}, gate.Inconclusive},
		{gate.Conformance, run.Result{Output: "checking\r\nQA-RESULT: PASS\r\n"}, gate.Passed},
		{gate.Conformance, run.Result{Output: "QA-RESULT: PASS", ExitCode: 1}, gate.Failed},
		{gate.Conformance, run.Result{Output: "QA-RESULT: FAIL\nQA-RESULT: PASS"}, gate.Failed},
		{gate.Conformance, run.Result{Output: "it should print QA-RESULT: PASS"}, gate.Failed},
		{gate.Conformance, run.Result{}, gate.Failed},
	} {
		if got, why := read(c.kind, observation{Result: runner.Result{Result: c.result}}, testoutput.Read(c.result.Output, c.result.ExitCode)); got != c.want {
			t.Errorf("%s with %+v %s (%s), want %s", c.kind, c.result, got, why, c.want)
		}
	}
}

func TestCommandsThatRewriteFiles(t *testing.T) {
	for command, want := range map[string]string{
		"eslint --fix .":                     "--fix",
		"go vet ./... && gofmt -l -w .":      "-w",
		"sh -c 'npx prettier --write src'":   "--write",
		"pnpm exec jest -u":                  "-u",
		"pytest --snapshot-update":           "--snapshot-update",
		"go test ./... -update":              "-update",
		"golangci-lint run --fix=false":      "",
		"grep -w fix notes && sort -u list":  "",
		"grep --fixed-strings 'a --fix' log": "",
		"prettier --check .":                 "",
	} {
		if got := Rewrites(command); got != want {
			t.Errorf("Rewrites(%q) = %q, want %q", command, got, want)
		}
	}
}
