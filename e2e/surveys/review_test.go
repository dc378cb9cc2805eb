package surveys_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/schemas"
)

// drafting has alpha raise claims as F-001 and on, all agree, and the writer give body.
func drafting(body any, claims ...schemas.Claim) func(*rig.Call) any {
	return func(c *rig.Call) any {
		switch {
		case c.Step == schemas.StepVote:
			return c.AgreeAll()
		case c.Step == schemas.StepReport:
			return schemas.Draft[any]{Summary: "The gist.", Body: body}
		case c.Worker == "alpha":
			return schemas.Analysis{Findings: claims}
		default:
			return rig.Raw(`{"findings":[]}`)
		}
	}
}

func point(name, finding string) schemas.SurveyPoint {
	return schemas.SurveyPoint{Name: name, Statement: "All about " + name + ".", Findings: []string{finding}}
}

func TestAnAnalysisKeepsOnlyEntryPointsAndEvidenceInsideItsScope(t *testing.T) {
	entered := claim("entered next door", "shopping/list.go")
	entered.Evidence = append(entered.Evidence, claim("", "shop/cart.go").Evidence...)
	p := newShop(t, drafting(schemas.ProjectMap{
		Components:  []schemas.SurveyPoint{point("Cart", "F-002"), point("Wire", "F-003")},
		EntryPoints: []schemas.SurveyPoint{point("Inside", "F-001"), point("Outside", "F-002")},
	}, claim("the cart", "shop/cart.go"), entered, claim("generated", "shop/gen/wire.go")))
	p.Okstra("run", "project-analysis", "map it", "--scope", "nowhere").Want(2, "--scope", `"nowhere"`)
	p.Pipe("---\nscan-scope: shop, typo\nout-of-scope: web\n---\nmap it", "run", "project-analysis", "--brief", "-", "--task", "map", "--exclude", "gen").
		Want(0, `no file or folder "typo"`, "PC-001 Cart: All about Cart. [shop/cart.go:3]")
	wantAll(t, lastPrompt(p), "# The scope", "shop, without gen\n")
	report := p.Show()
	wantAnalysis(t, report, "", "", "Components/PC-001Cart", "Entry points/PE-001Inside")
	wantAll(t, p.Read(report.ReportPath), "outside the scope", "Wire: F-003", "Outside: F-002")

	p.Okstra("answer", "map", "C-001", "accept").Want(0)
	p.Script(rig.Diagnose)
	p.Okstra("run", "error-analysis", rig.Brief)
	wantAll(t, lastPrompt(p), "It covers only shop, without gen.")
}

func TestAMapsLinksMustNameItsOwnComponents(t *testing.T) {
	link := func(from, to string) schemas.SurveyLink {
		return schemas.SurveyLink{From: from, To: to, Findings: []string{"F-001"}}
	}
	p := newShop(t, drafting(schemas.ProjectMap{
		Components: append(points("Cart", "Tax"), point("Hunch", "F-009")), Features: points("Browse"),
		Links: []schemas.SurveyLink{link("cart", "Tax"), link("Cart", "Bank"), link("Hunch", "Cart"), link("Browse", "Cart")},
	}, claim("the cart", "shop/cart.go")))
	p.Okstra("run", "project-analysis", "map it").Want(0, "no component of the map: Cart → Bank, Hunch → Cart, Browse → Cart.")
	wantAnalysis(t, p.Show(), "", "", "Components/PC-001Cart", "Components/PC-002Tax", "Features/PF-001Browse", "Links/PL-001Cart → Tax")
	if writes := len(p.Calls(schemas.StepReport)); writes != 1 {
		t.Errorf("the writer was paid %d times", writes)
	}
}

func TestChangeImpactHandsOnOnlyPlanningConstraintsAndUnknowns(t *testing.T) {
	p := newShop(t, drafting(schemas.ChangeImpact{
		Touches: points("Totals"), MustStay: points("Rounding"), Constraints: points("Migrate first"), Unknowns: points("Other readers"),
	}, claim("rewrite the cart", "shop/cart.go")))
	p.Okstra("run", "change-impact-analysis", "add tax", "--task", "shop/tax").Want(0, "CT-001 Totals")
	p.Script(rig.Diagnose)
	p.Okstra("run", "error-analysis", "--task", "shop/tax")
	_, handed, _ := strings.Cut(lastPrompt(p), `"constraints"`)
	constraints, unknowns, _ := strings.Cut(handed, `"unknowns"`)
	wantAll(t, constraints, "CM-001 Rounding", "CC-001 Migrate first")
	wantAll(t, unknowns, "CU-001 Other readers")
	wantNone(t, lastPrompt(p), "Totals", "rewrite the cart", "The gist.")
}

