package stored_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"okstra/internal/lang"
	"okstra/internal/lang/say"
	"okstra/internal/report"
	"okstra/internal/report/stored"
)

func sampleDictionary() *lang.Phrasebook {
	var entries []lang.Entry
	for english, korean := range map[string]string{
		"passed": "통과", "Findings": "발견 사항", "no test was run": "테스트 없음", "%d checks": "검사 %d개", "Run: %v.": "실행: %v.",
		"Not run: %v.": "미실행: %v.", "Branch %w is at %w.": "%[2]w에 %[1]w 브랜치.", "It said: %s": "말: %s", "%w is waived": "%w 면제",
		"%w waits for %w": "%w: %w 대기", "Is %q met?": "%q 충족?", "schemas.Status|blocked": "차단됨",
	} {
		entries = append(entries, lang.Entry{English: english, Text: korean, File: map[bool]string{true: "names.yaml"}[strings.Contains(english, "|")]})
	}
	return lang.NewPhrasebook(append(entries, lang.Entry{English: "close", Text: "닫기", File: "console.yaml"}))
}

func TestAStoredTextIsReadBackIntoItsFormats(t *testing.T) {
	w := stored.Wording{Book: sampleDictionary(), Foreign: report.Foreign([]string{"Findings", "It passed. Run: 2 checks.", "One line\npassed, blocked"})}
	for _, c := range []struct{ rule, stored, want string }{
		{"a label is looked up", "passed", "통과"},
		{"a mark and the pieces of a line stay in place", "  ✓ passed · blocked · x", "  ✓ 통과 · 차단됨 · x"},
		{"arguments change their order", "Branch main is at 3f2a.", "3f2a에 main 브랜치."},
		{"the lead's own words are worded within a sentence", "Run: 2 checks (passed); no test was run.", "실행: 검사 2개 (통과); 테스트 없음."},
		{"a sentence does not swallow the next", "Run: 2 checks. Not run: 3 checks.", "실행: 검사 2개. 미실행: 검사 3개."},
		{"a name is never looked up", "Branch passed is at blocked.", "blocked에 passed 브랜치."},
		{"nor is a text that is passed on", "It said: no test was run", "말: no test was run"},
		{"nor a quote", `Is "passed\" met? passed" met?`, `"passed\" met? passed" 충족?`},
		{"a worker's text that is a label stays", "F-001 · Findings", "F-001 · Findings"},
		{"a worker's sentences stay among the lead's", "Not run: 3 checks. It passed. Run: 2 checks.", "미실행: 검사 3개. It passed. Run: 2 checks."},
		{"so does each of a worker's lines, with an id before it", "Run: F-001 passed, blocked.", "실행: F-001 passed, blocked."},
		{"a line with unknown prose stays whole", "Some say so, passed", "Some say so, passed"},
		{"a word does not take the full stop after it", "F-001 waits for main.", "F-001: main 대기."},
		{"a word is not a clause", "The whole fee is waived", "The whole fee is waived"},
		{"the console's texts are not looked for", "close", "close"},
		{"a line that is too costly to read stays", strings.Repeat("Run: passed, ", 400), strings.Repeat("Run: passed, ", 400)},
	} {
		t.Run(c.rule, func(t *testing.T) {
			if got := w.Of(c.stored); got != c.want {
				t.Errorf("got %.200q, want %.200q", got, c.want)
			}
		})
	}
}

func korean(foreign ...string) stored.Wording {
	return stored.Wording{Book: lang.Korean.Phrasebook(), Foreign: report.Foreign(foreign)}
}

// filled returns a format of the catalogue with an argument of its kind for each verb.
func filled(f say.Form) (english string, arguments []string) {
	for i, verb := range f.Verbs {
		argument := fmt.Sprint(7 + i)
		if verb == "%q" {
			argument = `"` + argument + `"`
		}
		arguments = append(arguments, argument)
	}
	return say.Fill(f.ID, arguments), arguments
}

func TestEveryFormatOfTheCatalogueIsFoundAgain(t *testing.T) {
	w := korean()
	for _, f := range w.Book.Phrases {
		if english, arguments := filled(f.English); w.Of(english) != f.Fill(arguments) {
			t.Errorf("%q reads as %q, and not as %q", english, w.Of(english), f.Fill(arguments))
		}
	}
}

func TestWhatAUserOrAWorkerWroteIsNeverLookedUp(t *testing.T) {
	var texts []string
	for _, e := range lang.Korean.Entries() {
		if english, held := e.Stored(); held {
			english, _ = filled(say.Parse(english))
			texts = append(texts, english)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.SampledFrom(texts), 1, 3).Draw(t, "the catalogue's own texts")
		foreign := strings.Join(pieces, rapid.SampledFrom([]string{" ", "; ", ", ", "\n"}).Draw(t, "between them"))
		frame := rapid.SampledFrom([]string{"%s", "F-001 · %s", "To weigh: %s", "✓ alpha AGREE (round 1): %s", "The branch is ready to ship.\n%s"}).Draw(t, "frame")
		if got := korean(foreign).Of(fmt.Sprintf(frame, foreign)); !strings.HasSuffix(got, foreign) {
			t.Errorf("got %q", got)
		}
	})
}
