package forge_test

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"okstra/internal/forge"
	"okstra/internal/testkit/ghtest"

	"github.com/google/go-cmp/cmp"
)

var sample = forge.NewPR{Base: "main", Head: "okstra/cart", Title: `--fix "장바구니" $(now)`, Body: "## Why\n\n`it` broke\n", Draft: true}

func TestAPullRequestIsFoundOnceOpened(t *testing.T) {
	double, ctx, dir := ghtest.Install(t), t.Context(), t.TempDir()
	if pr, err := forge.FindPR(ctx, dir, sample.Head); pr != nil || err != nil {
		t.Fatalf("before: %v, %v", pr, err)
	}
	created, err := poster(dir).CreatePR(ctx, sample)
	if err != nil || created.Number != 1 {
		t.Fatalf("created %v, %v", created, err)
	}
	if found, err := forge.FindPR(ctx, dir, sample.Head); err != nil || found == nil || *found != created {
		t.Errorf("found %v, %v; want %v", found, err, created)
	}
	if pr, err := forge.FindPR(ctx, dir, "other"); pr != nil || err != nil {
		t.Errorf("another branch: %v, %v", pr, err)
	}
	if diff := cmp.Diff([]forge.NewPR{sample}, double.PRs()); diff != "" {
		t.Error(diff)
	}
}

func TestFailuresSayWhatToDo(t *testing.T) {
	double, ctx, dir := ghtest.Install(t), t.Context(), t.TempDir()
	double.RefuseCreate("No commits between main and okstra/cart")
	if _, err := poster(dir).CreatePR(ctx, sample); err == nil || !strings.Contains(err.Error(), "No commits between") {
		t.Errorf("refused: %v", err)
	}
	double.LogOut()
	_, err := forge.FindPR(ctx, dir, "x")
	if status := forge.SiteOf(ctx, dir).AuthStatus(ctx, dir); !errors.Is(status, forge.ErrNotLoggedIn) || !errors.Is(err, forge.ErrNotLoggedIn) {
		t.Errorf("logged out: %v, %v", status, err)
	}
	t.Setenv("PATH", t.TempDir())
	if err := forge.SiteOf(ctx, dir).AuthStatus(ctx, dir); !errors.Is(err, forge.ErrNotInstalled) {
		t.Errorf("not installed: %v", err)
	}
}

func TestEveryFlagIsInTheRealHelp(t *testing.T) {
	realGH, err := exec.LookPath("gh")
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal("gh is not on PATH, and CI must check its flags")
	} else if err != nil {
		t.Skip("SKIPPED: gh is not on PATH, so the flags that we pass to it were not checked")
	}
	double, ctx, home := ghtest.Install(t), t.Context(), t.TempDir()
	_, created := poster(home).CreatePR(ctx, sample)
	_, found := forge.FindPR(ctx, home, sample.Head)
	if err := errors.Join(created, found, forge.SiteOf(ctx, home).AuthStatus(ctx, home)); err != nil || len(double.Calls()) != 3 {
		t.Fatalf("%v, %v", err, double.Calls())
	}
	for _, call := range double.Calls() {
		cmd := exec.Command(realGH, call[0], call[1], "--help")
		cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=0", "DO_NOT_TRACK=1"}
		out, err := cmd.CombinedOutput()
		help := string(out)
		if err != nil || !strings.Contains(help, "gh "+call[0]+" "+call[1]) {
			t.Fatalf("%v: %v\n%s", cmd, err, help)
		}
		for _, argument := range call[2:] {
			flag, value, hasValue := strings.Cut(argument, "=")
			listed := regexp.MustCompile(`(?m)^\s+(?:-\w, )?` + flag + `( \S+)?  `).FindStringSubmatch(help)
			if listed == nil || (listed[1] != "") != hasValue {
				t.Errorf("gh %s %s does not take %s", call[0], call[1], argument)
			}
			if _, fields, ok := strings.Cut(help, "JSON FIELDS"); ok && flag == "--json" {
				for field := range strings.SplitSeq(value, ",") {
					if !regexp.MustCompile(`\b` + field + `\b`).MatchString(fields) {
						t.Errorf("gh %s %s has no JSON field %s", call[0], call[1], field)
					}
				}
			}
		}
	}
}

func poster(dir string) forge.Poster { return forge.Poster{Dir: dir, Public: strings.Clone} }
