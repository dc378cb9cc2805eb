package surveys_test

import (
	"slices"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/store"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func points(names ...string) (points []schemas.SurveyPoint) {
	for _, name := range names {
		points = append(points, schemas.SurveyPoint{Name: name, Statement: "All about " + name + ".", Findings: []string{"F-001"}})
	}
	return points
}

// analyse plays any of the analyses. F-001 holds, F-002 cites a file that is not there, and a map has the given features.
func analyse(features ...string) func(*rig.Call) any {
	unfounded := []schemas.SurveyPoint{{Name: "Ghost", Findings: []string{"F-002"}}, {Name: "Hunch"}}
	bodies := map[string]any{
		"project-analysis":       schemas.ProjectMap{Components: append(points("Cart"), unfounded...), Features: points(features...)},
		"feature-analysis":       schemas.FeatureTrace{Rules: points("No empty carts"), Tests: points("Untested")},
		"change-impact-analysis": schemas.ChangeImpact{Touches: points("Totals"), MustStay: points("Rounding"), Constraints: points("Migrate first")},
	}
	return func(c *rig.Call) any {
		switch {
		case c.Step == schemas.StepVote:
			return c.AgreeAll()
		case c.Step == schemas.StepReport:
			return schemas.Draft[any]{Summary: "The gist of " + c.Input.Task + ".", Body: bodies[c.Input.TaskType]}
		case c.Worker == "alpha":
			return schemas.Analysis{Findings: []schemas.Claim{claim("the cart", "shop/cart.go")}}
		default:
			return schemas.Analysis{Findings: []schemas.Claim{claim("a ghost", "shop/ghost.go")}}
		}
	}
}

// A survey is the body of an analysis, as a script would read it.
type survey struct {
	BuildsOn struct{ Task, Freshness string }
	Parts    []struct {
		Title   string
		Entries []struct{ ID, Name string }
	}
}

func names(a survey) (names []string) {
	for _, part := range a.Parts {
		for _, entry := range part.Entries {
			names = append(names, part.Title+"/"+entry.ID+entry.Name)
		}
	}
	return names
}

func wantAnalysis(t *testing.T, report schemas.Report, basis, freshness string, entries ...string) {
	t.Helper()
	analysis := body[survey](t, report)
	if source := analysis.BuildsOn; source.Task != basis || source.Freshness != freshness {
		t.Errorf("%s builds on %q (%s), want %q (%s)", report.Task, source.Task, source.Freshness, basis, freshness)
	}
	if got := names(analysis); len(entries) > 0 && !slices.Equal(got, entries) {
		t.Errorf("%s has %q, want %q", report.Task, got, entries)
	}
}

func TestEachAnalysisBuildsOnTheOneBefore(t *testing.T) {
	p := newShop(t, analyse("Browse", "Checkout"))
	p.Okstra("run", "project-analysis", "map the shop", "--task", "maps/shop").Want(0, "Do you accept")
	report := p.Show()
	wantAnalysis(t, report, "", "", "Components/PC-001Cart", "Features/PF-001Browse", "Features/PF-002Checkout")
	wantAll(t, p.Read(report.ReportPath), "PF-002", "Ghost: F-002 (rejected)", "Hunch: no finding")
	if report.Verdict != "unreviewed" || report.Next.Status != schemas.NextTerminal || report.Commit != p.Head() {
		t.Errorf("verdict %s, next %+v, commit %s", report.Verdict, report.Next, report.Commit)
	}
	p.Okstra("answer", "maps/shop", "C-001", "accept").Want(0)
	if verdict := p.Show().Verdict; verdict != "accepted" {
		t.Errorf("verdict %s after accepting", verdict)
	}

	p.Okstra("run", "feature-analysis", "PF-009").Want(2, "no feature PF-009", "PF-002  Checkout")
	p.Okstra("run", "feature-analysis", "pf-2", "--task", "shop/checkout").Want(0)
	wantAnalysis(t, p.Show(), "maps/shop", "exact", "Rules/FR-001No empty carts", "Tests/FT-001Untested")
	wantAll(t, lastPrompt(p), "# What to analyse\n\n<attachment>\nPF-002 Checkout: All about Checkout. [shop/cart.go:3]", "An earlier project-analysis (exact)")
	wantNone(t, lastPrompt(p), "Ghost")

	p.Commit("change the shop", gittest.Files{"shop/tax.go": "package shop\n"})
	p.Okstra("run", "change-impact-analysis", "add tax", "--task", "shop/tax").Want(0)
	wantAnalysis(t, p.Show(), "shop/checkout", "stale", "What it touches/CT-001Totals", "What must stay/CM-001Rounding", "Constraints for planning/CC-001Migrate first")
	wantAll(t, lastPrompt(p), "An earlier feature-analysis (stale)", "No empty carts")
	for _, task := range []string{"maps/shop", "shop/checkout", "shop/tax"} {
		p.Okstra("verify", task).Want(0)
	}
}

