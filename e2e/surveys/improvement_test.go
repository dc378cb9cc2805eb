package surveys_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/e2e/internal/rig"
	"okstra/internal/code/shell"
	"okstra/schemas"
)

type candidate struct {
	ID, Finding, Lens, Effort, Next, Class string
	Sources                                []string
	Evidence                               []schemas.Citation
}

type offer struct {
	Scope, Lenses, LeftOut []string
	Candidates             []candidate
}

func improvement(title, path string, lens schemas.Lens) schemas.Improvement {
	return schemas.Improvement{Claim: claim(title, path), Lens: lens, Effort: "small", Next: schemas.StartWithDiagnosis}
}

// discover has alpha alone find things, all agree but with what is called "doubtful", and the writer give ranking.
func discover(ranking []string, found ...schemas.Improvement) func(*rig.Call) any {
	return func(c *rig.Call) any {
		switch {
		case c.Step == schemas.StepVote:
			return c.Ballot(func(item rig.Item) schemas.Opinion {
				if item.Title == "doubtful" {
					return schemas.Opinion{Verdict: schemas.Disagree, Reason: "It is fine."}
				}
				return schemas.Opinion{Verdict: schemas.Agree, Reason: "It holds."}
			})
		case c.Step == schemas.StepReport:
			return schemas.Draft[schemas.ImprovementRanking]{Summary: "The cart could be better.", Body: schemas.ImprovementRanking{Ranking: ranking}}
		case c.Worker == "alpha":
			return schemas.ImprovementScan{Findings: append([]schemas.Improvement{}, found...)}
		default:
			return rig.Raw(`{"findings":[]}`)
		}
	}
}

func scan(p *rig.Project, task string, flags ...string) rig.Result {
	return p.Okstra(append([]string{"run", "improvement-discovery", "look the shop over", "--task", task, "--scope", "shop", "--lenses", "correctness,tests"}, flags...)...)
}

func findingsOf(o offer) (findings []string) {
	for _, c := range o.Candidates {
		findings = append(findings, c.Finding)
	}
	return findings
}

func TestOnlyWhatStandsInsideTheScanIsOfferedAndPicksBecomeTasks(t *testing.T) {
	straddling := improvement("divides by zero", "shop/cart.go", "correctness")
	straddling.Evidence = append(straddling.Evidence, claim("", "shopping/list.go").Evidence...)
	p := newShop(t, discover([]string{"F-003", "F-002", "F-001"},
		straddling,
		improvement("has no test", "shop/cart.go", "tests"),
		improvement("next door", "shopping/list.go", "tests"),
		improvement("generated", "shop/gen/wire.go", "tests"),
		improvement("slow", "shop/cart.go", "performance"),
		improvement("invented", "shop/nowhere.go", "tests"),
		improvement("doubtful", "shop/cart.go", "tests"),
	))
	scan(p, "shop/scan", "--exclude", "gen", "--workers", "alpha,beta,gamma").Want(3, "shop: 1 file, 1 KB", "left out: gen (1 file)", "okstra answer shop/scan C-001")
	wantAll(t, lastPrompt(p), "modules: shop (1 KB)", `"shop"`, `"gen"`, `"mostCandidates": 8`)
	wantNone(t, p.Calls(schemas.StepReport)[0].Prompt, "alpha")

	report := p.Show()
	inScope := claim("", "shop/cart.go").Evidence
	want := offer{
		Scope: []string{"shop"}, Lenses: []string{"correctness", "tests"},
		Candidates: []candidate{
			{"I-001", "F-002", "tests", "small", "error-analysis", "full-consensus", []string{"alpha:2"}, inScope},
			{"I-002", "F-001", "correctness", "small", "error-analysis", "full-consensus", []string{"alpha:1"}, inScope},
		},
		LeftOut: []string{
			"F-003 next door: it has no evidence inside the scope", "F-004 generated: it has no evidence inside the scope",
			"F-005 slow: its lens, performance, was not asked for", "F-006 invented: it was rejected", "F-007 doubtful: it was rejected",
		},
	}
	if diff := cmp.Diff(want, body[offer](t, report)); diff != "" || report.Verdict != "candidates-ready" || report.Next.Status != schemas.NextPending {
		t.Fatalf("verdict %s, next %+v, body (-want +got):\n%s", report.Verdict, report.Next, diff)
	}

	p.Okstra("answer", "shop/scan", "C-001", "I-009").Want(2, "no option")
	p.Okstra("answer", "shop/scan", "C-001", "I-002").Want(0, "okstra run --task shop/imp-I-002")
	wantAll(t, p.Read(".okstra/tasks/shop/imp-I-002/brief.md"), "# divides by zero", "shop/cart.go:3")
	wantNone(t, p.Okstra("list").Want(0, "shop/imp-I-002").Stdout, "imp-I-001")
	p.Okstra("run", "--task", "shop/imp-I-002", "--dry-run").Want(0, "error-analysis on task shop/imp-I-002")
	p.Okstra("verify", "shop/scan").Want(0)
	if report = p.Show("shop/scan"); report.Status != schemas.Completed || report.Next.Status != schemas.NextTerminal {
		t.Errorf("after the pick: %s, next %+v", report.Status, report.Next)
	}
}

