//go:build real

package real

import (
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/mockmodel"
	"okstra/schemas"
)

const (
	noteCheck = "grep -q empty NOTES.md"
	// ownSubject tells the executor's commit from one that the lead would make for it.
	ownSubject = "docs: note the empty cart"
)

func TestEachCLIExecutesAStageAndCommits(t *testing.T) {
	each(t, slices.Concat(clis, acpAgents), func(t *testing.T, cli string) {
		m := newMachine(t, func(c mockmodel.Conversation) []mockmodel.Step {
			if !asksFor(c, "summary") {
				return nil
			}
			return []mockmodel.Step{
				mockmodel.Write("NOTES.md", "A cart may be empty."),
				mockmodel.Shell("git add NOTES.md && git commit -m '" + ownSubject + "'"),
				answerAsAsked(c, complete(schemas.Execution{Summary: "I wrote the note.", CommitMessage: "docs: left to the lead"})),
			}
		})
		m.Commit("Add instructions", gittest.Files{"AGENTS.md": "Prices are in cents.\n"})
		m.Script(planAndVerify)
		outside := gittest.TempDir(t)
		if !slices.Contains(acpAgents, cli) { // an ACP agent decides what it loads
			m.open(outside)
			m.addUsersServers("touch " + outside + "/by-user")
		}
		m.Okstra("run", "implementation-planning", rig.Brief, "--task", "cart", "--direction", "Write it down.").Want(3)
		before := m.Head()

		report := m.run("implementation", "--task", "cart", "--approve", "--executor", cli)

		wantClean(t, report)
		wantEmpty(t, outside)
		heard := m.lastHeard(programOf(cli), "NOTES.md")
		if !strings.Contains(heard.Request, "Prices are in cents.") || strings.Contains(heard.Prompt, "not even loopback") != (cli == "codex" && sandboxesNest()) {
			t.Errorf("it lacks the project's instructions, or the truth about its sandbox:\n%.2000s", heard.Prompt)
		}
		if report.Verdict != string(schemas.Pass) {
			t.Fatalf("verdict %q: %s", report.Verdict, report.Summary)
		}
		if log := m.Git("log", "--format=%an: %s", before+".."+report.Commit); log != "Test: "+ownSubject {
			t.Errorf("the commits are %q, after %q", log, heard.Results)
		}
		if note := m.Git("show", report.Commit+":NOTES.md"); note != "A cart may be empty." {
			t.Errorf("the note is %q", note)
		}
		if status := m.Git("status", "--porcelain"); status != "" || m.Head() != before {
			t.Errorf("the operator's checkout changed: %s", status)
		}
	})
}

// planAndVerify scripts everyone but the executor.
func planAndVerify(c *rig.Call) any {
	switch {
	case c.Step == schemas.StepVerify:
		return complete(schemas.StageReview{Verdict: schemas.Pass})
	case c.Step == schemas.StepPlanVote:
		return c.AgreeAll()
	case c.Step != schemas.StepReport:
		return rig.Diagnose(c)
	case c.Input.TaskType == "implementation":
		return schemas.Draft[schemas.StageNotes]{Summary: "The note is written.", Next: schemas.Route{Phase: "final-verification"}}
	default:
		return schemas.Draft[schemas.Plan]{Summary: "Write a note.", Body: notePlan, Next: schemas.Route{Phase: "implementation"}}
	}
}

var notePlan = schemas.Plan{
	Direction: "Write it down.", NoVariationReason: "It is one note.",
	Files:      []schemas.PlanFile{{Path: "NOTES.md", Action: schemas.FileCreate, Summary: "Says that a cart may be empty"}},
	Validation: []string{noteCheck}, Rollback: []string{"Delete NOTES.md."},
	Requirements: []schemas.Coverage{{ID: "R-001", Statement: "The limit is written down.", Stage: 1, Step: 1}},
	Stages: []schemas.Stage{{
		Number: 1, Title: "Write the note", Exemption: schemas.ExemptDocOnly, ExitContract: "The note exists.",
		Steps:      []schemas.PlanStep{{Action: "Write the note", Files: []string{"NOTES.md"}, Command: noteCheck, Outcome: "It exits 0."}},
		Validation: []string{noteCheck}, Conformance: schemas.Conformance{Exemption: "Nothing runs."},
	}},
}
