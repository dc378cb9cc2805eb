package review

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestACleanChangeTakesOneRoundAndTwoDispatches(t *testing.T) {
	p, _ := shop(t)
	p.Write(gittest.Files{"staged.txt": "staged\n"})
	p.Git("add", "staged.txt")
	p.Write(gittest.Files{"untracked.txt": "untracked\n", "fee.go": "package shop\n\nconst shippingFee = 6\n"})
	before := untouched(p)

	p.Okstra("review").Want(0, "nothing that blocks", "By reading alone: no test was run.")

	rig.Equal(t, "the checkout", untouched(p), before)
	rig.Equal(t, "the files", reviewed(t, p), "cart.go\nfee.go\nstaged.txt\nuntracked.txt")
	rig.Equal(t, "dispatches, and those of the first round", []int{len(p.Calls()), len(p.Calls(schemas.StepAnalyse))}, []int{2, 2})
	rig.Contains(t, "the prompt", p.Calls()[0].Prompt, "+untracked", "+\treturn total / count", "Average the cart")
	rig.Equal(t, "the verdict", p.Show().Verdict, "PASS")
	p.Okstra("verify").Want(0)
}

func TestWhatIsReviewed(t *testing.T) {
	p, _ := shop(t)
	first := p.Git("rev-parse", "main")
	// Others' work reaches the remote's main and this branch, while the local main lags.
	p.Git("switch", "-q", "--detach", "main")
	p.Commit("Theirs", gittest.Files{"theirs.txt": "theirs\n"})
	p.Git("push", "-q", "origin", "HEAD:main")
	p.Git("switch", "-q", "cart")
	p.Git("rebase", "-q", "origin/main")
	p.Commit("Second", gittest.Files{"second.txt": "second\n"})
	p.Git("branch", "side", "HEAD~1")
	p.Write(gittest.Files{"staged.txt": "staged\n"})
	p.Git("add", "staged.txt")
	p.Write(gittest.Files{"loose.txt": "loose\n"})

	for args, want := range map[string]string{
		"":              "cart.go loose.txt second.txt staged.txt",
		"--staged":      "staged.txt",
		"--base HEAD~1": "loose.txt second.txt staged.txt",
		"HEAD~1":        "cart.go",
		"side":          "cart.go",
		"side..":        "second.txt",
		"main...side":   "cart.go theirs.txt",
		first:           "AGENTS.md cart.go fee.go",
	} {
		p.Okstra(strings.Fields("review " + args)...).Want(0)
		rig.Equal(t, "review "+args, strings.Fields(reviewed(t, p)), strings.Fields(want))
	}
}

func TestAReviewOfOnesOwnBranchNeedsNoBase(t *testing.T) {
	p, _ := shop(t)
	p.Git("push", "-q", "origin", "cart:release")
	p.Git("remote", "set-head", "origin", "release")
	p.Commit("Second", gittest.Files{"second.txt": "second\n"})
	p.Okstra("review").Want(0)
	rig.Equal(t, "since the remote's default", strings.Fields(reviewed(t, p)), []string{"second.txt"})

	p.Git("remote", "remove", "origin")
	p.Git("branch", "--move", "main", "master")
	p.Commit("Third", gittest.Files{"third.txt": "third\n"})
	p.Okstra("review", "--task", "shop/no-remote").Want(0)
	rig.Equal(t, "since master", strings.Fields(reviewed(t, p)), []string{"cart.go", "second.txt", "third.txt"})
}

func TestNothingToReviewAndBadArgumentsStartNoRun(t *testing.T) {
	p, _ := shop(t)
	p.Git("switch", "-q", "main")
	p.Okstra("review").Want(0, "nothing to review: branch main adds nothing to origin/main")
	p.Okstra("review", "--staged").Want(0, "nothing is staged")
	p.Okstra("review", "cart..cart").Want(0, "nothing to review")
	p.Okstra("review", "no-such").Want(2, `"no-such" is no commit, branch, range or pull request`)
	p.Okstra("review", "main..no-such").Want(2, "no such commit")
	p.Okstra("review", "--base", "no-such").Want(2, "no such commit")
	p.Okstra("review", "cart", "--staged").Want(2, "keep one")
	p.Okstra("review", "cart~0", "--post").Want(2, "--post needs a pull request")
	p.Okstra("review", "cart", "--dry-run").Want(0, "2 to 4 dispatches")
	if estimate := p.Okstra("review", "cart", "--dry-run", "--json").Want(0, `"diffTokens"`).Stdout; strings.Contains(estimate, `"diffTokens": 0`) {
		t.Errorf("the estimate lacks the diff:\n%s", estimate)
	}
	if _, err := os.Stat(filepath.Join(p.Dir, ".okstra", "tasks")); err == nil || len(p.Calls()) > 0 {
		t.Errorf("a task was made, or %d workers were asked", len(p.Calls()))
	}
}