func TestEveryKindOfPickStartsWithTheCommandThatIsPrinted(t *testing.T) {
	starts := []schemas.ImprovementStart{schemas.StartWithRequirements, schemas.StartWithDiagnosis, schemas.StartWithPlanning}
	var found []schemas.Improvement
	for _, start := range starts {
		found = append(found, schemas.Improvement{Claim: claim("for "+string(start), "shop/cart.go"), Next: start})
	}
	p := newShop(t, discover(nil, found...))
	scan(p, "shop/scan").Want(3)
	p.Okstra("answer", "shop/scan", "C-001", "all").Want(0)
	commands := shell.Calls(p.Show().Next.Rationale)[1:]
	for i, start := range starts {
		p.Okstra(append(commands[i][1:], "--dry-run")...).Want(0, fmt.Sprintf("%s on task shop/imp-I-%03d", start, i+1))
	}
}

func TestTwoScansOfAGroupNeverShareATaskKey(t *testing.T) {
	p := newShop(t, discover(nil, improvement("the first", "shop/cart.go", "tests")))
	scan(p, "shop/one").Want(3, "I-001 the first")
	p.Script(discover(nil, improvement("the second", "shop/cart.go", "tests")))
	scan(p, "shop/two").Want(3, "I-002 the second")
	p.Okstra("answer", "shop/two", "C-001", "all").Want(0)
	p.Okstra("answer", "shop/one", "C-001", "1").Want(0)
	wantAll(t, p.Read(".okstra/tasks/shop/imp-I-001/brief.md"), "the first")
	wantAll(t, p.Read(".okstra/tasks/shop/imp-I-002/brief.md"), "the second")
}

func TestTheCapKeepsUpheldFindingsWhateverTheWriterRanks(t *testing.T) {
	found := []schemas.Improvement{improvement("doubtful", "shop/cart.go", "tests")}
	for i := range 9 {
		found = append(found, improvement(fmt.Sprint("idea ", i), "shop/cart.go", "tests"))
	}
	found[8].Severity = schemas.Critical
	p := newShop(t, discover([]string{"F-001", "F-010"}, found...))
	scan(p, "shop/few", "--max-candidates", "3").Want(3)
	if got, want := findingsOf(body[offer](t, p.Show())), []string{"F-010", "F-009", "F-002"}; !slices.Equal(got, want) {
		t.Errorf("offered %v, want %v", got, want)
	}
	scan(p, "shop/usual").Want(3)
	if got := findingsOf(body[offer](t, p.Show())); len(got) != 8 {
		t.Errorf("offered %v, want 8 by default", got)
	}
}

func TestNoWorkerStartsUntilScopeAndLensesAreConfirmed(t *testing.T) {
	p := newShop(t, discover(nil))
	p.Okstra("run", "improvement-discovery", "look the shop over", "--task", "scan").Want(3, "C-001", "What should be scanned", "C-002", "lenses")
	p.Okstra("answer", "scan", "C-001", "../elsewhere").Want(0)
	p.Okstra("answer", "scan", "C-002", "all").Want(0)
	p.Okstra("resume").Want(3, "C-003", `no file or folder "../elsewhere"`)
	p.Okstra("answer", "scan", "C-003", "shop/, shopping/list.go").Want(0)
	p.Okstra("resume").Want(3, "C-004", "1 to 4 lenses, not 8")
	if calls := p.Calls(); len(calls) > 0 {
		t.Fatalf("%d dispatches before the confirmation", len(calls))
	}
	p.Okstra("answer", "scan", "C-004", "security 7").Want(0)
	p.Okstra("resume").Want(0)

	report := p.Show()
	want := offer{Scope: []string{"shop", "shopping/list.go"}, Lenses: []string{"security", "tests"}, Candidates: []candidate{}}
	if diff := cmp.Diff(want, body[offer](t, report)); diff != "" || report.Verdict != "no-candidates" || report.Next.Phase != schemas.Done {
		t.Errorf("verdict %s, next %+v, body (-want +got):\n%s", report.Verdict, report.Next, diff)
	}
}

func TestBadScanOptionsStartNothing(t *testing.T) {
	p := newShop(t, discover(nil))
	for _, c := range [][3]string{
		{"--scope", "nowhere", `no file or folder "nowhere"`},
		{"--scope", "..", "inside it"},
		{"--lenses", "speed", "choose from: correctness"},
		{"--lenses", "docs,tests,security,performance,readability", "1 to 4 lenses, not 5"},
		{"--max-candidates", "13", "from 1 to 12"},
		{"--max-candidates", "0", "from 1 to 12"},
		{"--exclude", "[", "neither a path"},
	} {
		scan(p, "shop/scan", c[0], c[1]).Want(2, c[0], c[2])
	}
	p.Okstra("list").Want(0, "No tasks yet")
}

func TestTheScopeIsReadFromWhereTheOperatorStarted(t *testing.T) {
	p := newShop(t, discover(nil))
	p.Cwd = filepath.Join(p.Dir, "shop")
	scan(p, "shop/scan", "--scope", ".,shopping").Want(0)
	if got := body[offer](t, p.Show()).Scope; !slices.Equal(got, []string{"shop", "shopping"}) {
		t.Errorf("scope %v", got)
	}
}

func TestAScanSurvivesItsWriterButNotAllItsWorkers(t *testing.T) {
	script := discover(nil, improvement("has no test", "shop/cart.go", "tests"))
	p := newShop(t, func(c *rig.Call) any {
		if c.Step == schemas.StepReport || c.Input.Task == "shop/dead" {
			return rig.Exit(1)
		}
		return script(c)
	})
	scan(p, "shop/scan").Want(3, "The report writer failed", "I-001 has no test")
	scan(p, "shop/dead").Want(1)
	if verdict := p.Show("shop/dead").Verdict; verdict != "blocked" {
		t.Errorf("verdict %q with no worker", verdict)
	}
}
