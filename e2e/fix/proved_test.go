package fix

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

var (
	// The shell's arithmetic takes 08 for a bad octal number. The code before the fix and decimal do not.
	decimal   = try{`expr "$1" '*' 2`, right.cases}
	octalTest = schemas.CheckFile{Path: "octal_test.sh", Content: "sh double.sh 08\n"}
	octal     = schemas.ClaimCheck{Files: []schemas.CheckFile{octalTest}, Command: "sh octal_test.sh"}
)

func fault(title string, in try, check schemas.ClaimCheck) schemas.Claim {
	return schemas.Claim{Title: title, Severity: schemas.Major, Check: check, Evidence: []schemas.Citation{{Path: "double.sh", Line: 1, Quote: strings.Split(in.code, "\n")[0]}}}
}

// breaking has beta raise a finding with a check on the candidate with some code, and all voters disagree.
func breaking(code try, check schemas.ClaimCheck) func(*rig.Call) any {
	return func(c *rig.Call) any {
		if c.Step == schemas.StepVote {
			return c.Ballot(func(rig.Item) schemas.Opinion {
				return schemas.Opinion{Verdict: schemas.Disagree, Reason: "The brief asks for it."}
			})
		}
		if id := idWith(c, code); id != "" && c.Worker == "beta" && len(id) == 1 {
			return review{Findings: []finding{{Candidate: id, Claim: fault("It gets a number wrong", code, check)}}}
		}
		return review{}
	}
}

// wantRounds compares the steps of the batches that workers were given, in order.
func (p project) wantRounds(want string) {
	p.t.Helper()
	var steps []string
	for _, c := range p.Calls() {
		steps = append(steps, string(c.Step))
	}
	rig.Equal(p.t, "the rounds", strings.Join(slices.Compact(steps), " "), want)
}

// repairing has both workers write code that fails the check octal, which a reviewer gives for only one, and then repair it.
func (p project) repairing(repair func(*rig.Call) any) {
	p.Script(func(c *rig.Call) any {
		switch {
		case c.Step != schemas.StepExecute:
			return breaking(right, octal)(c)
		case strings.Contains(c.Prompt, "It gets a number wrong"):
			rig.Contains(p.t, "the repair's prompt", c.Prompt, octal.Command, "disputes")
			return repair(c)
		case c.Worker == "alpha":
			return p.write(c, right)
		default:
			return p.write(c, wordy)
		}
	})
}

func TestAProvedFindingTakesItsCandidateOutInTwoRounds(t *testing.T) {
	for name, c := range map[string]struct {
		broken try
		check  schemas.ClaimCheck
		says   string
	}{
		"a regression":    {try{"echo $(($1*2))", right.cases}, octal, "passed on its base"},
		"a part not done": {try{"echo $(($1 > 9 ? $1 : $1*2))", right.cases}, schemas.ClaimCheck{Command: `[ "$(sh double.sh 12)" = 24 ]`}, "part of the job undone"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.script(c.broken, decimal, breaking(c.broken, c.check))
			p.fix("--action", "skip").Want(0, "a finding holds against")
			p.wantCode(p.Repo, decimal)
			p.wantRounds("execute verify")
			rig.Contains(t, "the report", strings.Join(strings.Fields(gittest.At(t, p.RunDir(p.Show())).Read("report.md")), " "), c.says)
			p.Okstra("verify").Want(0)
		})
	}
}

func TestARepairTakesFourRoundsAndShipsTheCheck(t *testing.T) {
	p := newProject(t)
	p.repairing(func(c *rig.Call) any { return p.write(c, decimal) })
	p.fix("--action", "skip").Want(0)
	p.wantRounds("execute verify execute verify")
	p.wantCode(p.Repo, decimal)
	rig.Equal(t, "findings, one for each candidate that failed the check", len(p.Show().Findings), 2)
	rig.Equal(t, "the regression test", p.Git("show", branch+":"+octalTest.Path)+"\n", octalTest.Content)
	p.Okstra("verify").Want(0)
}

func TestARepairMustPassTheCheckAsItWasWritten(t *testing.T) {
	p := newProject(t)
	p.repairing(func(c *rig.Call) any {
		gittest.At(t, c.Dir).Write(gittest.Files{octalTest.Path: "sh double.sh 8\n"})
		return p.write(c, try{"echo $((2 * $1))", right.cases})
	})
	p.fix("--action", "push", "--pr-text", "accept").Want(1, "It gets a number wrong")
	p.wantRounds("execute verify execute verify")
	p.wantNoPush()
	p.Okstra("verify").Want(0)
}

