package review

import (
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
)

func TestARenameIsShownAsOneAndMendsNothing(t *testing.T) {
	p, _ := shop(t)
	p.Script(finding(rig.Claim("1", divides)))
	p.Okstra("review").Want(1)
	p.Git("mv", "cart.go", "basket.go")
	p.Git("mv", "fee.go", "charge.go")
	p.Script(func(*rig.Call) any { return rig.Raw(`{"findings":[],"mended":["1/F-001"]}`) })
	p.Okstra("review").Want(1, "(2 files)", "0 mended, 1 standing", divides+" (basket.go:4)")
	prompt := p.Calls()[len(p.Calls())-1].Prompt
	if !strings.Contains(prompt, "rename to charge.go") || strings.Contains(prompt, "shippingFee") {
		t.Errorf("the prompt does not show a rename:\n%s", prompt)
	}
}

func TestWhatGitCallsBinaryIsShownOrNamed(t *testing.T) {
	p, _ := shop(t)
	p.Commit("Hide", gittest.Files{
		".gitattributes": "cart.go -diff\n", "pay it.js": "// \x00\nbyNul = 1\n", "drop.sql": "\xff\xfeD\x00R\x00O\x00P\x00\n\x00",
		"a.png": "\x89PNG\x00\x00\x01\x02", "tool.so": "\x7fELF\x00\x00\x01\x02",
	})
	p.Okstra("review").Want(0, "Binary, and so not shown to reviewers: tool.so, a.png.")
	rig.Contains(t, "the prompt", p.Calls()[0].Prompt, "+\treturn total / count", "+++ b/pay it.js\n@@ -0,0 +1,2 @@\n+// ␀\n+byNul = 1", "+DROP\n")
}

func TestBranchesWithLikeNamesShareNoTaskAndNoWaiver(t *testing.T) {
	p, _ := shop(t)
	p.Script(finding(rig.Claim("1", divides)))
	p.Git("switch", "-qc", "fix/cart")
	p.Okstra("review").Want(1)
	p.Okstra("answer", "review-fix-cart", "F-001", "--as", "accept-risk", "A spike").Want(0)
	p.Git("switch", "-qc", "fix-cart")
	p.Okstra("review").Want(1)
	own := p.Show().Task
	p.Okstra("review", "fix/cart").Want(0, "1 waiver")
	rig.Equal(t, "the task of the first", p.Show().Task, "default/review-fix-cart")
	p.Okstra("review").Want(1, "Since review #1")
	rig.Equal(t, "the task of the second", p.Show().Task, own)
}