func TestFeaturesKeepTheirIDsAndUncommittedWorkMakesAMapStale(t *testing.T) {
	p := newShop(t, analyse("Browse", "Checkout"))
	p.Okstra("run", "project-analysis", "map the shop", "--task", "map").Want(0)
	p.Write(gittest.Files{"shop/refund.go": "package shop\n"})
	p.Script(analyse("Refund", "checkout"))
	p.Okstra("run", "project-analysis", "--task", "map").Want(0)
	wantAnalysis(t, p.Show(), "default/map", "stale", "Components/PC-001Cart", "Features/PF-003Refund", "Features/PF-002checkout")
}

func TestTheBasisIsTheNearestUnlessOneIsNamed(t *testing.T) {
	p := newShop(t, analyse("Browse"))
	p.Okstra("run", "project-analysis", "map it", "--task", "shop/map").Want(0)
	p.Okstra("run", "project-analysis", "map it", "--task", "other/newer").Want(0)
	for flag, basis := range map[string]string{"": "shop/map", "newer": "other/newer"} {
		p.Okstra("run", "feature-analysis", "browsing", "--task", "shop/browse", "--build-on", flag).Want(0)
		wantAnalysis(t, p.Show(), basis, "exact")
	}
	p.Okstra("run", "feature-analysis", "browsing", "--build-on", "none").Want(0)
	wantAnalysis(t, p.Show(), "", "")
	p.Okstra("run", "feature-analysis", "browsing", "--build-on", "nowhere").Want(2, "no such task")
}

func TestARejectedAnalysisIsNotBuiltOn(t *testing.T) {
	for name, answer := range map[string][]string{"by its option": {"reject"}, "with a reason": {"--as", "reject", "Wrong project."}} {
		t.Run(name, func(t *testing.T) {
			p := newShop(t, analyse("Browse"))
			p.Okstra("run", "project-analysis", "map the shop", "--task", "map").Want(0)
			p.Okstra(append([]string{"answer", "map", "C-001"}, answer...)...).Want(0)
			if report := p.Show(); report.Verdict != "rejected" || report.Next.Phase != "project-analysis" {
				t.Errorf("verdict %s, next %+v", report.Verdict, report.Next)
			}
			p.Okstra("run", "feature-analysis", "trace it", "--feature", "PF-001").Want(1, "none to build on", "okstra run project-analysis")
			p.Okstra("run", "feature-analysis", "browsing", "--build-on", "map").Want(2, "sent back")
			p.Okstra("run", "--task", "map").Want(0)
			wantAnalysis(t, p.Show(), "", "")
			wantNone(t, lastPrompt(p), "All about Browse")
		})
	}
}

func TestARevisionHoldsTheTaskUntilARunTakesItIn(t *testing.T) {
	p := newShop(t, analyse("Browse"))
	p.Okstra("run", "project-analysis", "map the shop", "--task", "map").Want(0)
	p.Okstra("answer", "map", "C-001", "--as", "request-revision", "You missed the admin pages.").Want(0)
	if verdict := p.Show().Verdict; verdict != "revision-requested" {
		t.Errorf("verdict %s", verdict)
	}
	p.Okstra("run", "feature-analysis", "--task", "map").Want(1, "sent the work back")
	p.Script(analyse("Admin", "Browse"))
	p.Okstra("run", "--task", "map").Want(0)
	wantAll(t, lastPrompt(p), "You missed the admin pages.", "All about Browse")
	report := p.Show()
	if report.Run != 2 || report.Verdict != "unreviewed" || report.Clarifications[0].Status != schemas.Resolved {
		t.Errorf("run %d is %s, with %+v", report.Run, report.Verdict, report.Clarifications)
	}
	p.Okstra("run", "feature-analysis", "--task", "map", "--dry-run").Want(0)
}

func TestWhatTheProjectKnowsReachesLaterWorkers(t *testing.T) {
	p := newShop(t, analyse())
	p.Okstra("run", "project-analysis", "map the shop", "--task", "shop/map").Want(0)
	known := store.Open(p.Dir)
	if err := known.AddTerm(schemas.Term{Term: "basket", Meaning: "a cart that was saved"}); err != nil {
		t.Fatal(err)
	}
	if err := known.AddDecision(schemas.Decision{Title: "Prices are whole cents", Context: "The long story."}); err != nil {
		t.Fatal(err)
	}
	before := len(p.Calls())
	p.Okstra("run", "change-impact-analysis", "add tax", "--task", "shop/tax").Want(0)
	for _, call := range p.Calls()[before:] {
		wantAll(t, call.Prompt, "The gist of shop/map.", "a cart that was saved", "Prices are whole cents")
		wantNone(t, call.Prompt, "The long story.")
	}
	p.Okstra("run", "change-impact-analysis", "add tax", "--task", "blog/tax").Want(0)
	wantAll(t, lastPrompt(p), "a cart that was saved")
	wantNone(t, lastPrompt(p), "The gist of shop/map.")
}
