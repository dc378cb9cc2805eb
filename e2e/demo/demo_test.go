// Package demo tests that `okstra demo` shows what it says it does.
package demo

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/koreantest"
	"okstra/phases/catalog"
	"okstra/schemas"
)

func TestMain(m *testing.M) { rig.Main(m) }

// play runs a demo for an operator whose own config names a critic, and leaves them in its sample.
func play(t *testing.T, args ...string) (*rig.Project, rig.Result) {
	p := operator(t)
	return p, playIn(t, p, args...)
}

func operator(t *testing.T) *rig.Project {
	p := rig.In(t, gittest.At(t, gittest.TempDir(t)))
	p.Configure("critic: gamma")
	gh := ghtest.New(t)
	gh.LogOut()
	p.Env = append(p.Env, "PATH="+gh.Path())
	return p
}

func playIn(t *testing.T, p *rig.Project, args ...string) rig.Result {
	p.Cwd = p.Dir
	result := p.Okstra(append([]string{"demo", "--plain", "--fast", "--dir", p.Dir}, args...)...)
	rig.Equal(t, "dispatches to the operator's own providers", len(p.Calls()), 0)
	p.Cwd = filepath.Join(p.Dir, "project")
	return result
}

func TestTheDiagnosis(t *testing.T) {
	t.Parallel()
	p, result := play(t, "error-analysis")
	result.Want(0, "the workers are scripted", "user-confirm C-001")
	findings := p.Show().Findings
	rig.Equal(t, "the merged finding's sources", findings[0].Sources, []string{"scripted-a:1", "scripted-b:1"})
	rig.Equal(t, "the dispute that a check settles", findings[1].Class, schemas.Reproduced)
	rig.Equal(t, "the refuted finding", findings[2].Class, schemas.WorkerUnique)
	rig.Equal(t, "the invented citation", findings[3].Evidence[0].Check, schemas.CheckNotFound)
}

func TestAllEndsInAPushedFix(t *testing.T) {
	t.Parallel()
	p, result := play(t, "all", "--yes")
	result.Want(0, "implementation #2: blocked", "implementation #3: completed", "Branch empty-cart-by-hand is pushed", "Repair 1 of 3: these checks fail: docs", "was merged. The task is archived")

	passes := func(dir string) bool {
		cmd := exec.Command("sh", "test.sh")
		cmd.Dir = dir
		return cmd.Run() == nil
	}
	p.Git("clone", "--quiet", "--branch", "okstra/shop/empty-cart/stage-2", "origin.git", "pushed")
	rig.Equal(t, "the tests pass on the base", passes(p.Cwd), false)
	rig.Equal(t, "the tests pass on the pushed branch", passes(filepath.Join(p.Dir, "pushed")), true)
	rig.Equal(t, "the checkout", gittest.At(t, p.Cwd).Git("status", "--porcelain", "--branch"), "## main...origin/main")
}

func TestEveryTaskTypeHasADemo(t *testing.T) {
	t.Parallel()
	// Each of these goes on where the one before it stopped, and would otherwise play that again.
	road := []string{"error-analysis", "implementation-option-selection", "implementation-planning", "implementation", "final-verification", "release-handoff"}
	walks := [][]string{road}
	for _, taskType := range catalog.Types() {
		if !slices.Contains(road, taskType.Name) {
			walks = append(walks, []string{taskType.Name})
		}
	}
	for _, goals := range walks {
		t.Run(goals[0], func(t *testing.T) {
			t.Parallel()
			p := operator(t)
			for _, goal := range goals {
				playIn(t, p, goal, "--yes").Want(0)
				report := p.Show()
				rig.Equal(t, "the last run", report.TaskType, goal)
				if status := report.Next.Status; status != schemas.NextReady && status != schemas.NextTerminal {
					t.Errorf("%s ends with a next step that is %s", goal, status)
				}
				p.Okstra("verify").Want(0)
				t.Run("the reports and questions of "+goal+" have no label left in English", func(t *testing.T) { koreantest.Check(t, p.Cwd, true) })
			}
		})
	}
}

func TestAFolderOfTheOperatorsIsLeftAlone(t *testing.T) {
	t.Parallel()
	p := rig.New(t, gittest.Files{"project/mine.txt": "mine"})
	p.Okstra("demo", "--dir", p.Dir).Want(2, "is not the demo's")
	p.Okstra("demo", "nonsense").Want(2, "all, ")
	rig.Equal(t, "git status", p.Git("status", "--porcelain"), "")
}
