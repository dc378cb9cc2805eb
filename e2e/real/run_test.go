//go:build real

package real

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/rig"
	"okstra/internal/gittest"
	"okstra/internal/mockmodel"
	"okstra/schemas"
)

func TestARunNeedsNoFlagAndNoConfig(t *testing.T) {
	t.Parallel()
	m := newMachine(t, diagnose)
	if err := os.Remove(filepath.Join(m.Home, ".config/okstra/config.yaml")); err != nil {
		t.Fatal(err)
	}
	wantDiagnosis(t, m.run("error-analysis", rig.Brief), "claude", "claude", "codex")
}

func TestTeams(t *testing.T) {
	t.Parallel()
	for writer, team := range map[string][]string{"gemini": {"claude", "codex", "gemini"}, "kimi": {"grok", "kimi"}} {
		t.Run(strings.Join(team, "+"), func(t *testing.T) {
			need(t, team...)
			t.Parallel()
			m := newMachine(t, diagnose)
			wantDiagnosis(t, m.run("error-analysis", rig.Brief, "--workers", strings.Join(team, ","), "--writer", writer), writer, team...)
			for _, cli := range team {
				if results := m.lastHeard(cli, "Do not fix it").Results; len(results) == 0 || !strings.Contains(results[0], faultLine) {
					t.Errorf("%s could not read the project: %q", cli, results)
				}
			}
		})
	}
}

func wantDiagnosis(t *testing.T, report schemas.Report, writer string, team ...string) {
	t.Helper()
	wantClean(t, report)
	if report.Summary != "Written by "+writer || report.Next.Status != schemas.NextReady {
		t.Errorf("summary %q, next %+v", report.Summary, report.Next)
	}
	if len(report.Findings) != len(team) {
		t.Fatalf("%d findings of %d workers", len(report.Findings), len(team))
	}
	for i, cli := range team {
		if f := report.Findings[i]; f.Authors[0] != cli || f.Class != schemas.FullConsensus || f.Evidence[0].Check != schemas.CheckOK {
			t.Errorf("the finding of %s is %+v", cli, f)
		}
		// Two turns to analyse, and one to vote. Kimi reports no usage, and only Claude a cost.
		want := schemas.Usage{Input: 3 * mockmodel.InputTokens, Output: 3 * mockmodel.OutputTokens}
		if cli == "kimi" {
			want = schemas.Usage{}
		}
		if got := worker(t, report, cli).Usage; got.Input != want.Input || got.Output != want.Output || (got.Cost != nil) != (cli == "claude") {
			t.Errorf("the usage of %s is %+v, want %+v", cli, got, want)
		}
	}
}

// Claude Code and Gemini CLI would attach the file, and Gemini would run /init.
func TestABriefReachesTheModelAsText(t *testing.T) {
	const private = "the content of the notes"
	eachCLI(t, func(t *testing.T, cli string) {
		m := newMachine(t, diagnose)
		m.Commit("Add notes", gittest.Files{"notes.txt": private + "\n"})
		report := m.run("error-analysis", "/init fails, see @notes.txt and ask dev@example.invalid", "--workers", cli)
		wantClean(t, report)
		if report.Summary != "Written by "+cli {
			t.Errorf("summary %q", report.Summary)
		}
		c := m.lastHeard(cli, "Do not fix it")
		if prompt := strings.ReplaceAll(c.Prompt, `\@`, "@"); !strings.Contains(prompt, "<brief>\n"+report.Brief) || !strings.HasPrefix(report.Brief, "/init") {
			t.Errorf("the brief %q is not in the prompt:\n%s", report.Brief, c.Prompt)
		}
		if strings.Contains(c.Prompt, private) || slices.ContainsFunc(c.Results, func(r string) bool { return strings.Contains(r, private) }) {
			t.Errorf("the file was attached:\n%s", c.Prompt)
		}
	})
}
