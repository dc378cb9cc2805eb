// Package review tests `okstra review` from outside.
package review

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	safeCart   = "package shop\n\nfunc average(total, count int) int {\n\treturn total\n}\n"
	mendedCart = "package shop\n\nfunc average(total, count int) int {\n\treturn total / max(count, 1)\n}\n"
	divides    = "average divides by zero"
)

// shop returns a project whose branch cart brings the bug that [rig.Claim] cites, and whose workers find nothing.
func shop(t *testing.T) (p *rig.Project, origin gittest.Repo) {
	t.Helper()
	t.Parallel()
	p = rig.New(t, gittest.Files{"cart.go": safeCart, "fee.go": "package shop\n\nconst shippingFee = 5\n", "AGENTS.md": "Prices are in cents.\n"})
	origin = p.AddOrigin()
	p.Git("switch", "-qc", "cart")
	p.Commit("Average the cart", rig.ShopFiles())
	p.Script(finding())
	return p, origin
}

// finding has alpha raise claims, and beta agree with them.
func finding(claims ...schemas.Claim) func(*rig.Call) any {
	return func(c *rig.Call) any {
		switch {
		case c.Step == schemas.StepVote:
			return c.AgreeAll()
		case c.Worker == "alpha":
			return schemas.Analysis{Findings: append([]schemas.Claim{}, claims...)}
		default:
			return rig.Raw(`{"findings":[]}`)
		}
	}
}

func feeClaim() schemas.Claim {
	return schemas.Claim{
		ID: "2", Title: "The fee is in euros", Detail: "Ask @dana.", Severity: schemas.Minor,
		Evidence: []schemas.Citation{{Path: "fee.go", Line: 3, Quote: "const shippingFee = 5"}},
	}
}

type body struct {
	Base, Head, Posted  string
	Mended, Stands, New []string
}

func bodyOf(t *testing.T, report schemas.Report) (b body) {
	t.Helper()
	if err := json.Unmarshal(report.Body, &b); err != nil {
		t.Fatalf("%v in the report of a run that is %s: %s", err, report.Status, report.Summary)
	}
	return b
}

// reviewed returns the files of the last review's change.
func reviewed(t *testing.T, p *rig.Project) string {
	t.Helper()
	b := bodyOf(t, p.Show())
	return p.Git("diff", "--name-only", b.Base, b.Head)
}

// untouched is all of the operator's that a review must leave as it is.
func untouched(p *rig.Project) []string {
	index, _ := os.ReadFile(filepath.Join(p.Dir, ".git", "index"))
	return []string{string(index), p.Git("for-each-ref"), p.Git("--no-optional-locks", "status", "--porcelain", "--branch"), p.Git("worktree", "list")}
}
