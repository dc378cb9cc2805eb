package tui

import (
	"image/color"
	"regexp"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/lang"
	"okstra/internal/testkit/reporttest"
	"okstra/schemas"
)

func TestKoreanScreensHoldTheirWidths(t *testing.T) {
	eachSceneWith(t, func(p *fixture) { p.language = lang.Korean }, func(t *testing.T, name string, d *driver) {
		reporttest.Golden(t, "ko/"+name+".txt", d.text())
		d.checkFitAt([]int{19, 20, 21, 33, 59, 80, 125}, []int{5, 9, 24})
	})
}

// verbatim is what is English in every language: commands, paths, keys of tasks, and ids.
var verbatim = regexp.MustCompile("`[^`\n]*`?|okstra (run|doctor|demo|answer).*|PROGRESS|phase-\\S+.*|[\\w.]+/[\\w./-]+|--[\\w-]+|\\$[A-Z]+|\\w+-\\d+")

// These stay too: the names of keys, programs, providers and task types, verdicts, and the fixtures' code.
const untranslated = `enter esc tab ctrl alt shift space pgup pgdown home end okstra tmux cmux pty HTML CLI ID UTC
	claude codex gemini lead report-writer error-analysis requirements-discovery project-analysis implementation-planning implementation-option-selection
	check review ship fix no-design-inputs yes no AGREE DISAGREE shop README func mean items Item int return sum len old new go vet session clock resume`

func TestAKoreanScreenHasNoEnglishOfTheConsole(t *testing.T) {
	words := regexp.MustCompile(`[A-Za-z][A-Za-z-]*[A-Za-z]…?`)
	eachSceneWith(t, func(p *fixture) { p.language, p.noEnglish = lang.Korean, true }, func(t *testing.T, _ string, d *driver) {
		d.resize(400, 200) // so that nothing is out of view
		var english []string
		for _, word := range words.FindAllString(verbatim.ReplaceAllString(d.text(), ""), -1) {
			if !slices.Contains(strings.Fields(untranslated), word) && !slices.Contains(english, word) {
				english = append(english, word)
			}
		}
		if len(english) > 0 {
			d.resize(120, 40)
			t.Errorf("%q did not come through the catalogue; word them with env.T:\n%s", english, d.text())
		}
	})
}

func TestAnOptionIsDrawnInKoreanAndAnsweredAsItIsStored(t *testing.T) {
	const label = "Stop the run"
	p := newFixture(t)
	p.language = lang.Korean
	q := p.question(schemas.FormOne).Offering(schemas.Choice{ID: "stop", Label: label})
	d := p.open(voted(p).ask(q))
	d.meet("C-001")
	if d.shows(label) {
		t.Errorf("the option is in English:\n%s", d.text())
	}
	d.hit("enter")
	if sent := received(d, p.host, &p.host.commands); sent[0].Text != label {
		t.Errorf("the answer is %q, want %q", sent[0].Text, label)
	}
}

func TestKoreanOutlastsAChangeOfBackground(t *testing.T) {
	p := newFixture(t)
	p.language = lang.Korean
	d := p.open(nil)
	d.handle(tea.BackgroundColorMsg{Color: color.White})
	if d.env.Theme.Dark || !d.shows("아직 작업이 없습니다.") {
		t.Errorf("the theme is dark, or no longer Korean:\n%s", d.text())
	}
}
