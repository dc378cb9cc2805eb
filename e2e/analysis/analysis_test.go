// Package analysis tests a whole error analysis, and through it what all task types share.
package analysis

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/schemas"
)

func TestMain(m *testing.M) { rig.Main(m, rig.Race()) }

func analyse(p *rig.Project, flags ...string) rig.Result {
	return p.Okstra(append([]string{"run", "error-analysis", rig.Brief, "--task", "shop/bug"}, flags...)...)
}

func classes(r schemas.Report) map[string]schemas.Class {
	byID := map[string]schemas.Class{}
	for _, f := range r.Findings {
		byID[f.ID] = f.Class
	}
	return byID
}

func TestCheckpointsComeInOrder(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	result := analyse(p, "--workers", "alpha:big,beta").Want(0)

	got := result.Checkpoints()
	for i := range got { // which worker is first to finish is up to the machine
		got[i] = regexp.MustCompile(`collect worker=\w+`).ReplaceAllString(got[i], "collect worker=W")
	}
	rig.Equal(t, "checkpoints", got, []string{
		"phase-1-intake reading task bundle",
		"phase-1-intake complete",
		"phase-2-prompts preparing 2 worker prompts",
		"phase-3-team-create backend=pty",
		"phase-4-dispatch worker=alpha model=big",
		"phase-4-dispatch worker=beta model=default",
		"phase-5-poll pending=2 done=0",
		"phase-5-collect worker=W status=completed",
		"phase-5-poll pending=1 done=1",
		"phase-5-collect worker=W status=completed",
		"phase-batch-cleanup panes=2",
		"phase-5.5-convergence round=1 queue=2",
		"phase-batch-cleanup panes=2",
		"phase-6-synthesis dispatching report-writer-worker",
		"phase-7-persist updating manifests",
		"phase-7-teardown shutting-down-workers",
		"complete final-report=.okstra/tasks/shop/bug/runs/error-analysis/001/report.md",
	})
	rig.Equal(t, "lines on stdout", strings.Count(result.Stdout, "\n"), len(got))
	rig.Equal(t, "git status", p.Git("status", "--porcelain"), "")

	report := p.Show()
	rig.Equal(t, "next", report.Next, schemas.Next{Phase: "implementation-option-selection", Status: schemas.NextReady, Rationale: "The cause is known."})
	for _, call := range p.Calls(schemas.StepAnalyse) {
		saved, err := os.ReadFile(filepath.Join(p.RunDir(report), "prompts", "analyse."+call.Worker+".1.md"))
		if err != nil || string(saved) != call.Prompt {
			t.Errorf("the saved prompt of %s is not the one sent: %v", call.Worker, err)
		}
		if strings.HasPrefix(call.Dir, p.Dir) {
			t.Errorf("%s ran in the operator's checkout", call.Worker)
		}
	}
}

func TestVotesMergeRefuteAndCatchInventedCitations(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	invented, moved := rig.Claim("2", "invented"), rig.Claim("7", "division")
	invented.Evidence[0].Quote, moved.Evidence[0].Line = "no such code", 1
	claims := map[string][]schemas.Claim{
		"alpha": {rig.Claim("1", "division"), invented},
		"beta":  {moved},
		"gamma": {rig.Claim("1", "wrong")},
	}
	p.Script(func(c *rig.Call) any {
		switch c.Step {
		case schemas.StepAnalyse:
			return schemas.Analysis{Findings: claims[c.Worker]}
		case schemas.StepVote:
			return c.Ballot(func(item rig.Item) schemas.Opinion {
				if item.Title == "wrong" {
					return schemas.Opinion{Verdict: schemas.Disagree, Reason: "It is guarded."}
				}
				if item.Title == "division" && c.Worker == "beta" {
					return schemas.Opinion{Verdict: schemas.Agree, SameAs: c.Input.Own[0].ID}
				}
				return schemas.Opinion{Verdict: schemas.Agree}
			})
		default:
			return rig.Diagnose(c)
		}
	})
	analyse(p, "--workers", "alpha,beta,gamma").Want(0)

	report := p.Show()
	rig.Equal(t, "classes", classes(report), map[string]schemas.Class{"F-001": schemas.FullConsensus, "F-002": schemas.FullConsensus, "F-004": schemas.WorkerUnique})
	rig.Equal(t, "sources", report.Findings[0].Sources, []string{"alpha:1", "beta:7"})
	rig.Equal(t, "an invented citation", report.Findings[1].Evidence[0].Check, schemas.CheckNotFound)
	rig.Equal(t, "undecided in spite of the votes", report.Findings[1].Undecided(), true)
	for _, call := range p.Calls(schemas.StepVote) {
		if seen := call.Prompt + string(call.RawInput); slices.ContainsFunc([]string{"alpha", "beta", "gamma"}, func(name string) bool { return strings.Contains(seen, name) }) {
			t.Errorf("the vote of %s was not blind:\n%s", call.Worker, seen)
		}
	}

	p.Okstra("verify").Want(0, "verifies")
	path := filepath.Join(p.RunDir(report), "report.json")
	stored, _ := os.ReadFile(path)
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(string(stored), "worker-unique", "full-consensus")), 0o600); err != nil {
		t.Fatal(err)
	}
	p.Okstra("verify").Want(1, "F-004 class")
}
