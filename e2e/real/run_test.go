//go:build real

package real

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/mockmodel"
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
		// Two turns to analyse, and one to vote. Kimi reports no usage, Claude a cost, and the catalogue prices Codex.
		want := schemas.Usage{Input: 3 * mockmodel.InputTokens, Output: 3 * mockmodel.OutputTokens}
		if cli == "kimi" {
			want = schemas.Usage{}
		}
		if got := worker(t, report, cli).Usage; got.Input != want.Input || got.Output != want.Output || (got.Cost != nil) != (cli == "claude" || cli == "codex") {
			t.Errorf("the usage of %s is %+v, want %+v", cli, got, want)
		}
	}
}

// Left alone, three of the CLIs would attach the file, and one would cut a long prompt short.
func TestABriefReachesTheModelAsText(t *testing.T) {
	const private = "the content of the notes"
	eachCLI(t, func(t *testing.T, cli string) {
		m := newMachine(t, diagnose)
		m.Commit("Add notes", gittest.Files{"notes.txt": private + "\n"})
		brief := "/init fails for dev@example.invalid\n@notes.txt\nsee @notes.txt or (@notes.txt) or @@notes.txt or @\"notes.txt\" or @" +
			filepath.Join(m.Dir, "notes.txt") + " 한글\n" + strings.Repeat("one long line of a log; ", 2500) + "the end"
		report := m.run("error-analysis", brief, "--workers", cli+",alpha")

		wantClean(t, report)
		if report.Summary != "Written by "+cli {
			t.Errorf("summary %q", report.Summary)
		}
		c := m.lastHeard(cli, "Do not fix it")
		if !strings.Contains(strings.NewReplacer(`\@`, "@", `@\`, "@").Replace(c.Prompt), brief) {
			t.Errorf("the brief is not in the prompt:\n%.8000s", c.Prompt)
		}
		if strings.Contains(c.Prompt+strings.Join(c.Results, ""), private) {
			t.Error("the file was attached")
		}
	})
}