func TestAnUpheldBlockerFailsUntilItIsWaived(t *testing.T) {
	p, _ := shop(t)
	p.Script(finding(rig.Claim("1", divides)))
	p.Okstra("review").Want(1, "1 upheld blocker", "F-001 "+divides+" (cart.go:4)", "okstra show default/review-cart --format brief | okstra fix --brief -")
	rig.Equal(t, "dispatches", len(p.Calls()), 3)
	p.Okstra("show", "--format", "brief").Want(0, "Mend: "+divides, "cart.go:4")
	p.Okstra("show", "--format", "sarif").Want(0, `"level": "error"`, `"uri": "cart.go"`)
	p.Okstra("show", "--format", "markdown").Want(0, "# ")
	p.Okstra("show", "--format", "pdf").Want(2, "choose from")

	p.Okstra("answer", "review-cart", "F-001", "--as", "accept-risk", "No cart is empty").Want(0)
	rig.Equal(t, "the verdict", p.Show().Verdict, "PASS")
	p.Okstra("review").Want(0, "1 waiver")
	p.Okstra("show").Want(0, "No cart is empty")
}

func TestAnUndecidedBlockerWaitsForTheOperator(t *testing.T) {
	p, _ := shop(t)
	p.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepVote {
			return c.Ballot(func(rig.Item) schemas.Opinion {
				return schemas.Opinion{Verdict: schemas.Disagree, Reason: "No cart is empty."}
			})
		}
		return finding(rig.Claim("1", divides))(c)
	})
	p.Okstra("review").Want(3, "1 undecided finding", "C-001")
	rig.Equal(t, "dispatches", len(p.Calls()), 3)
	p.Okstra("answer", "review-cart", "C-001", "holds")
	rig.Equal(t, "the verdict", p.Show().Verdict, "FAIL")
	p.Okstra("show", "--format", "sarif").Want(0, `"level": "error"`)
}

func TestAFailingCheckFailsWhateverTheReviewersSay(t *testing.T) {
	p, _ := shop(t)
	p.Configure("workers: [alpha, beta]\nqa: {test: 'test ! -e broken'}")
	p.Write(gittest.Files{"broken": "yes\n"})
	p.Okstra("review").Want(1, "1 failed check", "Run: 1 command (1 failed)")
}

func TestARemovedTestFailsUntilItIsWaived(t *testing.T) {
	p, _ := shop(t)
	const header = "package shop\n\nimport \"testing\"\n"
	p.Commit("Test it", gittest.Files{"cart_test.go": header + "\nfunc TestAverage(t *testing.T) {\n\tif average(4, 2) != 2 {\n\t\tt.Fail()\n\t}\n}\n"})
	p.Commit("Tidy", gittest.Files{"cart_test.go": header})
	p.Okstra("review", "HEAD").Want(1, "TestAverage")
	p.Okstra("answer", p.Show().Task, "C-001", "--as", "accept-risk", "It moved").Want(0)
	rig.Equal(t, "the verdict", p.Show().Verdict, "PASS")
}

func TestReviewingAgain(t *testing.T) {
	p, _ := shop(t)
	p.Script(finding(rig.Claim("1", divides), feeClaim()))
	p.Okstra("review").Want(1)

	// Reviewers who overlook it this time mend nothing.
	p.Script(finding())
	p.Okstra("review").Want(1, "0 mended, 2 standing, 0 new", "1/F-001")
	p.Okstra("answer", "review-cart", "C-001", "--as", "accept-risk", "For now").Want(0)
	rig.Equal(t, "the verdict once that is waived", p.Show().Verdict, "PASS")
	rig.Contains(t, "the prompt", p.Calls()[len(p.Calls())-1].Prompt, `"id": "1/F-001"`, "very same title")

	p.Write(gittest.Files{"cart.go": mendedCart})
	hides := schemas.Claim{ID: "3", Title: "max hides a negative count", Severity: schemas.Minor,
		Evidence: []schemas.Citation{{Path: "cart.go", Line: 4, Quote: "return total / max(count, 1)"}}}
	p.Script(finding(feeClaim(), hides))
	before := len(p.Calls())
	p.Okstra("review").Want(0, "Since review #2: 1 mended, 1 standing, 1 new")
	b := bodyOf(t, p.Show())
	rig.Equal(t, "mended, stands and new", [][]string{b.Mended, b.Stands, b.New},
		[][]string{{divides + " (was 1/F-001)"}, {"F-001 The fee is in euros (was 1/F-002)"}, {"F-002 max hides a negative count"}})
	rig.Equal(t, "dispatches, with no vote on what is minor", len(p.Calls())-before, 2)
}
