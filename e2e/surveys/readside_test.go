package surveys_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/e2e/internal/rig"
	"okstra/internal/run"
	"okstra/internal/testkit/gittest"
)

// stored returns the content of each file that the project's tasks have.
func stored(t *testing.T, p *rig.Project) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(p.Dir), ".okstra", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name] = p.Read(name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestRecapScheduleManagerAndADryRunChangeNothingAndCallNoWorker(t *testing.T) {
	p := newShop(t, analyse("Browse"))
	p.Okstra("run", "project-analysis", "map the shop", "--task", "shop/map").Want(0)
	p.Okstra("answer", "shop/map", "C-001", "--as", "request-revision", "PF-001 is two.").Want(0)
	before, calls := stored(t, p), len(p.Calls())
	p.Okstra("recap", "shop/map").Want(0, "revision-requested", "PF-001 is two.", "start project-analysis")
	p.Okstra("schedule", "shop").Want(0, "Wave 1", "shop/map")
	p.Okstra("manager").Want(0, "shop/map")
	p.Okstra("run", "--task", "shop/map", "--dry-run").Want(0, "Nothing was started")
	if diff := cmp.Diff(before, stored(t, p)); diff != "" || len(p.Calls()) != calls {
		t.Errorf("%d more dispatches, and the files differ:\n%s", len(p.Calls())-calls, diff)
	}
}

func TestADryRunCountsBriefEarlierReportsDiffAndMemoryApart(t *testing.T) {
	p := newShop(t, analyse("Browse"))
	first := func(args ...string) run.PromptEstimate {
		var preview run.Preview
		if err := json.Unmarshal([]byte(p.Okstra(append(args, "--dry-run", "--json")...).Want(0).Stdout), &preview); err != nil {
			t.Fatal(err)
		}
		return preview.Prompts[0]
	}
	long := strings.Repeat("many words ", 400)
	if e := first("run", "error-analysis", long); e.Brief != 1100 || e.Earlier+e.Diff+e.Memory > 0 {
		t.Errorf("a new project: %+v", e)
	}
	p.Okstra("run", "project-analysis", "map the shop", "--task", "shop/map").Want(0)
	if e := first("run", "error-analysis", "--task", "shop/map"); e.Earlier == 0 {
		t.Errorf("a task with a report: %+v", e)
	}
	p.Okstra("answer", "shop/map", "C-001", "accept").Want(0)
	if e := first("run", "error-analysis", "it fails", "--task", "blog/bug"); e.Memory == 0 || e.Earlier > 0 {
		t.Errorf("a project with a map: %+v", e)
	}
	p.Git("switch", "--quiet", "-c", "mine")
	p.Commit("add notes", gittest.Files{"notes.txt": long + "\n"})
	if e := first("review", "mine"); e.Diff < 1100 {
		t.Errorf("a review: %+v", e)
	}
	if e := first("run", "final-verification", "check my notes", "--base", "main"); e.Diff < 1100 {
		t.Errorf("a final verification: %+v", e)
	}
}

func TestADamagedMapIsNoHintAndNeitherIsAnotherToolsGraph(t *testing.T) {
	p := newShop(t, analyse("Older"))
	p.Commit("add a graph", gittest.Files{"graphify-out/graph.json": `{"nodes": ["Foreign"]}`})
	p.Okstra("run", "project-analysis", "map the shop", "--task", "old/map").Want(0)
	p.Okstra("answer", "old/map", "C-001", "accept").Want(0)
	p.Script(analyse("Newer"))
	p.Okstra("run", "project-analysis", "map the shop", "--task", "new/map").Want(0)
	p.Okstra("answer", "new/map", "C-001", "accept").Want(0)
	journal := filepath.Join(filepath.Dir(p.Show("new/map").ReportPath), "journal.jsonl")
	p.Write(gittest.Files{journal: strings.ReplaceAll(p.Read(journal), "Newer", "Forged")})

	p.Script(rig.Diagnose)
	p.Okstra("run", "error-analysis", rig.Brief, "--task", "shop/bug")
	wantAll(t, lastPrompt(p), "A map of the project", "- Older")
	wantNone(t, lastPrompt(p), "Forged", "Foreign", "graph.json")
}
