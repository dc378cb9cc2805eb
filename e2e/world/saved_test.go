package world

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
)

// asSaved returns text as different editors save it.
func asSaved(t *testing.T, text string) map[string]string {
	t.Helper()
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	must(t, err)
	return map[string]string{"clean": text, "BOM": "\uFEFF" + text, "CRLF": windows, "UTF-16": wide}
}

func TestABriefHoldsItsGateHoweverItIsSaved(t *testing.T) {
	t.Parallel()
	const front, title, rows = "---\nreporter-confirmations: pending\n---\n", "# 결제 오류\n", "- intent-check: 서울만?\n- intent-check: all? [CONFIRMED]\n"
	briefs := asSaved(t, front+title+rows)
	briefs["title above"] = title + front + rows
	briefs["other case"] = strings.ToUpper(front) + title + strings.ReplaceAll(rows, "intent-check", "Intent-Check")
	briefs["fenced"] = "```md\n" + front + title + rows + "```\n"
	p := rig.Shop(t)
	for name, brief := range briefs {
		p.Pipe(brief, "run", "error-analysis", "--brief", "-").Want(3, "user-confirm C-001 서울만?")
		report := p.Show()
		rig.Equal(t, name+": the title", report.Title, "결제 오류")
		rig.Equal(t, name+": questions", len(report.Clarifications), 1)
	}
	rig.Equal(t, "dispatches", len(p.Calls()), 0)
}

func TestAConfigReadsTheSameHoweverItIsSaved(t *testing.T) {
	t.Parallel()
	const config = "# 설정\nworkers:\n  - gamma:big\n  - delta\ntimeout: 20m\n"
	p := rig.Shop(t)
	preview := func(config string) rig.Result {
		p.Write(gittest.Files{".okstra/config.yaml": config})
		return p.Okstra(analysis("--dry-run", "--json")...)
	}
	want := preview(config).Want(0, "gamma", "big", "delta").Stdout
	configs := asSaved(t, config)
	configs["other case"] = strings.NewReplacer("workers", "Workers", "timeout", "TIMEOUT", "delta", "Delta").Replace(config)
	for name, saved := range configs {
		rig.Equal(t, name, preview(saved).Want(0).Stdout, want)
	}
	preview("\nwokers: [gamma]").Want(2, `config.yaml: line 2: unknown key "wokers"; did you mean "workers"?`)
}
