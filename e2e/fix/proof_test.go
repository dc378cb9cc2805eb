package fix

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// bothWrite has each worker write files and answer with kind and command.
func (p project) bothWrite(files gittest.Files, kind, command string, more ...func(dir string)) {
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepExecute {
			return review{}
		}
		gittest.At(p.t, c.Dir).Write(files)
		for _, do := range more {
			do(c.Dir)
		}
		s := solution{Summary: "Done.", CommitMessage: "fix: double the number", Kind: kind}
		s.Test.Command = command
		return s
	})
}

func TestEachKindOfChangeIsHeldToItsClaim(t *testing.T) {
	for name, c := range map[string]struct {
		files         gittest.Files
		kind, command string
		exit          int
		says          string
	}{
		"a refactor":            {gittest.Files{"double.sh": "n=$1\necho $n\n"}, "refactor", "", 0, "Proof: kept."},
		"one that mends a bug":  {gittest.Files{"double.sh": right.code + "\n", "double_test.sh": right.cases}, "refactor", "sh double_test.sh", 1, "claims to be a refactor"},
		"prose":                 {gittest.Files{"README.md": "Echoes.\n", "double.sh": "# Echoes.\necho $1\n"}, "prose", "", 0, "Proof: kept."},
		"tests with code":       {gittest.Files{"double.sh": "n=$1\necho $n\n", "double_test.sh": "true\n"}, "tests", "", 1, "alters what double.sh does"},
		"a comment for a fix":   {gittest.Files{"double.sh": "echo $1 # doubles\n"}, "", "grep -q doubles double.sh", 1, "alters only comments"},
		"a search for the code": {gittest.Files{"double.sh": right.code + "\n"}, "", "grep -qF '* 2' double.sh", 1, "search the source"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.Configure("workers: [alpha, beta]\nqa: {test: '[ $(sh double.sh 0) = 0 ]'}")
			p.bothWrite(c.files, c.kind, c.command)
			p.fix("--action", "skip").Want(c.exit, c.says)
			if c.exit == 0 {
				rig.Equal(t, "rounds of writing", len(p.Calls(schemas.StepExecute)), 2)
				rig.Contains(t, "the reviewer's prompt", p.Calls(schemas.StepVerify)[0].Prompt, "a `kind` that does not do the job")
			}
		})
	}
}

func TestAModeIsBehaviour(t *testing.T) {
	p := newProject(t)
	p.bothWrite(nil, "", "./double.sh 1", func(dir string) {
		if err := os.Chmod(filepath.Join(dir, "double.sh"), 0o755); err != nil {
			t.Error(err)
		}
	})
	p.fix("--action", "skip").Want(0, "Proof: shown.")
}

func TestReviewersAndThePullRequestLearnWhatNoTestHolds(t *testing.T) {
	p := newProject(t)
	p.Configure("workers: [alpha, beta]\nmutation-time: 1h")
	p.bothWrite(gittest.Files{"double.sh": right.code + "\n", "half.sh": "echo $(($1 / 2))\n", "double_test.sh": right.cases}, "", "sh double_test.sh")
	p.Okstra("fix", "double a number, and half it", "--task", task, "--action", "push", "--pr-text", "accept").Want(0, "the tests pass with 1 of 2 hunks undone")
	rig.Equal(t, "unheld", p.Show().Unheld, []schemas.Lines{{File: "half.sh", First: 1, Last: 1}})
	rig.Contains(t, "the reviewer's prompt", p.Calls(schemas.StepVerify)[0].Prompt, "@@ [okstra: no new test holds half.sh:1]")
	rig.Contains(t, "the pull request", p.gh.PRs()[0].Body, "Proof: shown.", "half.sh:1")
}

func TestASearchOfTheSourceIsNotHeldAgainstAnotherCandidate(t *testing.T) {
	p := newProject(t)
	p.script(try{right.code, "grep -qF '* 2' double.sh"}, wordy, nil)
	p.fix("--action", "push", "--pr-text", "accept").Want(0, "did not pass: the tests answer to comments")
	p.wantCode(p.origin, wordy)
	if said := p.Show().Summary + p.gh.PRs()[0].Body; strings.Contains(said, "fails the test of") || strings.Contains(said, "another solution") {
		t.Errorf("the search counts against the pick:\n%s", said)
	}
}
