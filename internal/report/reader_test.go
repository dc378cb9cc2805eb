package report

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"okstra/internal/lang"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/testkit/reporttest"
	"okstra/schemas"
)

// stateOf has what a run with the report r would know of who wrote what.
func stateOf(r schemas.Report) run.State {
	return run.State{
		Setup: run.Setup{Title: r.Title, Brief: r.Brief}, Findings: r.Findings, Clarifications: r.Clarifications,
		Outcome: &run.Outcome{Conclusion: r.Conclusion},
	}
}

func TestAKoreanReportKeepsToEightyColumns(t *testing.T) {
	r := reporttest.Sample(t)
	reader := For(stateOf(r), lang.Korean)
	reporttest.Golden(t, "report.ko.txt", reader.Text(r, 80))
	for _, line := range reader.Lines(r, nil, 80) {
		if ansi.StringWidth(line) > 80 {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestStoredReportsAreInTheRunsLanguageAndTheirJSONInNone(t *testing.T) {
	t.Setenv("LC_ALL", "ko_KR.UTF-8")
	for _, c := range []struct{ language, markdown, html string }{
		{"", "## Verdict", "<html>"},
		{"fr", "## Verdict", `<html lang="fr">`},
		{"Korean", "## 판정", `<html lang="ko">`},
		{"ko", "## 워커와 비용", "<h4>타임라인</h4>"},
	} {
		dir, r := store.RunDir(t.TempDir()), reporttest.Sample(t)
		s := stateOf(r)
		r.Language, s.Request.Language = c.language, c.language
		if err := AsStored(s).Save(dir, r); err != nil {
			t.Fatal(err)
		}
		data, _ := json.MarshalIndent(r, "", "  ")
		for format, want := range map[string]string{"md": c.markdown, "html": c.html, "json": string(data)} {
			if got, _ := os.ReadFile(dir.Report(format)); !strings.Contains(string(got), want) {
				t.Errorf("with the language %q, report.%s lacks %.40q", c.language, format, want)
			}
		}
	}
}

func TestWhatUsersAndWorkersWroteStaysEvenWhereItIsALabel(t *testing.T) {
	const label = "Stop the run"
	for who, s := range map[string]run.State{
		"the brief":           {Setup: run.Setup{Brief: "First line\n" + label}},
		"a worker's answer":   {Dispatches: []run.Dispatch{{Result: run.Result{Answer: []byte(`{"questions":[{"options":["Stop the run"]}]}`)}}}},
		"a typed answer":      {Clarifications: []schemas.Clarification{{Answer: label}}},
		"a waiver":            {Waivers: []schemas.Waiver{{Reason: label}}},
		"an earlier question": {Clarifications: []schemas.Clarification{{Inherited: true, Question: schemas.Question{Statement: label}}}},
		"an edited plan":      {Outcome: &run.Outcome{Conclusion: schemas.Conclusion{Plan: &schemas.PlanRecord{Plan: schemas.Plan{Risks: []string{label}}}}}},
		"an earlier run":      {Outcome: &run.Outcome{Conclusion: schemas.Conclusion{Body: []byte(`{"trail":[{"statement":"Stop the run"}]}`)}}},
	} {
		if got := For(s, lang.Korean).Words(label); got != label {
			t.Errorf("the words of %s read %q", who, got)
		}
	}
	picked := run.State{Clarifications: []schemas.Clarification{{Answer: label, Picked: []string{label}}}}
	if got := For(picked, lang.Korean).Words(label); got == label {
		t.Error("the lead's own option stayed English once it was picked")
	}
}

func TestAVerdictsTokenStays(t *testing.T) {
	r := schemas.Report{Status: schemas.AwaitingInput, Conclusion: schemas.Conclusion{Verdict: string(schemas.GateWithDissent)}}
	if got := For(run.State{}, lang.Korean).Text(r, 80); !strings.Contains(got, "? passed-with-dissent · 입력 대기") {
		t.Errorf("got:\n%s", got)
	}
}

func TestAFolderOrABranchThatIsNamedLikeAWordStays(t *testing.T) {
	c := schemas.Clarification{Key: "go-on/1", Detail: "report: 2 files, 3 KB\nleft out: vote (2 files)"}.
		Offering(schemas.Choice{ID: "folder", Label: "feature"}, schemas.Choice{ID: "nothing", Label: "nothing"})
	got := For(run.State{Clarifications: []schemas.Clarification{c}}, lang.Korean).Question(c)
	if !slices.Equal(got.Options, []string{"feature", "없음"}) || got.Detail != "report: 파일 2개, 3 KB\n제외: vote (파일 2개)" {
		t.Errorf("got %q and %q", got.Options, got.Detail)
	}
}

func TestAQuestionIsWordedButNotWhatItAsksToRunOrPublish(t *testing.T) {
	reader := For(run.State{}, lang.Korean)
	c := schemas.Clarification{Key: "post", Detail: "Stop the run", Prefill: "Stop the run", Question: schemas.Question{
		Statement: "Which direction should be planned?", Options: []string{"It holds", "Stop the run"}, Recommended: "Stop the run",
	}}
	got := reader.Question(c)
	if got.Statement != "어느 방향으로 계획할까요?" || slices.Index(got.Options, got.Recommended) != 1 || got.Recommended == c.Recommended {
		t.Errorf("got %+v", got)
	}
	if got.Detail != c.Detail || got.Prefill != c.Prefill || c.Options[0] != "It holds" {
		t.Errorf("got %+v from %+v", got, c)
	}
	c.Key, c.Detail = run.FindingKey("F-001"), "For it\n› 4 │ passed\n$ true; passed"
	if got, want := reader.Question(c).Detail, "찬성 근거\n› 4 │ passed\n$ true; passed"; got != want {
		t.Errorf("a dispute reads %q, want %q", got, want)
	}
}

func TestKoreanQuestionsSpellAbbreviationsOut(t *testing.T) {
	for _, e := range lang.Korean.Entries() {
		if e.File == "questions.yaml" && slices.ContainsFunc([]string{"PR", "MR", "QA", "API", "ADR", "CI"}, func(s string) bool { return strings.Contains(e.Text, s) }) {
			t.Errorf("line %d: %s", e.Line, e.Text)
		}
	}
}

func TestEnglishIsWhatWasStored(t *testing.T) {
	if got := For(run.State{}, lang.English).Words("Findings"); got != "Findings" {
		t.Errorf("got %q", got)
	}
}

func BenchmarkAReportOf500Findings(b *testing.B) {
	r := reporttest.Sample(b)
	for few := r.Findings; len(r.Findings) < 500; {
		n := len(r.Findings)
		f := few[n%len(few)]
		f.ID, f.Title, f.Detail = fmt.Sprintf("F-%03d", n+1), fmt.Sprint(f.Title, " ", n), fmt.Sprint(f.Detail, " ", n)
		f.Votes = list.Map(f.Votes, func(v schemas.Vote) schemas.Vote {
			v.Finding, v.Reason = f.ID, fmt.Sprint(v.Reason, " ", n)
			return v
		})
		r.Findings = append(r.Findings, f)
	}
	for _, c := range []struct {
		name     string
		language lang.Language
		byID     bool
	}{{"English", lang.English, true}, {"Korean", lang.Korean, true}, {"Korean of a release", lang.Korean, false}} {
		s := stateOf(r)
		s.SaidByID = c.byID
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				For(s, c.language).Text(r, 100)
			}
		})
	}
}

func TestOnlyWhatAReleaseStoredIsMatched(t *testing.T) {
	// No call of package say makes these, so they have no id but what the run has stored.
	const withID, without = "The run is paused until C-901 is answered.", "The run is paused until C-902 is answered."
	s := run.State{Said: say.Sentences{{ID: "The run is paused until %s is answered.", Args: []string{"C-901"}}}}
	for byID, want := range map[bool]string{true: without, false: "C-902 질문에 답변할 때까지 실행을 멈췄습니다."} {
		s.SaidByID = byID
		reader := For(s, lang.Korean)
		if got := reader.Words(without); got != want {
			t.Errorf("with SaidByID %v, a text without an id reads %q", byID, got)
		}
		if got := reader.Words(withID); got != "C-901 질문에 답변할 때까지 실행을 멈췄습니다." {
			t.Errorf("with SaidByID %v, a text with an id reads %q", byID, got)
		}
	}
}