func TestACheckThatAnAuthorDisputesIsVotedOn(t *testing.T) {
	for name, c := range map[string]struct {
		code try
		exit int
	}{
		"on new code, all vote":                     {try{"echo $((2 * $1))", right.cases}, 0},
		"on the same code, its reviewer may insist": {right, 3},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.repairing(func(call *rig.Call) any {
				var input struct {
					Repair struct{ Findings []rig.Item }
				}
				if err := json.Unmarshal(call.RawInput, &input); err != nil {
					t.Error(err)
				}
				gittest.At(t, call.Dir).Git("clean", "-fq", octalTest.Path)
				return struct {
					solution
					Disputes []schemas.Dispute `json:"disputes"`
				}{p.write(call, c.code), []schemas.Dispute{{ID: input.Repair.Findings[0].ID, Reason: "08 is no number now."}}}
			})
			p.fix("--action", "skip").Want(c.exit)
			p.wantRounds("execute verify execute verify vote")
			rig.Contains(t, "the voter's prompt", p.Calls(schemas.StepVote)[0].Prompt, "08 is no number now.")
		})
	}
}

func TestACheckThatProvesNothingLeavesItToTheVote(t *testing.T) {
	for name, command := range map[string]string{
		"it fails by chance":     `echo >>"$HOME/runs"; [ "$(wc -l <"$HOME/runs")" -gt 1 ]`,
		"the base passes by it":  `grep -q '^echo $1$' double.sh && mkdir "$HOME/once"`,
		"it cannot run":          `grep -q '(' double.sh && no-such-program`,
		"it fails on everything": "false",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.Allow(p.Home)
			p.script(right, narrow, breaking(right, schemas.ClaimCheck{Command: command}))
			p.fix("--action", "skip").Want(3)
			p.wantRounds("execute verify vote")
			rig.Equal(t, "the verdict", p.Show().Verdict, "undecided")
		})
	}
}

func TestNobodyVotesOnACandidateThatHasLost(t *testing.T) {
	p := newProject(t)
	p.script(right, narrow, breaking(narrow, schemas.ClaimCheck{}))
	p.fix("--action", "skip").Want(0)
	p.wantCode(p.Repo, right)
	p.wantRounds("execute verify")
}

func TestAReviewIsProvedInOneRoundAndHandsItsCheckToTheFix(t *testing.T) {
	p := newProject(t)
	p.Git("switch", "-qc", "double")
	p.Commit("Double it", gittest.Files{"double.sh": right.code + "\n"})
	p.Script(func(c *rig.Call) any {
		claims := []schemas.Claim{fault("It reads 08 as octal", right, octal), fault("Nor can it read 09", right, octal)}
		if c.Worker == "beta" {
			claims = []schemas.Claim{fault("A leading zero breaks it", right, schemas.ClaimCheck{Command: "sh double.sh 09"}), fault("It overflows", right, schemas.ClaimCheck{})}
		}
		return schemas.Analysis{Findings: claims}
	})
	p.Okstra("review").Want(1, "1 upheld blocker")
	p.wantRounds("analyse")
	rig.Equal(t, "what is merged into the blocker", p.Show().Findings[0].Merged, []string{"F-002", "F-003"})
	p.Okstra("verify").Want(0)

	handed := p.Okstra("show", "--format", "brief").Want(0, "It overflows", "see first whether it holds").Stdout
	gittest.At(t, p.Home).Write(gittest.Files{"brief.md": handed})
	// It passes its own test, and one of the two checks.
	partial := try{`[ "$1" != 08 ] || set -- 8; ` + right.code, `[ "$(sh double.sh 08)" = 16 ]`}
	p.script(partial, try{decimal.code, partial.cases}, func(c *rig.Call) any { return review{Prefer: idWith(c, partial)} })
	p.Okstra("fix", "--brief", p.Home+"/brief.md", "--task", task, "--action", "skip").Want(0, "a finding holds against")
	p.wantRounds("analyse execute verify")
	p.wantCode(p.Repo, decimal)
	rig.Equal(t, "the regression test", p.Git("show", branch+":"+octalTest.Path)+"\n", octalTest.Content)
}
