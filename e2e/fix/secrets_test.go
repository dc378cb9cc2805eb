package fix

import (
	"crypto/rand"
	"io/fs"
	"os"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// withSecret gives the project a .env that workers get a copy of, and returns the secret in it.
func (p project) withSecret() string {
	value := "made-up-" + rand.Text()
	p.Write(gittest.Files{".env": "MODE=development\nSHOP_TOKEN=" + value + "\n"})
	p.Configure("worktree: {copy: [.env]}")
	return value
}

func (p project) wantUnstored(value string) {
	p.t.Helper()
	_ = fs.WalkDir(os.DirFS(p.Dir), ".okstra", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(p.Read(name), value) {
			p.t.Errorf("%s holds the secret", name)
		}
		return err
	})
}

func TestARepairRemovesASecretAndNoneIsPosted(t *testing.T) {
	p := newProject(t)
	value := p.withSecret()
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepExecute {
			return review{}
		}
		given := right
		if !strings.Contains(c.Prompt, "adds a secret (SHOP_TOKEN)") {
			given.cases += "\n# " + value
		}
		c.Say("It is " + value)
		s := p.write(c, given)
		s.Summary, s.CommitMessage = "I tried "+value+" on "+c.Dir+"/double.sh", "fix: double it\n\nTried with "+value+" in "+p.Dir+"/double.sh"
		return s
	})
	p.fix("--action", "push").Want(0)

	rig.Equal(t, "fixes and repairs", len(p.Calls(schemas.StepExecute)), 4)
	published := p.origin.Git("log", "--all", "--patch") + p.gh.PRs()[0].Body
	rig.Contains(t, "what is published", published, "Tried with [redacted SHOP_TOKEN] in double.sh", " on double.sh")
	for _, private := range []string{value, p.Dir, p.Home} {
		if strings.Contains(published, private) {
			t.Errorf("%s is published:\n%s", private, published)
		}
	}
	p.wantUnstored(value)
}

func TestOneWaiverServesTheGateAndThePush(t *testing.T) {
	p := newProject(t)
	value := p.withSecret()
	leaky := try{right.code, right.cases + "\n# " + value}
	p.script(leaky, leaky, nil)
	p.fix("--action", "push").Want(1, "double_test.sh:2: commit ", "adds a secret (SHOP_TOKEN)")
	p.wantNoPush()

	p.Okstra("answer", task, "C-001", "--as", "accept-risk", "It is revoked.").Want(0)
	p.Okstra("run", "release-handoff", "--task", task, "--action", "push", "--base", "main", "--pr-text", "accept").Want(0)
	p.wantCode(p.origin, right)
	p.wantUnstored(value)
}

func TestASecretInTheHistoryBeneathTheWorkHoldsThePush(t *testing.T) {
	p := newProject(t)
	value := p.withSecret()
	for _, content := range []string{value, ""} {
		p.Write(gittest.Files{"notes": content})
		p.Git("add", "notes")
		p.Git("commit", "-qm", "Take notes")
	}
	p.script(right, right, nil)
	p.fix("--action", "push").Want(3, "notes:1: commit ", "stays in the history")
	p.Okstra("answer", task, "C-001", "mend").Want(0)
	p.Okstra("resume", task).Want(1, "was not pushed")
	p.wantNoPush()

	p.Okstra("run", "release-handoff", "--task", task, "--action", "push", "--base", "main", "--pr-text", "accept").Want(3, "stays in the history")
	p.Okstra("answer", task, "C-002", "--as", "accept-risk", "It is revoked.").Want(0)
	p.Okstra("resume", task).Want(3, "is unpushed, lies beneath the work")
	p.Okstra("answer", task, "C-003", "include").Want(0)
	p.Okstra("resume", task).Want(0)
	p.wantCode(p.origin, right)
	rig.Contains(t, "the waivers", p.Read(".okstra/tasks/"+task+"/waivers.yaml"), "notes:1 secret", "It is revoked.")
	p.wantUnstored(value)
}