func TestARevisionCoversTheWholeScopeAgainAndAnswersEachIDInARow(t *testing.T) {
	cart := claim("the cart", "shop/cart.go")
	p := newShop(t, drafting(schemas.FeatureTrace{Flow: points("Add", "Pay", "Ship"), Rules: points("Limit", "Tax")}, cart))
	p.Okstra("run", "feature-analysis", "trace it", "--feature", "the checkout", "--scope", "shop", "--task", "trace").Want(0)
	p.Okstra("answer", "trace", "C-001", "--as", "request-revision", "ff-2 is wrong, FR-001 and FR-002 are thin, and FR-009 too.").
		Want(0, "FF-002 Pay\n  FR-001 Limit\n  FR-002 Tax", "has no FR-009")

	flow := points("Browse", "Pay", "Add")
	flow[1].Statement = "It is paid last."
	p.Script(drafting(schemas.FeatureTrace{Flow: flow, Rules: points("Tax"), Revision: []schemas.ReviewReply{
		{ID: "FF-002", Answer: "Corrected.", Findings: []string{"F-001"}}, {ID: "FR-002", Answer: "Rewritten."}, {ID: "FF-001", Answer: "Unasked."},
	}}, cart))
	p.Okstra("run", "--task", "trace").Want(0,
		"FF-002 Pay (changed): Corrected.", "FR-001 Limit (gone): not answered", "FR-002 Tax (unchanged): Rewritten.",
		"note: The revision does not answer FR-001", "your review did not name: FF-003 Ship.")
	wantAll(t, lastPrompt(p), "<attachment>\nthe checkout", "# The scope\n\n<attachment>\nshop\n", "Cover the whole scope again", "- FF-002 Pay")
	report := p.Show()
	wantAnalysis(t, report, "", "", "Flow/FF-004Browse", "Flow/FF-002Pay", "Flow/FF-001Add", "Rules/FR-002Tax")
	wantAll(t, p.Read(report.ReportPath), "Answers to your review", "F-001 (upheld)")
	wantNone(t, p.Read(report.ReportPath), "Unasked.")
	p.Okstra("verify", "trace").Want(0)

	p.Okstra("answer", "trace", "C-002", "--as", "request-revision", "Too short.").Want(0, "names no id")
	p.Okstra("run", "--task", "trace", "--scope", "shop/cart.go").Want(0, "C-002 the review as a whole: not answered", "that of the analysis it revises was shop.")
}

func TestAReviewThatTheHTMLReportExportsIsTakenIn(t *testing.T) {
	p := newShop(t, analyse("Browse"))
	exported := func() string {
		page := p.Read(strings.TrimSuffix(p.Show().ReportPath, ".md") + ".html")
		form := regexp.MustCompile(`data-task="(.*?)" data-question="(.*?)" data-report="(.*?)"`).FindStringSubmatch(page)
		if form == nil {
			t.Fatalf("the report has no form:\n%s", page)
		}
		return fmt.Sprintf(`{"task": %q, "question": %q, "report": %q, "decision": "request-revision", "entries": [{"id": "PF-001", "note": "It is two."}]}`, form[1], form[2], form[3])
	}
	p.Okstra("run", "project-analysis", "map the shop", "--task", "map").Want(0)
	overtaken := exported()
	p.Okstra("run", "project-analysis", "--task", "map").Want(0)
	p.Pipe(overtaken, "answer", "--review", "-").Want(2, "C-001 is obsolete")
	p.Okstra("answer", "--review", "shop/cart.go").Want(2, "shop/cart.go: line 1", "no review")
	p.Pipe(exported(), "answer", "--review", "-").Want(0, "PF-001 Browse")
	if report := p.Show(); report.Verdict != "revision-requested" || report.Clarifications[1].Answer != "PF-001: It is two." {
		t.Errorf("%s, with %+v", report.Verdict, report.Clarifications)
	}
}
