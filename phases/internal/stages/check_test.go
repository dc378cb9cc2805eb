package stages

import (
	"encoding/json"
	"slices"
	"testing"

	"okstra/internal/run"
	"okstra/phases"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

func TestWhatAResultShows(t *testing.T) {
	timeout := run.Result{Failure: schemas.FailureTimeout, ExitCode: 1}
	for _, c := range []struct {
		kind   Kind
		result run.Result
		want   Result
	}{
		{Validation, run.Result{}, Passed},
		{Validation, run.Result{ExitCode: 1}, Failed},
		{Validation, timeout, Inconclusive},
		{Green, run.Result{ExitCode: 2}, Failed},
		{Red, run.Result{ExitCode: 1}, Passed},
		{Red, run.Result{}, Failed},
		{Red, run.Result{ExitCode: 126}, Inconclusive},
		{Red, run.Result{ExitCode: 127}, Inconclusive},
		{Red, timeout, Inconclusive},
		{Conformance, run.Result{Output: "checking\r\nQA-RESULT: PASS\r\n"}, Passed},
		{Conformance, run.Result{Output: "QA-RESULT: PASS", ExitCode: 1}, Failed},
		{Conformance, run.Result{Output: "QA-RESULT: FAIL\nQA-RESULT: PASS"}, Failed},
		{Conformance, run.Result{Output: "it should print QA-RESULT: PASS"}, Failed},
		{Conformance, run.Result{}, Failed},
	} {
		if got, why := judge(c.kind, c.result); got != c.want {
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

func TestAStageThatIsTakenUpAgainKeepsItsNumberButIsNotDone(t *testing.T) {
	attempt := func(stage int, verdict string) run.State {
		s := run.State{Setup: run.Setup{Ref: run.Ref{Type: route.Implementation}}}
		for key, value := range map[string]json.RawMessage{ClaimKey: phases.JSON(Claim{Stage: stage}), WorkspaceKey: phases.JSON(Workspace{})} {
			s = s.Apply(run.Record{Key: key, Event: run.Remembered{Value: value}})
		}
		s.Outcome = &run.Outcome{Conclusion: schemas.Conclusion{Body: phases.JSON(Record{Stage: stage, Verdict: verdict})}}
		return s
	}
	h := phases.History{attempt(3, Fail), attempt(3, Pass), attempt(1, Pass), attempt(2, Undecided), attempt(4, Closed), attempt(1, Fail)}
	if got := Finished(h); !slices.Equal(got, []int{1, 3, 4}) {
		t.Errorf("finished are %v", got)
	}
	plan := schemas.Plan{Stages: []schemas.Stage{{Number: 4}, {Number: 3}, {Number: 2}, {Number: 1}}}
	if got := Remaining(plan, Done(h)); !slices.Equal(got, []int{1, 2}) {
		t.Errorf("remaining are %v", got)
	}
}
